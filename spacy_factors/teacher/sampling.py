"""Choosing the passages that the teacher reads, since it is too slow to read a large corpus."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from spacy_factors.corpus.lexicon import Lexicon
from spacy_factors.corpus.matching import Mentions, TermFinder
from spacy_factors.corpus.spaces import unit
from spacy_factors.corpus.tokenized import TokenizedCorpus
from spacy_factors.decoding.ragged import positions_in, ranges
from spacy_factors.formats.spelling import fold
from spacy_factors.teacher.brief import Brief
from spacy_factors.teacher.known import pattern_matches
from spacy_factors.teacher.spaces import joined_spaces


class Limits(NamedTuple):
    """sample:   the tokens read of a large corpus.
    whole:    a corpus of up to this many is read whole. That takes little longer, and then serves any seeds.
    per_term: the passages read for each known term, as far as half of the sample allows.
    """

    sample: int = 220_000
    whole: int = 350_000
    per_term: int = 30


LIMITS = Limits()
# A teacher that has learnt from labelled texts is worth letting label more.
WITH_LABELLED = Limits(sample=450_000, whole=500_000)
ROUNDS = 50


def is_read_whole(corpus: TokenizedCorpus, limits: Limits = LIMITS) -> bool:
    return len(corpus.tokens) <= limits.whole


def choose_passages(
    lexicon: Lexicon,
    spaces: list[np.ndarray],
    briefs: Sequence[Brief],
    *,
    added: Sequence[str] = (),
    labelled: Collection[tuple[str, ...]] = (),
    limits: Limits = LIMITS,
) -> np.ndarray:
    """The passages, in order: the labelled ones, some for each known term, then those that show the most new words.

    The nearer a word's vector is to a label's names, the more of its mentions are wanted.
    """
    corpus = lexicon.corpus
    if is_read_whole(corpus, limits):
        return np.arange(len(corpus.lengths))
    finder, matches = TermFinder(corpus), pattern_matches(corpus, briefs)
    vectors, nearness, queues = joined_spaces(lexicon, spaces, with_slots=False), [], []
    for number, brief in enumerate(briefs):
        seeds, terms = (finder.find(sorted(set(map(fold, names)))) for names in (brief.seeds, brief.terms))
        matched = matches.starts[matches.labels == number]
        starts, ends, _ = seeds if len(seeds.starts) else terms
        words = lexicon.ids[np.r_[ranges(starts, ends - starts), matched]]
        nearness.append(vectors @ unit(vectors[np.unique(words)].sum(axis=0)))
        queues += [(seeds, 0), (terms, 1)]
        queues.append((Mentions(matched, matched, lexicon.ids[matched]), 1))
    queues.append((finder.find(list(added)), 0))

    # The encoder adds a mark at each end.
    costs, turns = corpus.lengths + 2, np.full(len(corpus.lengths), np.inf)
    for mentions, delay in queues:
        order = np.lexsort((mentions.starts * 2654435761 % 2**32, mentions.terms))
        turn = positions_in(np.unique(mentions.terms, return_counts=True)[1])
        early = turn < (2 if delay else limits.per_term)
        np.minimum.at(turns, corpus.passage_of(mentions.starts[order][early]), turn[early] + delay * limits.per_term)
    if labelled := set(labelled):
        turns[[tuple(words) in labelled for words in corpus.passages()]] = 0.5
    order = np.argsort(turns, kind="stable")[: np.isfinite(turns).sum()]
    chosen = np.zeros(len(costs), dtype=bool)
    chosen[order[np.cumsum(costs[order]) <= limits.sample // 2]] = True

    rank = np.argsort(np.argsort(-np.max(nearness, axis=0), kind="stable"))
    worth = np.log(lexicon.counts + 0.2) * (1 + 8 / (1 + rank / 500))
    while costs[chosen].sum() < limits.sample:
        seen = np.bincount(lexicon.ids[np.repeat(chosen, corpus.lengths)], minlength=len(worth))
        gains = np.add.reduceat((worth / (1 + seen) ** 1.5)[lexicon.ids], corpus.starts) / (costs + 10)
        order = np.argsort(np.where(chosen, 1, -gains), kind="stable")
        chosen[order[np.cumsum(costs[order]) <= max(limits.sample // ROUNDS, costs.max())]] = True
    return np.flatnonzero(chosen)
