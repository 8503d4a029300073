"""A batch of Docs as columns of integers, read without making an object per token."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from spacy.attrs import IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_factors.decoding.arrays import Bools1d, Ints1d, Keys1d, Keys2d
from spacy_factors.decoding.clean_tokens import plain_docs, reading_of, unusual_rows
from spacy_factors.decoding.cleaning import may_need_cleaning
from spacy_factors.decoding.lines import passage_starts
from spacy_factors.decoding.ragged import firsts_of, ranges, starts_of, stretches
from spacy_factors.decoding.spelling import caseless
from spacy_factors.errors import ConfigError

# Attributes that a pipe has to set, unlike those that follow from the word.
PREDICTED = {"POS", "TAG", "LEMMA", "DEP"}
# A column named with this and a key of `doc.spans` gives each token's label and place in that group's spans.
SPANS = "spans:"
# Columns with the number of line breaks, up to 2, in the white space before and after the token, and with
# whether it is a punctuation mark that touches a word on each side.
SPACING = BREAKS_BEFORE, BREAKS_AFTER, JOINS = "BREAKS_BEFORE", "BREAKS_AFTER", "JOINS"
SPACING_SOURCES = ("IS_PUNCT", "SPACY", "IS_SPACE")
# The attribute that is zero for every token.
NULL_ATTR = IDS[""]


@dataclass(slots=True)
class Tokens:
    """table: (tokens, names) uint64 keys. names: spaCy's attribute names. lengths: the tokens of each Doc."""

    vocab: Vocab
    names: tuple[str, ...]
    table: Keys2d
    lengths: Ints1d

    @classmethod
    def read(cls, docs: Sequence[Doc], names: Sequence[str], *, clean_text: bool = False) -> Tokens:
        """With `clean_text`, markup counts as white space and each word has the attributes of its cleaned form."""
        names, attributes, annotations = _plan(tuple(names))
        arrays: list[Any] = [doc.to_array(attributes) for doc in docs]
        table = (arrays[0] if len(arrays) == 1 else np.concatenate(arrays)).reshape(-1, len(names))
        tokens = cls(docs[0].vocab, names, table, np.array(list(map(len, arrays))))
        if BREAKS_BEFORE in names:
            tokens._read_spacing()
        if clean_text and (others := [number for number, doc in enumerate(docs) if doc not in plain_docs]):
            rows = ranges(starts_of(tokens.lengths)[others], tokens.lengths[others])
            part = cls(tokens.vocab, names, table.take(rows, axis=0), tokens.lengths[others])
            if unusual := unusual_rows(part["ORTH"], tokens.vocab.strings):
                part._clean([docs[number] for number in others], unusual)
                table[rows] = part.table
        for name in annotations:
            if name.startswith(SPANS):
                tokens[name][:] = np.concatenate([_span_keys(doc, name.removeprefix(SPANS)) for doc in docs])
            elif not np.logical_or.reduceat(tokens[name], starts_of(tokens.lengths)[tokens.lengths > 0]).all():
                raise _missing(name)
        return tokens

    def __getitem__(self, name: str) -> Keys1d:
        return self.table[:, self.names.index(name)]

    def columns(self, names: tuple[str, ...]) -> Keys2d:
        return self.table.take(_places(self.names, names), axis=1)

    def select(self, rows: Ints1d | list[int]) -> Tokens:
        """The given rows, as one sequence."""
        return Tokens(self.vocab, self.names, self.table.take(rows, axis=0), np.array([len(rows)]))

    def without_spaces(self) -> tuple[Ints1d, Ints1d]:
        """The rows that are not white space, and how many of them each Doc has. Needs the IS_SPACE column."""
        if not np.count_nonzero(is_space := self["IS_SPACE"]):
            return np.arange(len(is_space)), self.lengths
        (rows,) = (is_space == 0).nonzero()
        return rows, np.diff(rows.searchsorted(self.lengths.cumsum()), prepend=0)

    def passages(self) -> tuple[Ints1d, Ints1d]:
        """The rows that are not white space, and how many of them each paragraph, heading or list item has."""
        rows, lengths = self.without_spaces()
        if len(rows) == len(self.table) or not (breaks := self[BREAKS_BEFORE][rows]).any():
            return rows, lengths
        breaks[firsts_of(lengths)[:-1]] = 2
        return rows, stretches(np.arange(len(rows)), passage_starts(breaks, self["IS_PUNCT"][rows] > 0))

    def distinct_strings(self, name: str) -> tuple[list[str], Ints1d]:
        """A column's distinct strings, and each token's index among them."""
        keys, inverse = np.unique(self[name], return_inverse=True)
        strings = self.vocab.strings
        return [strings[key] for key in keys.tolist()], inverse

    def _clean(self, docs: Sequence[Doc], unusual: dict[str, list[int]]) -> None:
        """Rewrite the rows of the unusual words and of the Docs that have markup, then fill the spacing columns."""
        self.table[:, _places(self.names, SPACING)] = 0
        is_read, ends = np.ones(len(self.table), dtype=bool), self.lengths.cumsum()
        suspects = [row for word, rows in unusual.items() if may_need_cleaning(word) for row in rows]
        spaced, is_taken = self["SPACY"], is_in_entity(self["ENT_IOB"])
        respelt: dict[int, str] = {}
        for number in set(ends.searchsorted(suspects, side="right").tolist()):
            if reading := reading_of(docs[number]):
                own = slice(start := int(ends[number] - self.lengths[number]), ends[number])
                # The tokens of an earlier pipe's entities stay, so that no new entity covers them.
                is_read[own], spaced[own] = reading.is_word | is_taken[own], reading.spaces
                respelt |= {start + index: word for index, word in reading.respelt.items()}
        is_read[list(respelt)] = True
        self._respell(np.array(list(respelt)), list(respelt.values()))
        for word, places in unusual_rows(self["ORTH"], self.vocab.strings).items():
            if (lower := caseless(word)) != word.lower():
                self["LOWER"][places] = self.vocab.strings.add(lower)

        (rows,) = is_read.nonzero()
        visible = Tokens(self.vocab, self.names, self.table[rows], np.diff(rows.searchsorted(ends), prepend=0))
        visible._read_spacing()
        self["IS_SPACE"][:] = 1
        self.table[rows] = visible.table

    def _respell(self, rows: Ints1d, words: list[str]) -> None:
        """Give these rows the attributes that follow from other words."""
        if words:
            _, attributes, annotations = _plan(self.names)
            kept = (*annotations, "ENT_IOB", "SPACY")
            columns = [index for index, name in enumerate(self.names) if name not in kept]
            self.table[rows[:, None], columns] = Doc(self.vocab, words=words).to_array(attributes)[:, columns]

    def _read_spacing(self) -> None:
        is_mark, spaced, is_space = map(self.__getitem__, SPACING_SOURCES)
        (marks,) = (is_mark[1:-1] > (spaced[1:-1] | spaced[:-2])).nonzero()
        if len(marks):
            is_word, firsts, marks = (is_mark | is_space) == 0, firsts_of(self.lengths), marks + 1
            self[JOINS][marks] = is_word[marks - 1] & is_word[marks + 1] & ~firsts[marks] & ~firsts[marks + 1]
        (spaces,) = is_space.nonzero()
        if len(spaces):
            strings, inverse = self.select(spaces).distinct_strings("ORTH")
            breaks = np.zeros(len(is_space), dtype=np.uint64)
            breaks[spaces] = np.array([min(string.count("\n"), 2) for string in strings])[inverse]
            # White space at the start or end of a text separates no words, so it counts as no line break.
            starts = starts_of(self.lengths)[self.lengths > 0]
            breaks[starts] = breaks[starts - 1] = 0
            self[BREAKS_BEFORE][1:], self[BREAKS_AFTER][:-1] = breaks[:-1], breaks[1:]


