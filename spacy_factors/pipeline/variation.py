"""Vary the texts of each training batch, so that a model does not depend on capitals, length or one tokenizer."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_factors.decoding.arrays import Ints1d
from spacy_factors.decoding.scheme import continues_span
from spacy_factors.errors import ConfigError, require_share

# What an earlier pipe may have set, and a factor may read.
ANNOTATIONS: list[int | str] = ["TAG", "POS", "MORPH", "LEMMA", "DEP", "ENT_IOB", "ENT_TYPE", "ENT_ID"]
# In these languages the capital of i is İ, and the lower case of I is ı.
DOTTED_I_LANGUAGES = ("az", "tr")


@dataclass(frozen=True)
class Variation:
    """The shares of the texts that training sees changed.

    lower_case, upper_case: in that letter case throughout.
    single_lines:           with each line as a text of its own.
    corpus_tokens:          with the corpus's own tokens in place of the pipeline's.
    """

    lower_case: float = 0.0
    upper_case: float = 0.0
    single_lines: float = 0.0
    corpus_tokens: float = 0.0

    def __post_init__(self) -> None:
        require_share(**vars(self))
        if self.lower_case + self.upper_case > 1:
            raise ConfigError("The settings lower_case and upper_case add up to more than 1. Lower one of them.")

    def tokenized(self, example: Example) -> Example:
        """The example, or one with its reference's tokens. Those would lack what earlier pipes have set."""
        predicted, reference = example.predicted, example.reference
        if len(predicted) == len(reference) or np.random.random() >= self.corpus_tokens or _is_annotated(predicted):
            return example
        spaces = reference.to_array("SPACY").astype(bool).tolist()
        return Example(Doc(predicted.vocab, words=[token.text for token in reference], spaces=spaces), reference)

    def apply(self, doc: Doc, tags: Ints1d) -> list[Doc]:
        """Docs that together have the same tokens. tags: one for each token that is not white space."""
        if not (self.lower_case or self.upper_case or self.single_lines):
            return [doc]
        case, cut = np.random.random(2)
        if case >= self.lower_case + self.upper_case and cut >= self.single_lines:
            return [doc]
        words, language = [token.text for token in doc], doc.lang_
        if case < self.lower_case + self.upper_case:
            words = [(lower if case < self.lower_case else upper)(word, language) for word in words]
        cuts = _line_starts(words, tags) if cut < self.single_lines else []
        return _with_words(doc, words, [0, *cuts, len(doc)])


def lower(word: str, language: str) -> str:
    return (word.replace("İ", "i").replace("I", "ı") if language in DOTTED_I_LANGUAGES else word).lower()


def upper(word: str, language: str) -> str:
    return (word.replace("i", "İ") if language in DOTTED_I_LANGUAGES else word).upper()


def _is_annotated(doc: Doc) -> bool:
    return bool(doc.spans) or bool(doc.to_array(ANNOTATIONS).any())


def _line_starts(words: Sequence[str], tags: Ints1d) -> list[int]:
    """The words that follow a line break, but for those within an entity."""
    places = [place for place, word in enumerate(words) if not word.isspace()]
    free = zip(places, (~continues_span(tags)).tolist(), strict=True)
    return [place for place, is_free in free if is_free and place and "\n" in words[place - 1]]


def _with_words(doc: Doc, words: list[str], edges: Sequence[int]) -> list[Doc]:
    """The parts of the Doc between the edges, with other words and the same annotation."""
    spaces, annotation = doc.to_array("SPACY").astype(bool).tolist(), doc.to_array(ANNOTATIONS)
    parts = []
    for start, end in pairwise(edges):
        part = Doc(doc.vocab, words=words[start:end], spaces=spaces[start:end])
        rows: Any = annotation[start:end]
        parts.append(part.from_array(ANNOTATIONS, rows) if rows.any() else part)
        for key, group in doc.spans.items():
            inside = [span for span in group if start <= span.start and span.end <= end]
            part.spans[key] = [Span(part, span.start - start, span.end - start, span.label) for span in inside]
    return parts
