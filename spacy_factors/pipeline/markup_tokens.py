"""Tokenise a text with markup so that its words are those of the cleaned text. The Doc keeps the original text."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_factors.decoding.clean_tokens import cleaned_texts, plain_docs
from spacy_factors.decoding.cleaning import Cleaned, clean
from spacy_factors.decoding.spelling import caseless

GAP_TOKEN = re.compile(r"\s+|\S+")


def tokenize_around_markup(tokenize: Callable[[str], Doc], text: str) -> Doc:
    """Split the cleaned text, and cut the original at the same places. What lies between words makes its own tokens."""
    if (cleaned := clean(text)) is not None:
        doc = _with_original_text(tokenize(cleaned.text), cleaned, text)
        cleaned_texts[doc] = cleaned
        return doc
    doc = tokenize(text)
    if text.isascii() or caseless(text) == text.lower():
        plain_docs.add(doc)
    return doc


def _with_original_text(plain: Doc, cleaned: Cleaned, text: str) -> Doc:
    table = plain.to_array(["IDX", "LENGTH", "NORM", "IS_SPACE"]).reshape(-1, 4)
    offsets, sizes, norms, _ = table[table[:, 3] == 0].T
    starts, ends = cleaned.starts[offsets.astype(int)], cleaned.ends[(offsets + sizes - 1).astype(int)]
    # One character, such as ½, may have become several tokens, which are joined again.
    is_first = np.concatenate([[True], starts[1:] >= ends[:-1], [True]])[: len(starts) + 1]
    starts, ends, norms = starts[is_first[:-1]], ends[is_first[1:]], norms[is_first[:-1]]
    # A last, empty word makes the gap at the end of the text like any other.
    firsts, lasts = [*starts.tolist(), len(text)], [*ends.tolist(), len(text)]
    own = [text[first:last] for first, last in zip(firsts, lasts, strict=True)]
    gaps = [text[last:first] for last, first in zip([0, *lasts], firsts, strict=False)]
    words: list[str] = []
    spaces: list[bool] = []
    places: list[int] = []
    # The words between two gaps with markup are copied all at once.
    edges = [0, *(number for number, gap in enumerate(gaps) if number and gap not in ("", " ")), len(own)]
    for first, last in pairwise(edges):
        _add_gap(words, spaces, gaps[first])
        places += range(len(words), len(words) + last - first)
        words += own[first:last]
        spaces += [*map(bool, gaps[first + 1 : last]), False]
    doc = Doc(plain.vocab, words=words[:-1], spaces=spaces[:-1])
    for token in np.flatnonzero(doc.to_array("NORM")[places[:-1]] != norms).tolist():
        doc[places[token]].norm_ = doc.vocab.strings[norms.item(token)]
    return doc


def _add_gap(words: list[str], spaces: list[bool], gap: str) -> None:
    for piece in GAP_TOKEN.findall(gap):
        if piece[0] == " " and words:
            spaces[-1], piece = True, piece[1:]
        if piece:
            words.append(piece)
            spaces.append(False)


class MarkupTokenizer:
    """Wraps a tokenizer that has no rules, such as the Chinese one, to split around markup. All else is delegated."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def __call__(self, text: str) -> Doc:
        return tokenize_around_markup(self.inner, text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)

    def __reduce__(self) -> tuple:
        return MarkupTokenizer, (self.inner,)
