"""The factors: each is a small layer that turns one property of a token into a row of numbers."""
