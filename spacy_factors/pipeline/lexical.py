"""Quicker functions for the attributes that spaCy computes for each new word. They give the same values."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from spacy.lang import lex_attrs
from spacy.vocab import Vocab

SHAPES = bytes.maketrans((ascii_lowercase + ascii_uppercase + digits).encode(), b"x" * 26 + b"X" * 26 + b"d" * 10)
LONG_RUN = re.compile(r"((.)\2{3})\2+", re.DOTALL)
LONGEST_SHAPED = 99


def word_shape(word: str) -> str:
    if not word.isascii() or len(word) > LONGEST_SHAPED:
        return lex_attrs.word_shape(word)
    return _shortened(word.encode().translate(SHAPES))


@lru_cache(maxsize=5000)
def _shortened(shape: bytes) -> str:
    return LONG_RUN.sub(r"\1", shape.decode())


def unless_letters(test: Callable[[str], bool], word: str) -> bool:
    return not word.isalpha() and test(word)


QUICKER: dict[Any, Callable[[str], Any]] = {
    lex_attrs.lower: str.lower,
    lex_attrs.is_alpha: str.isalpha,
    lex_attrs.is_ascii: str.isascii,
    lex_attrs.is_digit: str.isdigit,
    lex_attrs.is_lower: str.islower,
    lex_attrs.is_space: str.isspace,
    lex_attrs.is_title: str.istitle,
    lex_attrs.is_upper: str.isupper,
    lex_attrs.word_shape: word_shape,
    **{test: partial(unless_letters, test) for test in (lex_attrs.like_email, lex_attrs.like_url)},
}


def quicken_attributes(vocab: Vocab) -> None:
    """Replace spaCy's own functions. Those of a language or of the user stay."""
    getters: Any = vocab.lex_attr_getters  # type: ignore[attr-defined]
    getters.update({attribute: QUICKER.get(getter, getter) for attribute, getter in getters.items()})
