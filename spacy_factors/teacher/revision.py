"""A second look at a grown class, from its seeds.

Growth follows the members so far, and by its end the seeds have little say. Here they decide again which terms are
in, while the class keeps about the size that growth found.
"""

from collections.abc import Iterable

import numpy as np

from spacy_factors.teacher.linear import log_odds

# Evidence counts up to this many of the members' standard deviations from their mean.
LEAST, MOST = -4, 3
# How far the log of the class's size follows the seeds' standing. A class well below FULL_SIZE keeps its size.
RESIZING, SHRINKING, FULL_SIZE = 0.25, 0.05, 100


def revised(
    votes: np.ndarray, weights: np.ndarray, evidence: Iterable[tuple[float, np.ndarray]], *, standing: float
) -> np.ndarray:
    """The same votes, dealt out in the order that they and the weighted evidence give. All arrays are (terms,).

    standing: the seeds' mean `standardised` likeness to the class. Seeds are ordinary members, so if they are more
    central than most, the class has taken in too much, and if they lie near its edge, too little.
    """
    merit = log_odds(votes) + sum(weight * standardised(values, votes, weights) for weight, values in evidence)
    size = votes.sum()
    stretch = np.exp((RESIZING * np.clip(standing, -1, 1) + SHRINKING) * size**2 / (size**2 + FULL_SIZE**2))
    old, new = np.argsort(-votes, kind="stable"), np.argsort(-merit, kind="stable")
    result = np.empty_like(votes)
    result[new] = np.interp(stretch * _middles(weights[new]), _middles(weights[old]), votes[old])
    return result


def standardised(values: np.ndarray, votes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The values in the standard deviations of the class's members, from their mean."""
    members = weights * votes**2
    values = values - np.average(values, weights=members)
    return (values / (np.sqrt(np.average(values**2, weights=members)) + 1e-6)).clip(LEAST, MOST)


def _middles(weights: np.ndarray) -> np.ndarray:
    return weights.cumsum(dtype=np.float64) - weights / 2
