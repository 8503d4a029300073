"""Tables that a factor keeps inside the model. They hold the hashes of words, sorted, and not the words."""

from collections.abc import Iterable

import numpy as np
from spacy.strings import get_string_id


def hashes(strings: Iterable[str]) -> np.ndarray:
    return np.array([get_string_id(string) for string in strings], dtype=np.uint64)


def find_rows(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The index of each wanted key among the sorted `keys`, or -1."""
    rows = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[rows] == wanted, rows, -1)
