"""Growing a label's seeds into its class, and deciding where the class ends without any labels.

Each step points a linear discriminant from the average term at the members so far, and admits the best quarter more.
The step's *cohesion* is its last member's score over the members' mean score. It falls as the class runs out, and
rises again once growth has spilt into the next class.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spacy_factors.teacher.linear import principal_axes

FIRST_SIZE, RATE, MOST_MEMBERS = 4, 1.25, 6000
# Each of these cohesions gives one opinion on where the class ends. They agree when its edge is sharp.
CUTS = (0.64, 0.70, 0.75, 0.79)
# Among few members cohesion is noisy, so only a deeper fall ends growth there.
SETTLED_SIZE, EARLY_FLOOR = 130, 0.5
VALLEY, RISE = 0.78, 0.08


class Step(NamedTuple):
    members: np.ndarray
    cohesion: float


def whitened(rows: np.ndarray, weights: np.ndarray, *, shrinkage: float) -> np.ndarray:
    """Rows whose dot products are a discriminant's scores. The more shrinkage, the more the broad axes count."""
    share = weights / weights.sum()
    rows = rows - share @ rows
    variances, axes = principal_axes(rows * np.sqrt(share * len(rows))[:, None])
    return rows @ (axes / np.sqrt(variances + shrinkage * variances.mean() + 1e-12))


def votes(rows: np.ndarray, weights: np.ndarray, *, seeds: np.ndarray, barred: np.ndarray, anchor: float) -> np.ndarray:
    """(terms,) the share of the cuts that put each term in the class.

    seeds, barred: (terms,) the terms that are always members, and those that never are.
    anchor:        the seeds' share in the direction of growth.
    """
    path = _until_the_edge(_steps(rows, weights, seeds, barred, anchor))
    ends = [next((step.members for step in reversed(path) if step.cohesion >= cut), seeds) for cut in CUTS]
    return np.mean(ends, axis=0)


def _steps(
    rows: np.ndarray, weights: np.ndarray, seeds: np.ndarray, barred: np.ndarray, anchor: float
) -> Iterator[Step]:
    from_seeds = rows @ rows[seeds].mean(axis=0)
    lengths = np.einsum("ij,ij->i", rows, rows)
    free = np.flatnonzero(~seeds & ~barred)
    scores, size = from_seeds, float(FIRST_SIZE)
    while size <= min(MOST_MEMBERS, len(free) / 2):
        ranking = ((1 - anchor) * scores + anchor * from_seeds)[free]
        members = seeds.copy()
        members[free[np.argpartition(-ranking, int(size))[: int(size)]]] = True
        share = weights[members] / weights[members].sum()
        scores = rows @ (share @ rows[members])
        # A member's likeness to itself would make a small class look tighter than it is.
        fair = scores.copy()
        fair[members] = (scores[members] - share * lengths[members]) / (1 - share)
        last = np.partition(fair, -members.sum())[-members.sum()]
        yield Step(members, float(last / max(share @ fair[members], 1e-9)))
        size *= RATE


def _until_the_edge(steps: Iterator[Step]) -> list[Step]:
    path: list[Step] = []
    lowest = None
    for step in steps:
        path.append(step)
        settled = step.members.sum() >= SETTLED_SIZE
        if step.cohesion < (CUTS[0] if settled else EARLY_FLOOR):
            break
        if settled and (lowest is None or step.cohesion < path[lowest].cohesion):
            lowest = len(path) - 1
        if lowest is not None and path[lowest].cohesion < min(VALLEY, step.cohesion - RISE):
            return path[: lowest + 1]
    return path
