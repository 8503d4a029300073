"""The steps from a seeds file to a wheel, and `learn`, which runs them all."""
