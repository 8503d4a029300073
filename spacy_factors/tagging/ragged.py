"""Index arithmetic for sequences that lie end to end in one array."""

from itertools import pairwise

import numpy as np


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths) - lengths


def positions_in(lengths: np.ndarray) -> np.ndarray:
    """Each item's position in its own sequence: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(starts_of(lengths), lengths)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The indices from each start on, end to end."""
    return np.repeat(starts, lengths) + positions_in(lengths)


def batches(lengths: np.ndarray, size: int) -> list[slice]:
    """Group neighbouring sequences into batches of about `size` items."""
    cuts = np.flatnonzero(np.diff(starts_of(lengths) // size)) + 1
    return [slice(first, last) for first, last in pairwise([0, *cuts.tolist(), len(lengths)])]


class Packing:
    """A time-major order without padding, for a recurrence that advances all sequences at once.

    Sequences are ranked longest first, so those still running at a step are a prefix of those at the step before.

    forward:  (items,) the index of each packed row, reading every sequence from its start.
    backward: (items,) the same, reading every sequence from its end.
    steps:    one (rows, previous) pair of slices per step: its packed rows, and the same sequences' rows a step
              earlier. `previous` is None at the first step.
    """

    def __init__(self, lengths: np.ndarray) -> None:
        order = np.argsort(-lengths, kind="stable")
        running = len(lengths) - np.cumsum(np.bincount(lengths, minlength=1))[:-1]
        sequence = order[positions_in(running)]
        time = np.repeat(np.arange(len(running)), running)
        first = starts_of(lengths)[sequence]
        self.forward = first + time
        self.backward = first + lengths[sequence] - 1 - time
        self.is_last = time == lengths[sequence] - 1
        self.steps: list[tuple[slice, slice | None]] = []
        start, before = 0, None
        for count in running.tolist():
            self.steps.append((slice(start, start + count), None if before is None else slice(before, before + count)))
            start, before = start + count, start
