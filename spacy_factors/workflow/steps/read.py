"""The read step: the teacher chooses passages and reads them."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from spacy.tokens import Doc

from spacy_factors.corpus.lexicon import Lexicon
from spacy_factors.corpus.matching import TermFinder
from spacy_factors.corpus.tokenized import TokenizedCorpus
from spacy_factors.errors import InputError
from spacy_factors.formats.spelling import fold
from spacy_factors.pipeline.loading import load_pipeline
from spacy_factors.teacher.brief import Brief
from spacy_factors.teacher.diagnostics import absence
from spacy_factors.teacher.models import REVISIONS, encoder_folder
from spacy_factors.teacher.reading import read_passages
from spacy_factors.teacher.sample import NO_ENCODER, Sample
from spacy_factors.teacher.sampling import LIMITS, WITH_LABELLED, choose_passages, is_read_whole
from spacy_factors.workflow.edits import current_answers
from spacy_factors.workflow.run import Run, read_json, write_json
from spacy_factors.workflow.settings.seeds_file import Settings
from spacy_factors.workflow.steps.labelled import labelled_texts, passages_of
from spacy_factors.workflow.steps.vectors import StandIns, identity, load_spaces, load_stand_ins, teaching_corpus

if TYPE_CHECKING:
    from spacy_factors.teacher.encoder import Encoder

logger = logging.getLogger(__name__)
FEWEST_WORDS = 20


def read(run: Run) -> None:
    settings, corpus = run.settings, teaching_corpus(run)
    briefs = make_briefs(settings, load_stand_ins(run))
    added = sorted(key for key, answer in current_answers(run).items() if answer.added and answer.label)
    models = [identity(settings.encoder), REVISIONS, settings.tagger and identity(settings.tagger)]
    limits = WITH_LABELLED if settings.labelled else LIMITS
    # The reading of a whole corpus serves any seeds.
    wanted = [] if is_read_whole(corpus, limits) else [[(b.seeds, b.terms, b.patterns) for b in briefs], added, limits]

    def make(folder: Path) -> None:
        lexicon, spaces = Lexicon(corpus), load_spaces(run)
        check_corpus(lexicon, briefs)
        labelled = [words for words, _, _ in passages_of(labelled_texts(settings), settings)]
        passages = choose_passages(lexicon, spaces, briefs, added=added, labelled=labelled, limits=limits)
        sample = read_passages(lexicon, passages, spaces, load_encoder(settings))
        sample.save(folder / "sample.npz")
        write_json(folder / "tags.json", _commonest_tags(sample.corpus, settings.tagger) if settings.tagger else {})

    run.step("read", [run.stamp("vectors"), wanted, models], make)


def make_briefs(settings: Settings, stand_ins: StandIns) -> list[Brief]:
    briefs = []
    for name, label in settings.labels.items():
        seeds = [*label.seeds, *(stand_ins[seed] for seed in label.seeds if seed in stand_ins)]
        seeds = list({fold(seed): seed for seed in seeds}.values())
        briefs.append(
            Brief(name, seeds, label.counter_examples, label.description, label.terms, label.patterns, label.grow)
        )
    return briefs


def check_corpus(lexicon: Lexicon, briefs: Sequence[Brief]) -> None:
    """Refuse a corpus that is too uniform, or that has none of the seeds of a label that has only seeds."""
    repeated = sum(word.isalpha() for word, count in zip(lexicon.words, lexicon.counts, strict=True) if count > 1)
    if repeated < FEWEST_WORDS:
        raise InputError(
            f"There is too little text: only {repeated} different words occur twice. Add more varied text."
        )
    finder = TermFinder(lexicon.corpus)
    for brief in briefs:
        if not (brief.terms or brief.patterns or len(finder.find(brief.seeds).starts)):
            absent = (absence(seed, lexicon) for seed in brief.seeds)
            raise InputError(" ".join([f"{brief.label} has no seed to start from.", *absent]))


def load_sample(run: Run) -> Sample:
    return Sample.load(run.work("read") / "sample.npz", Lexicon(teaching_corpus(run)))


def load_passages(run: Run) -> TokenizedCorpus:
    """The sample's text alone, which is quick to load."""
    with np.load(run.work("read") / "sample.npz") as arrays:
        return teaching_corpus(run).select(arrays["passages"])


def load_tags(run: Run) -> dict[str, str]:
    """Each folded word's commonest part of speech, if the settings name a tagger."""
    return read_json(run.work("read") / "tags.json")


def load_encoder(settings: Settings, *, with_head: bool = False) -> Encoder | None:
    if (folder := find_encoder(settings)) is None:
        return None
    # ONNX Runtime is slow to import, and a run without an encoder does not need it.
    from spacy_factors.teacher.encoder import Encoder

    return Encoder(folder, with_head=with_head)


def find_encoder(settings: Settings) -> Path | None:
    return None if settings.encoder.lower() == NO_ENCODER else encoder_folder(settings.encoder, settings.language)


def _commonest_tags(corpus: TokenizedCorpus, pipeline: str) -> dict[str, str]:
    logger.info("Tagging parts of speech with %s", pipeline)
    nlp = load_pipeline(pipeline)
    docs = nlp.pipe(
        (Doc(nlp.vocab, words=words) for words in corpus.passages()), disable=["parser", "ner", "lemmatizer"]
    )
    counts = Counter((fold(token.text), token.pos_) for doc in docs for token in doc if token.pos)
    if not counts:
        raise InputError(f"The tagger {pipeline} sets no parts of speech. Name a pipeline such as en_core_web_sm.")
    return dict(pair for pair, _ in reversed(counts.most_common()))
