"""From tag scores to legal spans with probabilities."""

import numpy as np

from spacy_factors.decoding.arrays import Bools1d, Floats1d, Floats2d, Ints1d
from spacy_factors.decoding.lattice import Lattice
from spacy_factors.decoding.ragged import starts_of, stretches
from spacy_factors.decoding.scheme import OUTSIDE, Spans, tags_to_spans

# A token whose outside tag leads every other by this much (odds of 3,000 to 1) is taken as outside.
CERTAIN_MARGIN = 8.0
# No spans, and their probabilities.
NOTHING = Spans(*np.zeros((3, 0), dtype=np.int64)), np.zeros(0)


def is_all_outside(emissions: Floats2d, transitions: Floats2d | None, outside_cost: float = 0.0) -> bool:
    """Whether the search is sure to find nothing, as in most short texts."""
    leads = emissions[:, OUTSIDE + 1 :] - emissions[:, OUTSIDE, None]
    return not np.count_nonzero(leads > _least_lead(transitions, outside_cost))


def decode(
    emissions: Floats2d,
    transitions: Floats2d | None,
    *,
    places: Ints1d,
    breaks: Bools1d,
    outside_cost: float = 0.0,
) -> tuple[Spans, Floats1d]:
    """The best spans, and the probability of each.

    Most tokens are plainly outside, and the stretches between them are independent. Only those are searched, all at
    once, so the number of steps is the longest stretch and not the longest text.

    emissions: (rows, tags). transitions: (tags, tags).
    places: (rows,) the token of each row, in order. All other tokens are outside.
    breaks: (tokens,) true where no span may run on from the token before, as at the start of each text.
    outside_cost: what the search charges for each outside tag. The probabilities do not include it.
    """
    leads = np.maximum.reduce(emissions[:, OUTSIDE + 1 :], axis=1) - emissions[:, OUTSIDE]
    (doubtful,) = (leads > -CERTAIN_MARGIN).nonzero()
    if not len(doubtful):
        return NOTHING
    lengths = stretches(places[doubtful], breaks)
    if len(lengths) > 1:
        may_win = np.maximum.reduceat(leads[doubtful], starts_of(lengths)) > _least_lead(transitions, outside_cost)
        doubtful, lengths = doubtful[may_win.repeat(lengths)], lengths[may_win]
    if not len(places := places[doubtful]):
        return NOTHING
    lattice = Lattice(emissions.take(doubtful, axis=0), transitions, lengths)
    tags = lattice.best_tags(outside_cost)
    starts, ends, labels = tags_to_spans(tags)
    return Spans(places[starts], places[ends - 1] + 1, labels), lattice.span_probabilities(tags, starts, ends)


def _least_lead(transitions: Floats2d | None, outside_cost: float) -> float:
    """Unless some token's entity tag outscores its outside tag by more than this, the search finds nothing."""
    # Replacing an outside tag changes two transitions, which would have to gain more than the emission loses.
    most_gained = 0 if transitions is None else 2 * (transitions.max() - transitions[OUTSIDE, OUTSIDE])
    return -float(most_gained) - outside_cost