def attribute_name(attribute: str) -> str:
    """The name of a token attribute in capitals, or a ConfigError if spaCy has no such attribute."""
    if not IDS.get(attribute.upper()):
        raise ConfigError(f"{attribute!r} is not a token attribute. Use one such as LOWER, SHAPE, LEMMA, POS or TAG.")
    return attribute.upper()


def is_in_entity(iob: Keys1d) -> Bools1d:
    """Whether each ENT_IOB code marks an entity's token or a blocked one. Those are the odd codes."""
    return (iob & 1).astype(bool)


@cache
def _plan(names: tuple[str, ...]) -> tuple[tuple[str, ...], list[int | str], list[str]]:
    """The columns, the attribute to read for each (zeros if it is derived), and those that earlier pipes set."""
    if set(SPACING) & set(names):
        names = tuple(dict.fromkeys([*names, *SPACING, *SPACING_SOURCES, "ORTH"]))
    attributes: list[int | str] = [
        NULL_ATTR if name in SPACING or name.startswith(SPANS) else IDS[name] for name in names
    ]
    return names, attributes, [name for name in names if name in PREDICTED or name.startswith(SPANS)]


@cache
def _places(names: tuple[str, ...], wanted: tuple[str, ...]) -> Ints1d:
    return np.array([names.index(name) for name in wanted])


def _span_keys(doc: Doc, key: str) -> Keys1d:
    if len(doc) and key not in doc.spans:
        raise _missing(f"doc.spans[{key!r}]")
    keys = np.zeros(len(doc), dtype=np.uint64)
    for span in doc.spans.get(key, []):
        keys[span.start : span.end] = span.label
        keys[span.start] ^= np.uint64(1)
        keys[span.end - 1] ^= np.uint64(2)
    return keys


def _missing(name: str) -> ConfigError:
    return ConfigError(
        f"A factor reads {name}, but a text reached it without that annotation. Put a pipe that sets {name} "
        "before this one and list it in [training] annotating_components, or remove the factor."
    )
