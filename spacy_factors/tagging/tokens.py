"""A batch of Docs as columns of integers, read without making an object per token."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.attrs import IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_factors.errors import ConfigError
from spacy_factors.tagging.ragged import starts_of

# Attributes that a pipe has to set, unlike those that follow from the word.
PREDICTED = {"POS", "TAG", "LEMMA", "DEP"}


@dataclass(frozen=True)
class Tokens:
    """columns: spaCy's attribute names, each with one uint64 per token. lengths: the tokens of each Doc."""

    vocab: Vocab
    columns: dict[str, np.ndarray]
    lengths: np.ndarray

    @classmethod
    def read(cls, docs: Sequence[Doc], names: Sequence[str]) -> "Tokens":
        attributes = [IDS[name] for name in names]
        table = np.concatenate([doc.to_array(attributes) for doc in docs]).reshape(-1, len(names))
        columns = dict(zip(names, np.ascontiguousarray(table.T), strict=True))
        tokens = cls(docs[0].vocab, columns, np.array([len(doc) for doc in docs]))
        for name in PREDICTED.intersection(names):
            tokens._require(name)
        return tokens

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def select(self, rows: np.ndarray) -> "Tokens":
        """The given rows, as one sequence."""
        return Tokens(self.vocab, {name: keys[rows] for name, keys in self.columns.items()}, np.array([len(rows)]))

    def without_spaces(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that are not white space, and how many of them each Doc has. Needs the IS_SPACE column."""
        rows = np.flatnonzero(self["IS_SPACE"] == 0)
        return rows, np.diff(np.searchsorted(rows, np.cumsum(self.lengths)), prepend=0)

    def distinct_strings(self, name: str) -> tuple[list[str], np.ndarray]:
        """A column's distinct strings, and each token's index among them."""
        keys, inverse = np.unique(self[name], return_inverse=True)
        strings = self.vocab.strings
        return [strings[key] for key in keys.tolist()], inverse

    def _require(self, name: str) -> None:
        if not np.logical_or.reduceat(self[name], starts_of(self.lengths)[self.lengths > 0]).all():
            raise ConfigError(
                f"A factor reads {name}, but a text reached it without that annotation. Put a pipe that sets {name} "
                "before this one and list it in [training] annotating_components, or remove the factor."
            )
