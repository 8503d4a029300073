"""Finding labelled texts and the matches of patterns among a sample's passages."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from spacy.tokens import Doc

from spacy_factors.corpus.tokenized import TokenizedCorpus
from spacy_factors.decoding.clean_tokens import reading_of
from spacy_factors.decoding.scheme import Spans
from spacy_factors.pipeline.patterns import find_matches
from spacy_factors.teacher.brief import Brief, Known

# A passage's words, its entities as (start, end, label) and, for each token, whether it is labelled.
LabelledPassage = tuple[tuple[str, ...], list[tuple[int, int, str]], list[bool]]


def find_known(corpus: TokenizedCorpus, briefs: Sequence[Brief], passages: Iterable[LabelledPassage]) -> Known:
    labels = [brief.label for brief in briefs]
    by_words = {words: (entities, decided) for words, entities, decided in passages}
    spans, labelled = [], np.zeros(len(corpus.tokens), dtype=bool)
    for start, words in zip(corpus.starts.tolist(), corpus.passages() if by_words else [], strict=False):
        if found := by_words.get(tuple(words)):
            spans += [(start + first, start + end, labels.index(label)) for first, end, label in found[0]]
            labelled[start : start + len(words)] = found[1]
    matches = pattern_matches(corpus, briefs)
    columns = np.hstack(
        [np.array(spans, dtype=np.int64).reshape(-1, 3).T, np.array(matches)[:, ~labelled[matches.starts]]]
    )
    return Known(Spans(*columns[:, columns[0].argsort()]), labelled)


def pattern_matches(corpus: TokenizedCorpus, briefs: Sequence[Brief]) -> Spans:
    """The matches that begin and end where tokens do."""
    labels, spans = [brief.label for brief in briefs], []
    if patterns := {brief.label: brief.patterns for brief in briefs if brief.patterns}:
        sizes = np.array([len(form) for form in corpus.forms])[corpus.tokens]
        offsets = np.r_[0, np.cumsum(sizes + corpus.spaced)]
        for first, length in zip(corpus.starts.tolist(), corpus.lengths.tolist(), strict=True):
            for match in find_matches(patterns, corpus.text(first, first + length)):
                start, end = offsets[first] + match.start, offsets[first] + match.end
                a, b = offsets.searchsorted([start, end])
                if offsets[a] == start and offsets[b - 1] + sizes[b - 1] == end:
                    spans.append((a, b, labels.index(match.label)))
    return Spans(*np.array(spans, dtype=np.int64).reshape(-1, 3).T)


def labelled_passages(docs: Sequence[Doc], corpus: TokenizedCorpus) -> Iterator[LabelledPassage]:
    """corpus: the Docs' texts, tokenised. An entity that a passage's end cuts is not labelled."""
    firsts = corpus.origins.searchsorted(np.arange(len(docs) + 1))
    for number, doc in enumerate(docs):
        reading = reading_of(doc)
        tokens = [token for token in doc if (reading.is_word[token.i] if reading else not token.is_space)]
        own = range(firsts[number], firsts[number + 1])
        # Cleaning can change how a text is split, and then it teaches only the recogniser.
        if len(tokens) != corpus.lengths[own].sum():
            continue
        places = [token.i for token in tokens]
        entities = [(bisect_left(places, ent.start), bisect_left(places, ent.end), ent.label_) for ent in doc.ents]
        for passage in own:
            first, end = (edge - int(corpus.starts[own[0]]) for edge in corpus.bounds(passage))
            decided = np.array([token.ent_iob_ == "O" for token in tokens[first:end]])
            inside = [(a - first, b - first, label) for a, b, label in entities if first <= a < b <= end]
            for a, b, _ in inside:
                decided[a:b] = True
            yield tuple(corpus.words(*corpus.bounds(passage))), inside, decided.tolist()
