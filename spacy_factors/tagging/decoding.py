"""From tag scores to legal spans with probabilities."""

import numpy as np

from spacy_factors.tagging.lattice import Lattice
from spacy_factors.tagging.scheme import OUTSIDE, Spans, tags_to_spans

# A token whose outside tag leads every other by this much (odds of 3,000 to 1) is taken as outside.
CERTAIN_MARGIN = 8.0


def decode(
    emissions: np.ndarray, transitions: np.ndarray, *, breaks: np.ndarray, blocked: np.ndarray
) -> tuple[Spans, np.ndarray]:
    """The best spans, and the probability of each.

    Most tokens are plainly outside, and the stretches between them are independent. Only those are searched, all at
    once, so the number of steps is the longest stretch and not the longest text.

    emissions: (tokens, tags). transitions: (tags, tags).
    breaks:  (tokens,) true where no span may run on from the token before, as at the start of each text.
    blocked: (tokens,) true where no span may lie.
    """
    doubtful = (emissions > emissions[:, OUTSIDE, None] - CERTAIN_MARGIN)[:, OUTSIDE + 1 :].any(axis=1)
    tokens = np.flatnonzero(doubtful & ~blocked)
    if not len(tokens):
        return Spans(tokens, tokens, tokens), np.zeros(0)
    firsts = np.flatnonzero((np.diff(tokens, prepend=-2) > 1) | breaks[tokens])
    lattice = Lattice(emissions[tokens], transitions, np.diff(firsts, append=len(tokens)))
    tags = lattice.best_tags()
    starts, ends, labels = tags_to_spans(tags)
    return Spans(tokens[starts], tokens[ends - 1] + 1, labels), lattice.span_probabilities(tags, starts, ends)
