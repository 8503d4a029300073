"""A factor of fixed word-piece vectors, which gives a row even to a word that training never met."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from spacy.strings import get_string_id
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d, Keys1d
from spacy_factors.decoding.tokens import Tokens
from spacy_factors.errors import require_share
from spacy_factors.factors import vectors
from spacy_factors.layers.dropout import forgotten
from spacy_factors.layers.types import Backprop, Factor

# A piece that continues a word starts with this, as in BERT's vocabulary.
CONTINUES = "##"
LONGEST_PIECE, LONGEST_WORD = 18, 40
PARTS = re.compile(r"[^\W_]+|\S")
ACCENTS = re.compile("[\u0300-\u036f]")


def WordPieceFactor(scale: float = 12.0, forget: float = 0.0) -> Factor:
    """The mean vector of the longest pieces that spell each word, at length `scale`. Zeros if none does.

    The pieces come from a file of `vectors.save_table` in [initialize]. Without one, the factor has no width.

    forget: the share of the words that training treats as having no pieces.
    """
    require_share(forget=forget)
    attrs: dict[str, Any] = {"columns": ["LOWER"], "scale": scale, "forget": forget, "load": vectors.load}
    return Model("word_pieces", forward, init=init, dims={"nO": None}, attrs=attrs | {"keys": None, "table": None})


def plain(word: str) -> str:
    """A word or a piece as the table spells it: in lower case, and without accents."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", ACCENTS.sub("", _decomposed(word)))


def forward(model: Model, tokens: Tokens, is_train: bool) -> tuple[Floats2d, Backprop]:
    words, strings, splitter = tokens["LOWER"], tokens.vocab.strings, _splitter(_Keys(model.attrs["keys"]))
    pieces = [splitter(strings[word]) for word in words.tolist()]
    table = model.attrs["table"]
    Y = table.take([own[0] for own in pieces], axis=0).astype(np.float32)
    for row, own in enumerate(pieces):
        if len(own) > 1:
            Y[row] = table.take(own, axis=0).sum(axis=0, dtype=np.float32)
        elif own[0] < 0:
            Y[row] = 0
    if is_train and model.attrs["forget"]:
        Y[forgotten(words, model.attrs["forget"])] = 0
    return model.ops.xp.asarray(vectors.at_length(np, Y, model.attrs["scale"])), lambda dY: None


def init(model: Model, X: Tokens | None = None, Y: object = None) -> None:
    model.set_dim("nO", 0 if model.attrs["table"] is None else model.attrs["table"].shape[1], force=True)


def split_word(word: str, rows: dict[int, int]) -> list[int]:
    """The rows of the word's pieces, each the longest that fits, or [-1]. rows: by the hash of a piece."""
    if (row := rows.get(get_string_id(word))) is not None:
        return [row]
    found = []
    for part in PARTS.findall(plain(word[:LONGEST_WORD])):
        start = 0
        while start < len(part):
            mark = CONTINUES if start else ""
            for end in range(min(len(part), start + LONGEST_PIECE), start, -1):
                if (row := rows.get(get_string_id(mark + part[start:end]))) is not None:
                    found.append(row)
                    break
            # A letter that begins no piece is skipped, since `end` is then just after it.
            start = end
    return found or [-1]


class _Keys:
    """An array that is equal only to itself, so that it can be a cache's key."""

    def __init__(self, array: Keys1d) -> None:
        self.array = array

    def __hash__(self) -> int:
        return id(self.array)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Keys) and other.array is self.array


@lru_cache(maxsize=8)
def _splitter(keys: _Keys) -> Callable[[str], list[int]]:
    rows = {key: row for row, key in enumerate(keys.array.tolist())}
    return lru_cache(maxsize=30_000)(lambda word: split_word(word, rows))


def _decomposed(word: str) -> str:
    return unicodedata.normalize("NFD", word.lower())
