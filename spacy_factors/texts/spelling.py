"""When two spellings are one term."""

import re
import unicodedata

APOSTROPHES = str.maketrans("’‘ʼ`´", "'''''")
SPACE_BESIDE_SYMBOL = re.compile(r"(?<!\w) | (?!\w)")


def fold(term: str) -> str:
    """The spelling under which two terms count as one: "J. Crew" and "j.crew", "Levi's" and "LEVI’S"."""
    folded = unicodedata.normalize("NFKC", term.translate(APOSTROPHES)).casefold()
    return SPACE_BESIDE_SYMBOL.sub("", " ".join(folded.split()))
