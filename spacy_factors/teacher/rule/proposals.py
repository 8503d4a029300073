"""The spans that the tagger thinks possible, grouped into phrases."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from spacy_factors.teacher.sample import Sample

LONGEST = 16
# A span needs this probability from the tagger, and its bounds alone need the second.
LEAST_SCORE, LEAST_BOUNDS = 0.006, 0.05
# The limit on the phrases proposed grows with the distinct names that the tagger expects, between these bounds.
PHRASES_A_NAME, FEWEST_PHRASES, MOST_PHRASES = 5, 1200, 10_000
# Two words seldom meet if each occurs more than this many times as often as the pair.
SELDOM = 3
BASE = 0x9E3779B97F4A7C15

# Some spans' starts and ends.
Places = tuple[np.ndarray, np.ndarray]


class Proposals(NamedTuple):
    """Spans in the order of the text. They may overlap.

    phrases: each span's phrase, numbered from the most promising down. Spans of one phrase have the same words, and
             capitals in the same places.
    inside:  the tagger's mean probability that a token of the span is in the class.
    bounds:  its probability that the span is one whole name.
    """

    starts: np.ndarray
    ends: np.ndarray
    phrases: np.ndarray
    inside: np.ndarray
    bounds: np.ndarray

    def select(self, rows: np.ndarray) -> Proposals:
        return Proposals(*(column[rows] for column in self))


class Runs:
    """Hashes and counts any run of a sample's tokens. Runs are equal if their words and their capitals are."""

    def __init__(self, sample: Sample) -> None:
        cases = np.array([form[0].isupper() + form[1:].isupper() for form in sample.corpus.forms])
        words = (3 * sample.ids + cases[sample.corpus.tokens] + 1).astype(np.uint64)
        self._sums = np.r_[np.uint64(0), (words * np.full(len(words), BASE, np.uint64).cumprod()).cumsum()]
        self._shifts = np.full(len(words), pow(BASE, -1, 2**64), np.uint64).cumprod()
        self._sorted: dict[int, np.ndarray] = {}

    def keys(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return (self._sums[ends] - self._sums[starts]) * self._shifts[starts]

    def count(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """How often each run occurs in the sample."""
        keys, counts = self.keys(starts, ends), np.zeros(len(starts), dtype=np.int64)
        for length in np.unique(ends - starts).tolist():
            if length not in self._sorted:
                places = np.arange(len(self._sums) - length)
                self._sorted[length] = np.sort(self.keys(places, places + length))
            own, known = ends - starts == length, self._sorted[length]
            counts[own] = known.searchsorted(keys[own], side="right") - known.searchsorted(keys[own])
        return counts


class SpanScores:
    """Any span's probabilities by a tagger's (tokens, 2) log odds: of being in the class, and of continuing a name."""

    def __init__(self, sample: Sample, log_odds: np.ndarray) -> None:
        links = np.concatenate([np.where(sample.first, -30, log_odds[:, 1]), [-30]], dtype=np.float64)
        self._inside = np.r_[0, expit(log_odds[:, 0]).cumsum(dtype=np.float64)]
        self._joined, self._parted = np.r_[0, log_expit(links).cumsum(dtype=np.float64)], log_expit(-links)

    def of(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The spans' `inside` and `bounds`, as `Proposals` has them."""
        joined = self._joined[ends] - self._joined[starts + 1]
        bounds = np.exp(self._parted[starts] + joined + self._parted[ends])
        return (self._inside[ends] - self._inside[starts]) / (ends - starts), bounds

    def above(self, least: float) -> Places:
        """The spans for which the product of the two is above `least`."""
        found, starts = [], np.flatnonzero(self._parted[:-1] > np.log(LEAST_BOUNDS))
        for length in range(1, LONGEST + 1):
            share, bounds = self.of(starts, starts + length)
            good = starts[(share * bounds > least) & (bounds > LEAST_BOUNDS)]
            found.append([good, good + length])
            starts = starts[self._joined[starts + length + 1] - self._joined[starts + 1] > np.log(LEAST_BOUNDS)]
        starts, ends = np.hstack(found)
        return starts, ends


def propose(sample: Sample, runs: Runs, log_odds: np.ndarray, given: Places) -> Proposals:
    """log_odds: the tagger's output. given: spans to propose whatever it says."""
    size, scores = len(log_odds), SpanScores(sample, log_odds)
    codes = [starts * (size + 1) + ends for starts, ends in (given, scores.above(LEAST_SCORE))]
    spans = np.unique(np.concatenate(codes))
    starts, ends = np.divmod(spans, size + 1)
    share, bounds = scores.of(starts, ends)

    _, phrases, counts = np.unique(runs.keys(starts, ends), return_inverse=True, return_counts=True)
    total = np.bincount(phrases, share * bounds)
    ranks = np.argsort(np.argsort(-total / np.sqrt(counts), kind="stable"))[phrases]
    limit = min(FEWEST_PHRASES + PHRASES_A_NAME * (total / counts).sum(), MOST_PHRASES)
    proposals = Proposals(starts, ends, ranks, share.astype(np.float32), bounds.astype(np.float32))
    proposals = proposals.select((ranks < limit) | np.isin(ranks, ranks[np.isin(spans, codes[0])]))
    return proposals._replace(phrases=np.unique(proposals.phrases, return_inverse=True)[1])


def list_slashes(sample: Sample, runs: Runs) -> np.ndarray:
    """The places of the slashes between two words that seldom meet so, as in "tea/coffee" but not in "HIV/AIDS"."""
    lexicon, ids = sample.lexicon, sample.ids
    places = np.flatnonzero(ids[1:-1] == lexicon.index.get("/", -1)) + 1
    sides = np.array([ids[places - 1], ids[places + 1]])
    is_word = np.array([word.isalpha() for word in lexicon.words])[sides].all(axis=0)
    return places[is_word & (SELDOM * runs.count(places - 1, places + 2) < lexicon.counts[sides].min(axis=0))]


def without_overlaps(starts: np.ndarray, ends: np.ndarray, scores: np.ndarray, least: float) -> np.ndarray:
    """The numbers of the spans above `least`, in order, each giving way to a better one that it overlaps."""
    (numbers,) = (scores > least).nonzero()
    taken, chosen = bytearray(int(ends.max(initial=0))), []
    for number in numbers[np.argsort(-scores[numbers], kind="stable")].tolist():
        start, end = starts[number], ends[number]
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            chosen.append(number)
    return np.array(chosen, dtype=int)[np.argsort(starts[chosen], kind="stable")]
