"""The annotate step: the teacher's labels as DocBins, and the word table that the recognisers will carry."""

import logging
from pathlib import Path

from spacy.tokens import DocBin

from spacy_factors.annotation.docs import annotated_docs, held_out
from spacy_factors.annotation.word_table import word_table
from spacy_factors.factors.vectors import save_table
from spacy_factors.texts.pipelines import blank_pipeline
from spacy_factors.workflow.expand import load_labels
from spacy_factors.workflow.labelled import labelled_docs
from spacy_factors.workflow.read import load_sample
from spacy_factors.workflow.run import Run, replacing_folder, write_json

logger = logging.getLogger(__name__)
ATTRIBUTES = ["ORTH", "ENT_IOB", "ENT_TYPE"]
# A text that a person labelled counts as this many that the teacher did.
LABELLED_REPEATS = 3


def annotate(run: Run) -> None:
    settings = run.settings

    def make(folder: Path) -> None:
        sample, (spans, unknown) = load_sample(run), load_labels(run)
        docs = annotated_docs(
            blank_pipeline(settings.language).vocab, sample.corpus, spans, unknown, list(settings.labels)
        )
        train, dev = DocBin(attrs=ATTRIBUTES), DocBin(attrs=ATTRIBUTES)
        for doc, is_dev in zip(docs, held_out(sample.corpus, seed=settings.random_seed), strict=True):
            (dev if is_dev else train).add(doc)
        for doc in labelled_docs(settings) * LABELLED_REPEATS:
            train.add(doc)
        with replacing_folder(run.corpus) as draft:
            train.to_disk(draft / "train.spacy")
            dev.to_disk(draft / "dev.spacy")
        save_table(folder / "words.npz", *word_table(sample))
        write_json(folder / "tokens.json", sum(map(len, train.tokens)))
        logger.info("Annotated %s entities in %s passages", f"{len(spans.starts):,}", f"{len(sample.passages):,}")

    outputs = [run.corpus / "train.spacy", run.corpus / "dev.spacy"]
    run.step("annotate", run.stamp("expand"), make, outputs=outputs)
