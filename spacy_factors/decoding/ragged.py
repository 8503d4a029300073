"""Index arithmetic for sequences that lie end to end in one array."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spacy_factors.decoding.arrays import Bools1d, Ints1d, Ints2d

# The index arrays for fewer items than this are worth keeping.
SHORT = 200


def starts_of(lengths: Ints1d) -> Ints1d:
    return lengths.cumsum() - lengths


def positions_in(lengths: Ints1d) -> Ints1d:
    """Each item's position in its own sequence: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - starts_of(lengths).repeat(lengths)


def ranges(starts: Ints1d, lengths: Ints1d) -> Ints1d:
    """The indices from each start on, end to end."""
    return starts.repeat(lengths) + positions_in(lengths)


def firsts_of(lengths: Ints1d) -> Bools1d:
    """(items + 1,) true at the first item of each sequence."""
    ends = lengths.cumsum()
    firsts = np.zeros(ends[-1] + 1, dtype=bool)
    firsts[ends - lengths] = True
    return firsts


def stretches(places: Ints1d, breaks: Bools1d) -> Ints1d:
    """The lengths of the runs of neighbours among the sorted `places`. A run also starts where `breaks` is true."""
    starts = np.empty(len(places) + 1, dtype=bool)
    starts[0] = starts[-1] = True
    starts[1:-1] = (places[1:] - places[:-1] > 1) | breaks[places[1:]]
    (bounds,) = starts.nonzero()
    return bounds[1:] - bounds[:-1]


def neighbours_of(lengths: Ints1d, distance: int) -> Ints2d:
    """(items, 3) the item this far before each item, itself, and the one this far after, with -1 outside its sequence.

    Those of one short sequence are cached and shared, so a caller must not change them.
    """
    if len(lengths) == 1 and (length := lengths.item()) < SHORT:
        return _short_neighbours(length, distance)
    return _neighbours(lengths, distance)


def _neighbours(lengths: Ints1d, distance: int) -> Ints2d:
    ends = lengths.cumsum()
    table = (np.arange(ends[-1]) + np.array([[-distance], [0], [distance]])).T.copy()
    edges = np.minimum(lengths, distance)
    table[ranges(ends - lengths, edges), 0] = table[ranges(ends - edges, edges), 2] = -1
    return table


@lru_cache(maxsize=1000)
def _short_neighbours(length: int, distance: int) -> Ints2d:
    return _neighbours(np.array([length]), distance)


class Windows(NamedTuple):
    """rows: the item of each row. lengths: the rows of each window. is_centre: true for one row of each item."""

    rows: Ints1d
    lengths: Ints1d
    is_centre: Bools1d


def cut_windows(lengths: Ints1d, *, size: int, margin: int) -> Windows:
    """Cut each sequence into equal pieces of at most `size` items, with up to `margin` more of it on both sides."""
    pieces = -(-lengths // size)
    index, count, length = positions_in(pieces), pieces.repeat(pieces), lengths.repeat(pieces)
    first, last = index * length // count, (index + 1) * length // count
    left, sizes, right = np.minimum(first, margin), last - first, np.minimum(length - last, margin)
    is_centre = np.tile([False, True, False], len(sizes)).repeat(np.column_stack([left, sizes, right]).ravel())
    return Windows(ranges(starts_of(sizes) - left, left + sizes + right), left + sizes + right, is_centre)


def batches(lengths: Ints1d, size: int) -> list[slice]:
    """Group neighbouring sequences into batches of about `size` items."""
    cuts = np.flatnonzero(np.diff(starts_of(lengths) // size)) + 1
    return [slice(first, last) for first, last in pairwise([0, *cuts.tolist(), len(lengths)])]


class Packing:
    """A time-major order without padding, for a recurrence that advances all sequences at once.

    Sequences are ranked longest first, so those still running at a step are a prefix of those at the step before.

    forward:   (items,) the index of each packed row, reading every sequence from its start.
    both_ways: (items, 2) that, and the same reading every sequence from its end.
    row_of:    (items,) the inverse of `forward`.
    is_last:   (items,) whether the packed row ends its sequence. lasts: those rows.
    steps:     one (rows, previous) pair of slices per step: its packed rows, and the same sequences' rows a step
               earlier. `previous` is None at the first step.
    """

    def __init__(self, lengths: Ints1d) -> None:
        order = np.argsort(-lengths, kind="stable")
        running = len(lengths) - np.cumsum(np.bincount(lengths, minlength=1))[:-1]
        sequence = order[positions_in(running)]
        time = np.repeat(np.arange(len(running)), running)
        first = starts_of(lengths)[sequence]
        self.forward = first + time
        self.both_ways = np.column_stack([self.forward, first + lengths[sequence] - 1 - time])
        self.row_of = np.empty_like(self.forward)
        self.row_of[self.forward] = np.arange(len(time))
        self.is_last = time == lengths[sequence] - 1
        (self.lasts,) = self.is_last.nonzero()
        self.steps: list[tuple[slice, slice | None]] = []
        start, before = 0, None
        for count in running.tolist():
            self.steps.append((slice(start, start + count), None if before is None else slice(before, before + count)))
            start, before = start + count, start


def packing_of(lengths: Ints1d) -> Packing:
    """The packing of these lengths. Those of short texts are cached and shared, so a caller must not change one."""
    if len(lengths) < 8 and sum(small := lengths.tolist()) < SHORT:
        return _small_packing(*small)
    return Packing(lengths)


@lru_cache(maxsize=1000)
def _small_packing(*lengths: int) -> Packing:
    return Packing(np.array(lengths, dtype=np.int64))
