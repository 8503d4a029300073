"""Each term's nearest terms, as a graph. It follows a class round bends that a linear discriminant cannot."""

import numpy as np
from scipy.sparse import csr_array

NEIGHBOURS, BLOCK_TERMS = 20, 500
SMOOTHINGS, OWN_SHARE, MEMBERS_PER_NEIGHBOUR = 3, 0.2, 15
WALK_STEPS, RESTART = 30, 0.1


class Graph:
    """directions: (terms, width) unit rows. weights: (terms,) how much each term counts as a neighbour."""

    def __init__(self, directions: np.ndarray, weights: np.ndarray) -> None:
        self.weights, size = weights, len(directions)
        blocks = np.array_split(directions, size // BLOCK_TERMS + 1)
        found = [_greatest(block @ directions.T, min(NEIGHBOURS, size)) for block in blocks]
        # (terms, neighbours), the nearest first, which is the term itself.
        self.nearest, likeness = (np.vstack(parts) for parts in zip(*found, strict=True))
        others = self.nearest[:, 1:]
        strengths = likeness[:, 1:].clip(0) ** 3 * weights[others]
        ends = np.repeat(np.arange(size), others.shape[1]), others.ravel()
        edges = csr_array((strengths.ravel(), ends), shape=(size, size))
        self._edges = edges + edges.T

    def smoothed(self, votes: np.ndarray) -> np.ndarray:
        """Votes drawn towards those of each term's nearest terms. A stray member loses, and a missed one gains."""
        # A small class has few members to be near.
        nearest = self.nearest[:, : int(votes.sum() / MEMBERS_PER_NEIGHBOUR)]
        result = votes
        for _ in range(SMOOTHINGS if nearest.size else 0):
            around = np.average(result[nearest], weights=self.weights[nearest], axis=1)
            result = OWN_SHARE * votes + (1 - OWN_SHARE) * around
        return result

    def reach(self, seeds: np.ndarray) -> np.ndarray:
        """(terms,) the log of how often a walk that keeps starting again at the seeds visits a term, per edge."""
        degrees = self._edges.sum(axis=1) + 1e-9
        visits = start = seeds / seeds.sum()
        for _ in range(WALK_STEPS):
            visits = RESTART * start + (1 - RESTART) * (self._edges @ (visits / degrees))
        return np.log(visits / degrees + 1e-9)


def _greatest(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's greatest entries, in falling order."""
    columns = np.argpartition(rows, -count)[:, -count:]
    columns = np.take_along_axis(columns, np.argsort(-np.take_along_axis(rows, columns, axis=1)), axis=1)
    return columns, np.take_along_axis(rows, columns, axis=1)
