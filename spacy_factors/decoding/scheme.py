"""The BILUO scheme. Tag 0 is outside; label k owns the four tags from 4k + 1, so a new label moves no old tag."""

from functools import cache
from typing import NamedTuple

import numpy as np

from spacy_factors.decoding.arrays import Bools1d, Bools2d, Ints1d, Ints2d
from spacy_factors.decoding.ragged import ranges

OUTSIDE = 0
UNKNOWN = -1
BEGIN, INSIDE, LAST, UNIT = range(4)


class Spans(NamedTuple):
    """Parallel arrays: first token, the token after the last, and the label's number."""

    starts: Ints1d
    ends: Ints1d
    labels: Ints1d


def count_tags(labels: int) -> int:
    return 1 + 4 * labels


def spans_to_tags(spans: Spans, length: int) -> Ints1d:
    tags = np.full(length, OUTSIDE, dtype=np.int64)
    sizes = spans.ends - spans.starts
    base = 1 + 4 * spans.labels
    tags[ranges(spans.starts, sizes)] = np.repeat(base + INSIDE, sizes)
    tags[spans.starts] = base + BEGIN
    tags[spans.ends - 1] = base + np.where(sizes == 1, UNIT, LAST)
    return tags


def tags_to_spans(tags: Ints1d) -> Spans:
    """The spans of a legal tag sequence."""
    (tagged,) = tags.nonzero()
    labels, roles = np.divmod(tags[tagged] - 1, 4)
    opens = (roles == BEGIN) | (roles == UNIT)
    return Spans(tagged[opens], tagged[roles >= LAST] + 1, labels[opens])


def continues_span(tags: Ints1d) -> Bools1d:
    """Whether each tag goes on with a span that an earlier one began."""
    return (tags > OUTSIDE) & np.isin((tags - 1) % 4, (INSIDE, LAST))


@cache
def legal_transitions(tags: int) -> Bools2d:
    """(tags, tags): whether the column's tag may follow the row's. A text's two ends count as outside."""
    labels, roles = np.divmod(np.arange(tags) - 1, 4)
    roles[OUTSIDE] = UNIT
    stays_open = roles <= INSIDE
    continues = (roles == INSIDE) | (roles == LAST)
    return np.where(stays_open[:, None], continues & (labels[:, None] == labels), ~continues)


@cache
def predecessors(tags: int) -> list[tuple[Ints1d, Ints2d]]:
    """The legal transitions in two groups, each as (targets,) tags and the tags that may precede them, in columns.

    O, B and U tags have the same predecessors, and share one column. Each I and L tag has its own, of two tags.
    """
    legal = legal_transitions(tags)
    fresh, continuing = np.flatnonzero(legal[OUTSIDE]), np.flatnonzero(~legal[OUTSIDE])
    return [(fresh, np.argwhere(legal[:, OUTSIDE])), (continuing, legal.T[continuing].nonzero()[1].reshape(-1, 2).T)]


def allowed_tags(tags: Ints1d, count: int) -> Bools2d:
    """(tokens, count): the tags that agree with what is known. An unknown token allows them all."""
    return (tags[:, None] == np.arange(count)) | (tags[:, None] == UNKNOWN)
