"""From two or three seed words to a small, fast spaCy entity recogniser."""

__version__ = "0.1.0"
