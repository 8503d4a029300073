"""Reading the files that users bring, and holding their text as token arrays."""
