"""Putting together the pipeline that ships."""

import spacy
from spacy.language import Language

from spacy_factors.pipeline.adding import add_to
from spacy_factors.pipeline.loading import blank_pipeline
from spacy_factors.teacher.naming import propose_names
from spacy_factors.workflow.edits import listed_terms
from spacy_factors.workflow.run import Run


def shippable(run: Run, factory: str, *, tuned: Language | None = None) -> Language:
    """The trained weights in a new pipeline, which has neither the training texts' strings nor their paths.

    tuned: an earlier result of this function, whose eagerness and calibration are to be kept.
    """
    trained = tuned or spacy.load(run.work("train") / factory / "model-last")
    nlp = blank_pipeline(trained.config["nlp"]["lang"])
    recognizer = add_to(nlp, trained, name=factory)
    terms = [term for term in listed_terms(run) if term.is_kept]
    proposed = propose_names(terms, run.settings.language)
    recognizer.set_names({term.term: term.name or proposed[term.term] for term in terms})
    recognizer.set_patterns({name: label.patterns for name, label in run.settings.labels.items()})
    return nlp
