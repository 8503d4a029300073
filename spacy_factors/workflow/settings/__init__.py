"""The seeds file, and the options that replace its keys."""
