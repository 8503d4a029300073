"""The collect step: from the sources into the store, and from there into a tokenised corpus."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from spacy_factors.errors import InputError
from spacy_factors.sources.base import Source
from spacy_factors.sources.files import FileSource
from spacy_factors.stores.sqlite import Request, SQLiteStore, open_store, text_digest
from spacy_factors.teacher.listing import list_terms
from spacy_factors.texts.corpus import Corpus
from spacy_factors.texts.files import digest
from spacy_factors.texts.gold import read_gold
from spacy_factors.texts.matching import Matcher
from spacy_factors.texts.pipelines import blank_pipeline
from spacy_factors.texts.records import text_files
from spacy_factors.vocabulary.lexicon import Lexicon
from spacy_factors.vocabulary.terms import KEEP
from spacy_factors.workflow.expand import make_teacher
from spacy_factors.workflow.read import read_sample
from spacy_factors.workflow.run import Run, write_json
from spacy_factors.workflow.seeds_file import Settings
from spacy_factors.workflow.vectors import make_spaces

logger = logging.getLogger(__name__)
FEWEST_TOKENS = 1000
MOST_CHARACTERS = 100_000_000
# A passage that shares this many tokens in a row with a gold text is a copy of it.
SHARED_RUN = 10


def collect(run: Run) -> None:
    settings = run.settings
    if not settings.texts and not settings.reddit:
        raise InputError("There are no texts. Pass --texts PATH, or add `texts:` or `reddit:` to the seeds file.")
    files = [FileSource(path) for path in text_files(settings.texts)]
    inputs = {
        "files": [(file.name, file.requests([])) for file in files],
        "language": settings.language,
        "gold": settings.gold and [digest(settings.gold), sorted(settings.labels)],
        "reddit": settings.reddit and [settings.reddit, settings.labels],
    }

    def make(folder: Path) -> None:
        gold = _gold_texts(settings)
        with open_store(run.store) as store:
            requests = _gather(store, files, [])
            if settings.reddit:
                requests += _search_reddit(store, settings, requests, gold)
            corpus = _corpus(store.texts(requests), settings.language, gold)
            counts = store.counts(requests)
        logger.info(
            "Collected %s texts with %s tokens", f"{len(np.unique(corpus.origins)):,}", f"{len(corpus.tokens):,}"
        )
        corpus.save(folder / "corpus.npz")
        write_json(folder / "sources.json", counts)

    run.step("collect", inputs, make, outputs=[run.store])


def _gather(store: SQLiteStore, sources: Iterable[Source], terms: Sequence[str]) -> list[Request]:
    requests = []
    for source in sources:
        for request in source.requests(terms):
            requests.append((source.name, request))
            if not store.has(requests[-1]):
                store.add(requests[-1], source.fetch(request))
    return requests


def _search_reddit(store: SQLiteStore, settings: Settings, others: list[Request], gold: list[str]) -> list[Request]:
    """Search for the seeds, and in each further round for the best terms that the texts so far have shown."""
    from spacy_factors.sources.reddit import RedditSource

    assert settings.reddit is not None
    plan = settings.reddit
    sources = [RedditSource(name, posts_per_term=plan.posts_per_term) for name in plan.subreddits]
    searched = [seed for label in settings.labels.values() for seed in label.seeds]
    requests = _gather(store, sources, searched)
    for _ in range(plan.rounds - 1):
        lexicon = Lexicon(_corpus(store.texts(others + requests), settings.language, gold))
        spaces, stand_ins = make_spaces(lexicon, settings)
        teacher = make_teacher(read_sample(lexicon, spaces, settings, stand_ins), settings, stand_ins)
        found = [term for term in list_terms(teacher, teacher.label({}), {}) if term.decision == KEEP]
        for label in settings.labels:
            searched += [t.term for t in found if t.label == label and t.term not in searched][: plan.terms_per_round]
        requests = _gather(store, sources, searched)
    return requests


def _gold_texts(settings: Settings) -> list[str]:
    gold = read_gold(settings.gold) if settings.gold else []
    labels = {label for text in gold for _, _, label in text.spans}
    if gold and not labels & set(settings.labels):
        raise InputError(
            f"{settings.gold} has the labels {', '.join(sorted(labels))}, and the seeds file has "
            f"{', '.join(settings.labels)}. Name the seeds' labels as the gold file does."
        )
    for label in settings.labels:
        if gold and label not in labels:
            logger.warning("%s has no %s, so every %s found in it will count as an error.", settings.gold, label, label)
    return [text.text for text in gold]


def _corpus(texts: Iterable[str], language: str, gold: list[str]) -> Corpus:
    """The texts, less the gold texts and any passage copied from one."""
    nlp = blank_pipeline(language)
    withheld = {text_digest(text.casefold()) for text in gold}
    corpus = Corpus.tokenize(
        nlp, _sampled(text for text in texts if not gold or text_digest(text.casefold()) not in withheld)
    )
    if gold and len(corpus.tokens):
        starts, keys = Matcher(corpus).runs_of(SHARED_RUN)
        copied = starts[np.isin(keys, Matcher(Corpus.tokenize(nlp, gold)).runs_of(SHARED_RUN)[1])]
        corpus = corpus.select(np.setdiff1d(np.arange(len(corpus.lengths)), corpus.passage_of(copied)))
    if len(corpus.tokens) < FEWEST_TOKENS:
        raise InputError(
            f"There is too little text: {len(corpus.tokens):,} tokens{' besides the gold texts' * bool(gold)}. "
            f"Add more: learning needs at least {FEWEST_TOKENS:,}, and works well from about 100,000."
        )
    return corpus


def _sampled(texts: Iterable[str]) -> Iterator[str]:
    """As many texts as memory allows. The store gives them in the order of their hashes, so they are a fair sample."""
    characters = 0
    for text in texts:
        characters += len(text)
        if characters > MOST_CHARACTERS:
            logger.info("Using a random %s characters of the texts", f"{MOST_CHARACTERS:,}")
            return
        yield text
