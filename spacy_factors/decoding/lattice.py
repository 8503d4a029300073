"""Sums and maxima over the legal tag sequences of many texts at once.

A sequence y scores  sum_t emissions[t, y_t] + transitions[y_(t-1), y_t],  with an outside tag before and after it.
"""

from functools import cache

import numpy as np

from spacy_factors.decoding.arrays import Floats1d, Floats2d, Ints1d
from spacy_factors.decoding.ragged import packing_of
from spacy_factors.decoding.scheme import OUTSIDE, legal_transitions, predecessors

# Keeps a permitted tag's weight, and a product of a few of them, above float64's underflow.
LOWEST_SCORE = -150.0
# Up to this many transitions in a step, trying all of them is quicker than picking out the legal ones.
MOST_DENSE_MOVES = 2000


class Lattice:
    """The forward-backward algorithm, with probabilities rescaled at each step so that a step is one matrix product.

    emissions: (tokens, tags), minus infinity for a forbidden tag. transitions: (tags, tags), or None for zeros.
    lengths: (texts,).
    """

    def __init__(self, emissions: Floats2d, transitions: Floats2d | None, lengths: Ints1d) -> None:
        self.packing = packing = packing_of(lengths)
        self._costs, moves = _legal_moves(emissions.shape[1])
        if transitions is not None:
            self._costs = self._costs + transitions
            moves = np.exp(self._costs)
        self.moves, self.row_of, self._has_transitions = moves, packing.row_of, transitions is not None
        scores = emissions.take(packing.forward, axis=0).astype(np.float64)
        self._peaks = peaks = np.maximum.reduce(scores, axis=1, keepdims=True)
        scores -= peaks
        np.maximum(scores, LOWEST_SCORE, out=scores, where=np.isfinite(scores))
        scores[packing.lasts] += self._costs[:, OUTSIDE]
        self._scores, weights = scores, np.exp(scores)

        self.alpha = alpha = np.empty(weights.shape)
        self._scales = scales = np.empty(peaks.shape)
        for rows, previous in packing.steps:
            reached = weights[rows] * (moves[OUTSIDE] if previous is None else alpha[previous] @ moves)
            np.divide(reached, np.add.reduce(reached, axis=1, keepdims=True, out=scales[rows]), out=alpha[rows])

        self.weights = weights = weights / scales
        self.beta = beta = np.empty(weights.shape)
        beta.fill(1)
        for rows, previous in reversed(packing.steps[1:]):
            np.matmul(weights[rows] * beta[rows], moves.T, out=beta[previous])

    @property
    def log_total(self) -> float:
        return float(np.log(self._scales).sum() + self._peaks.sum())

    def marginals(self) -> Floats2d:
        """(tokens, tags): the probability of each tag at each token."""
        return (self.alpha * self.beta)[self.row_of]

    def transition_counts(self) -> Floats2d:
        """(tags, tags): how often each transition is expected, summed over the texts."""
        # The row before a text's first token is another text's last, which stands in for the outside tag.
        before = np.roll(self.row_of, 1)
        sources = self.alpha[before]
        sources[self.packing.is_last[before]] = np.eye(len(self.moves))[OUTSIDE]
        counts = self.moves * (sources.T @ (self.weights * self.beta)[self.row_of])
        counts[:, OUTSIDE] += self.alpha[self.packing.lasts].sum(axis=0)
        return counts

    def best_tags(self, outside_cost: float = 0.0) -> Ints1d:
        """(tokens,): each text's best sequence by the Viterbi algorithm, when each outside tag has this cost."""
        best, moves = self._scores.copy(), self._costs
        if outside_cost:
            best[:, OUTSIDE] -= outside_cost
        for rows, previous in self.packing.steps:
            if previous is None:
                best[rows] += moves[OUTSIDE]
            elif (rows.stop - rows.start) * moves.size <= MOST_DENSE_MOVES:
                best[rows] += np.maximum.reduce(best[previous, :, None] + moves, axis=1)
            else:
                for targets, sources in predecessors(len(moves)):
                    # Without transitions, tags that share their sources share their maximum too.
                    costs = moves[sources, targets] if self._has_transitions else 0
                    best[rows, targets] += (best[previous, sources] + costs).max(axis=1)
        tags = best.argmax(axis=1)
        for rows, previous in reversed(self.packing.steps[1:]):
            tags[previous] = (best[previous] + moves.T[tags[rows]]).argmax(axis=1)
        return tags[self.row_of]

    def span_probabilities(self, tags: Ints1d, starts: Ints1d, ends: Ints1d) -> Floats1d:
        """The probability that each span has exactly its `tags`. starts, ends: every span that `tags` encodes."""
        steps = self.weights[self.row_of, tags]
        steps[1:] *= self.moves[tags[:-1], tags[1:]]
        steps[tags == OUTSIDE] = 1
        steps[starts] = self.alpha[self.row_of[starts], tags[starts]]
        lasts = ends - 1
        return np.minimum(np.multiply.reduceat(steps, starts) * self.beta[self.row_of[lasts], tags[lasts]], 1.0)


@cache
def _legal_moves(tags: int) -> tuple[Floats2d, Floats2d]:
    """(tags, tags) the scores and the weights of the transitions in a model that has learnt none."""
    legal = legal_transitions(tags)
    return np.where(legal, 0, -np.inf), legal.astype(np.float64)
