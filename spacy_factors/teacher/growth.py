"""Growing a label's seeds into its class, and deciding where the class ends without any labels.

Each step points a linear discriminant from the average term at the members so far, and admits the best quarter more.
The step's *cohesion* is its last member's score over the members' mean score, both measured from the others'.
It falls as the class runs out, and rises again once growth has spilt into the next class.
Its *standing* is how much more central the seeds are than the other members, in those members' standard deviations.
Seeds are ordinary members of their class, so it rises once growth has gone on into a wider one.
"""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from spacy_factors.teacher.linear import principal_axes

FIRST_SIZE, RATE, MOST_MEMBERS = 4, 1.25, 6000
# Each of these cohesions gives one opinion on where the class ends. They agree when its edge is sharp.
CUTS = (0.65, 0.71, 0.76, 0.8)
# Cohesion that has been below VALLEY and risen by RISE has crossed an edge.
VALLEY, EARLY_VALLEY, RISE = 0.79, 0.74, 0.08
# Seeds that are not ALIKE first grow into one corner of their class, so an edge before this size is not the class's.
ALIKE, SETTLED_SIZE, EARLY_FLOOR = 0.3, 130, 0.5
# Seeds that are ALIKE may name a narrow class, such as colours, that fades into a wide one with no valley between.
# From FEWEST_MEMBERS on, a step is too wide if its standing is above ORDINARY, and LEEWAY above the path's lowest.
FEWEST_MEMBERS, ORDINARY, LEEWAY = 12, 0.5, 0.9
# Growth also ends once this share of the best terms resembles a rival more than it does any seed.
CONTESTED, NEIGHBOURHOOD = 0.3, 10


class Step(NamedTuple):
    members: np.ndarray
    cohesion: float


class Space:
    """Terms as rows whose dot products are a discriminant's scores.

    shrinkage: the more, the more the broad axes count. anchor: the seeds' share in the direction of growth.
    """

    def __init__(self, rows: np.ndarray, weights: np.ndarray, *, shrinkage: float, anchor: float) -> None:
        share = weights / weights.sum()
        rows = rows - share @ rows
        variances, axes = principal_axes(rows * np.sqrt(share * len(rows))[:, None])
        self.rows = rows @ (axes / np.sqrt(variances + shrinkage * variances.mean() + 1e-12))
        self.lengths = np.linalg.norm(self.rows, axis=1) + 1e-9
        self.weights, self.anchor = weights, anchor

    def votes(self, seeds: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """(terms,) the share of the cuts that put each term in the class, from masks of its seeds and its rivals."""
        directions = self.rows[seeds] / self.lengths[seeds, None]
        likeness = (directions @ directions.T)[np.triu_indices(len(directions), 1)]
        alike = len(likeness) and likeness.mean() > ALIKE
        path = _until_the_edge(self._steps(seeds, rivals), 0 if alike else SETTLED_SIZE)
        if alike:
            path = _not_too_wide(path, [self._standing(step.members, seeds) for step in path])
        return np.mean([next((s.members for s in reversed(path) if s.cohesion >= cut), seeds) for cut in CUTS], axis=0)

    def _steps(self, seeds: np.ndarray, rivals: np.ndarray) -> Iterator[Step]:
        rows, free = self.rows, np.flatnonzero(~seeds & ~rivals)
        contested = self._nearness(rivals) > self._nearness(seeds)
        scores = from_seeds = rows @ rows[seeds].mean(axis=0)
        size = float(FIRST_SIZE)
        while size <= min(MOST_MEMBERS, len(free) / 2):
            ranking = ((1 - self.anchor) * scores + self.anchor * from_seeds)[free]
            best = free[np.argpartition(-ranking, int(size))[: int(size)]]
            lost = contested[best]
            if lost.mean() > CONTESTED and size > 2 * FIRST_SIZE:
                return
            members = seeds.copy()
            members[best[~lost]] = True
            share = self.weights[members] / self.weights[members].sum()
            scores = rows @ (share @ rows[members])
            # A member's likeness to itself would make a small class look tighter than it is.
            fair = scores.copy()
            fair[members] = (scores[members] - share * self.lengths[members] ** 2) / np.maximum(1 - share, 1e-9)
            rank = seeds.sum() + len(best)
            others = np.average(scores[~members], weights=self.weights[~members])
            last, mean = np.partition(fair, -rank)[-rank] - others, share @ fair[members] - others
            yield Step(members, float(last / max(mean, 1e-9)))
            size *= RATE

    def _standing(self, members: np.ndarray, seeds: np.ndarray) -> float:
        directions, weights = self.rows[members] / self.lengths[members, None], self.weights[members]
        others = ~seeds[members]
        if not others.any():
            return 0.0
        centrality = (directions @ (weights @ directions) - weights) / (weights.sum() - weights)
        gap = centrality[~others].mean() - np.average(centrality[others], weights=weights[others])
        return float(gap / (centrality[others].std() + 1e-6))

    def _nearness(self, examples: np.ndarray) -> np.ndarray:
        """(terms,) the likeness to the nearest example, each example smoothed with the terms nearest to it."""
        best = np.full(len(self.rows), -np.inf)
        for row in self.rows[examples]:
            centre = self.rows[np.argsort(-(self.rows @ row) / self.lengths)[:NEIGHBOURHOOD]].mean(axis=0)
            best = np.maximum(best, self.rows @ centre / np.linalg.norm(centre))
        return best


def _not_too_wide(path: list[Step], standings: list[float]) -> list[Step]:
    values, small = np.array(standings), np.array([step.members.sum() for step in path]) < FEWEST_MEMBERS
    most = max(ORDINARY, values[~small].min(initial=np.inf) + LEEWAY)
    return list(compress(path, small | (values <= most)))


def _until_the_edge(steps: Iterator[Step], settled_size: int) -> list[Step]:
    path: list[Step] = []
    lowest = None
    for step in steps:
        path.append(step)
        settled = step.members.sum() >= settled_size
        if step.cohesion < (CUTS[0] if settled else EARLY_FLOOR):
            break
        if len(path) > 1 and path[-2].members.sum() < SETTLED_SIZE <= step.members.sum():
            lowest = None
        if settled and (lowest is None or step.cohesion < path[lowest].cohesion):
            lowest = len(path) - 1
        if lowest is not None:
            depth = VALLEY if path[lowest].members.sum() >= SETTLED_SIZE else EARLY_VALLEY
            if path[lowest].cohesion < min(depth, step.cohesion - RISE):
                return path[: lowest + 1]
    return path
