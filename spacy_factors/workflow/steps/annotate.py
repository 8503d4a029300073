"""The annotate step: the teacher's labels as DocBins, and the tables of vectors that the recognisers will carry."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from spacy.tokens import DocBin

from spacy_factors.corpus.copies import copies_of
from spacy_factors.errors import InputError
from spacy_factors.factors.vectors import save_table
from spacy_factors.formats.outputs import replacing_folder
from spacy_factors.formats.spelling import fold
from spacy_factors.pipeline.loading import blank_pipeline
from spacy_factors.teacher.checkpoint import word_pieces
from spacy_factors.teacher.sample import Sample
from spacy_factors.teacher.teacher import Annotation
from spacy_factors.training.docs import ATTRIBUTES, ENTITY, annotated_docs
from spacy_factors.training.held_out import SHARE, HeldOut
from spacy_factors.training.piece_table import WIDE, WIDTH, piece_table
from spacy_factors.training.small_tables import save_vectors
from spacy_factors.training.word_table import vocabularies, word_table
from spacy_factors.workflow.checked import CheckedFile, corrected_texts
from spacy_factors.workflow.edits import listed_terms
from spacy_factors.workflow.run import Run
from spacy_factors.workflow.steps.expand import load_annotation
from spacy_factors.workflow.steps.labelled import docs_of, labelled_texts
from spacy_factors.workflow.steps.read import find_encoder, load_sample
from spacy_factors.workflow.steps.vectors import identity

logger = logging.getLogger(__name__)
# The texts that people labelled are repeated until they have this share of the teacher's tokens, or this many times.
LABELLED_SHARE, MOST_REPEATS = 0.15, 3


def annotate(run: Run) -> None:
    checked = [text.text for text in CheckedFile(run).checked()]
    if checked:
        _refuse_to_train_on(run, checked)
    # Checking more texts trains nothing again, unless the training data quotes one of them.
    quotes = _quotes(run, load_sample(run), checked) if checked else []

    def make(folder: Path) -> None:
        sample, annotation = load_sample(run), load_annotation(run)
        # The tables are NumPy's work and the Docs are Python's, so they go side by side.
        with ThreadPoolExecutor() as pool:
            tables = pool.submit(_save_tables, run, sample, annotation, folder)
            _save_corpus(run, sample, annotation, quotes)
            tables.result()
        logger.info(
            "Annotated %s entities in %s passages",
            f"{(annotation.shares > ENTITY).sum():,}",
            f"{len(sample.passages):,}",
        )

    outputs = [run.corpus / "train.spacy", run.corpus / "dev.spacy"]
    carried = run.settings.model_vectors and identity(run.settings.model_vectors)
    run.step("annotate", [run.stamp("expand"), SHARE, quotes, carried], make, outputs=outputs)


def _save_corpus(run: Run, sample: Sample, annotation: Annotation, quotes: list[int]) -> None:
    """quotes: passages that must not be trained on, beside the held-out ones."""
    settings = run.settings
    held_out = HeldOut(sample.lexicon.corpus)
    is_dev = held_out.passages[sample.passages] | held_out.repeats_in(sample.corpus)
    is_dev[quotes] = True
    # A very small corpus may have no held-out text, and training needs something to be scored on.
    is_dev[0] |= not is_dev.any()
    docs = annotated_docs(blank_pipeline(settings.language).vocab, sample.corpus, annotation, list(settings.labels))
    train, dev = DocBin(attrs=ATTRIBUTES), DocBin(attrs=ATTRIBUTES)
    for doc, for_dev in zip(docs, is_dev, strict=True):
        (dev if for_dev else train).add(doc)
    labelled = docs_of([*labelled_texts(settings), *corrected_texts(run)], settings, warn=True)
    repeats = round(LABELLED_SHARE * len(sample.ids) / (sum(map(len, labelled)) + 1))
    for doc in labelled * min(max(repeats, 1), MOST_REPEATS):
        train.add(doc)
    with replacing_folder(run.corpus) as draft:
        train.to_disk(draft / "train.spacy")
        dev.to_disk(draft / "dev.spacy")


def _save_tables(run: Run, sample: Sample, annotation: Annotation, folder: Path) -> None:
    """Each file is named after the factor in training.cfg that carries it."""
    kept = sorted({fold(term.term) for term in listed_terms(run) if term.is_kept})
    words, rows = word_table(sample, kept)
    tables = {"vectors": (words, rows), **vocabularies(sample.lexicon, words)}
    if (encoder := find_encoder(run.settings)) is not None:
        width = WIDE if run.settings.labelled else WIDTH
        tables["pieces"] = piece_table(sample, annotation, *word_pieces(encoder), width)
    for name, (words, rows) in tables.items():
        if words:
            save_table(folder / f"{name}.npz", words, rows)
    if run.settings.model_vectors:
        save_vectors(folder / "pretrained.npz", source=run.settings.model_vectors)


def _quotes(run: Run, sample: Sample, checked: Sequence[str]) -> list[int]:
    """The passages of the sample that are not held out, and yet quote a checked text."""
    copies = copies_of(checked, sample.corpus, blank_pipeline(run.settings.language))
    return np.flatnonzero(copies & ~HeldOut(sample.lexicon.corpus).passages[sample.passages]).tolist()


def _refuse_to_train_on(run: Run, checked: Sequence[str]) -> None:
    keys = set(map(fold, checked))
    if shared := sum(fold(text.text) in keys for text in labelled_texts(run.settings)):
        raise InputError(
            f"{shared} texts of {run.settings.labelled} are also in {CheckedFile(run).path}, and training on them "
            "would make the scores untrue. Keep each text in only one of the two files."
        )
