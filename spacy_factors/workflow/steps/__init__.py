"""The steps of `learn`, one a file, and what only they need."""
