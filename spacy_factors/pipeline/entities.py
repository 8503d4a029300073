"""From a batch's tag scores to each Doc's spans."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Ops

from spacy_factors.decoding.arrays import Bools1d, Floats1d
from spacy_factors.decoding.calibration import Calibration
from spacy_factors.decoding.ragged import firsts_of
from spacy_factors.decoding.scheme import Spans
from spacy_factors.decoding.search import NOTHING, decode, is_all_outside
from spacy_factors.decoding.tokens import BREAKS_BEFORE, is_in_entity
from spacy_factors.layers.types import TagScores


class Found(NamedTuple):
    """One Doc's spans: the first token, the token after the last, the label's number and the confidence."""

    spans: list[tuple[int, int, int, float]]
    had_entities: bool


def find_spans(
    ops: Ops,
    scores: TagScores,
    *,
    around_entities: bool,
    temperature: float,
    eagerness: float,
    calibration: Sequence[Any] | None,
) -> list[Found]:
    """The best spans of each Doc. calibration: the fields of a `Calibration`."""
    tokens, words = scores.tokens, scores.words
    found, blocked = [Found([], had_entities=False) for _ in range(len(tokens.lengths))], None
    if np.count_nonzero(iob := tokens["ENT_IOB"]) and (is_taken := is_in_entity(iob)).any():
        blocked = is_taken if around_entities else None
        for number in set(tokens.lengths.cumsum().searchsorted(is_taken.nonzero()[0], side="right").tolist()):
            found[number] = Found([], had_entities=True)
    spans, confidences = best_spans(ops, scores, blocked=blocked, temperature=temperature, eagerness=eagerness)
    if not len(confidences):
        return found

    confidences = confidences if calibration is None else Calibration(*calibration).apply(confidences, spans.labels)
    columns = (words[spans.starts], words[spans.ends - 1], spans.labels, confidences)
    offsets = [0, *accumulate(tokens.lengths.tolist())]
    for first, last, label, confidence in zip(*[column.tolist() for column in columns], strict=True):
        owner = bisect_right(offsets, first) - 1
        found[owner].spans.append((first - offsets[owner], last + 1 - offsets[owner], label, confidence))
    return found


def best_spans(
    ops: Ops, scores: TagScores, *, blocked: Bools1d | None = None, temperature: float = 1.0, eagerness: float = 0.0
) -> tuple[Spans, Floats1d]:
    """The best spans, counted in `scores.words`, and their probabilities.

    No span crosses a blank line, or covers a token for which `blocked` (tokens,) is true.
    """
    words, kept = scores.words, scores.screening.kept
    if not len(kept):
        return NOTHING
    emissions = ops.to_numpy(scores.emissions[-1])
    transitions = None if scores.transitions is None else ops.to_numpy(scores.transitions)
    if is_all_outside(emissions, transitions, eagerness):
        return NOTHING
    emissions, transitions = emissions / temperature, None if transitions is None else transitions / temperature
    breaks = firsts_of(scores.lengths)
    if len(words) < len(scores.tokens.table):
        breaks[:-1] |= scores.tokens[BREAKS_BEFORE][words] > 1
    if blocked is not None:
        breaks[words.searchsorted(blocked.nonzero()[0])] = True
        free = ~blocked[words[kept]]
        emissions, kept = emissions[free], kept[free]
    return decode(emissions, transitions, places=kept, breaks=breaks, outside_cost=eagerness / temperature)
