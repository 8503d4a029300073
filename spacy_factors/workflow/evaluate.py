"""The evaluate step: score both recognisers, make the better one the model, and write the report."""

import logging
import time
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Corpus, Example

from spacy_factors import __version__
from spacy_factors.evaluation.scores import predict_spans, score
from spacy_factors.texts.files import replacing
from spacy_factors.texts.gold import read_gold
from spacy_factors.texts.spelling import fold
from spacy_factors.vocabulary.terms import KEEP, MERGE, Term
from spacy_factors.web.report import render_report
from spacy_factors.workflow.edits import listed_terms
from spacy_factors.workflow.run import Run, read_json, replacing_folder, write_json
from spacy_factors.workflow.train import FACTORIES

logger = logging.getLogger(__name__)
EXAMPLES, LONGEST_EXAMPLE = 12, 30
UNKNOWN_ACCURACY = "Accuracy is unknown: no texts labelled by people were given."


def evaluate(run: Run) -> None:
    settings = run.settings

    def make(folder: Path) -> None:
        pipelines = {factory: _shippable(run.work("train") / factory / "model-last", factory) for factory in FACTORIES}
        results = {factory: _measure(run, nlp) for factory, nlp in pipelines.items()}
        best = max(
            results, key=lambda name: results[name]["gold"]["f"] if settings.gold else results[name]["agreement"]
        )
        terms = listed_terms(run)
        sources = read_json(run.work("collect") / "sources.json")
        scores = {"shipped": best, "recognizers": results, "examples": _examples(run, pipelines[best], terms)}

        nlp = _shippable(run.work("train") / best / "model-last", best)
        nlp.meta.update(_meta(run, results[best]["gold"]))
        with replacing_folder(run.model) as draft:
            nlp.to_disk(draft)
        write_json(run.scores, scores)
        diagnostics = read_json(run.work("expand") / "diagnostics.json")
        page = render_report(seeds=settings.seeds, terms=terms, sources=sources, diagnostics=diagnostics, **scores)
        with replacing(run.report) as draft:
            draft.write_text(page, encoding="utf-8")
        logger.info("The better recogniser is %s", best)

    run.step("evaluate", [run.stamp("train"), settings.name], make, outputs=[run.model, run.scores, run.report])


def _shippable(trained: Path, factory: str) -> Language:
    """The trained weights in a new pipeline, which has neither the training texts' strings nor their paths."""
    source = spacy.load(trained)
    nlp = spacy.blank(source.config["nlp"]["lang"])
    recognizer: Any = nlp.add_pipe(factory, config={"model": source.config["components"]["recognizer"]["model"]})
    recognizer.from_disk(trained / "recognizer", exclude=["vocab"])
    return nlp


def _measure(run: Run, nlp: Language) -> dict[str, Any]:
    dev = _dev_examples(run, nlp)
    agreement = nlp.evaluate(dev)["ents_f"] or 0.0
    started = time.perf_counter()
    tokens = sum(len(doc) for doc in nlp.pipe([example.text for example in dev]))
    result = {
        "agreement": agreement,
        "tokens_per_second": round(tokens / (time.perf_counter() - started)),
        "gold": None,
    }
    if run.settings.gold:
        # The gold file's other labels are not this model's to find.
        labels = run.settings.labels
        gold = [text._replace(spans=[s for s in text.spans if s[2] in labels]) for text in read_gold(run.settings.gold)]
        predicted = predict_spans(nlp, (text.text for text in gold))
        per_label = {label: score(gold, predicted, label=label).to_dict() for label in labels}
        result["gold"] = {**score(gold, predicted).to_dict(), "per_label": per_label, "texts": len(gold)}
    return result


def _dev_examples(run: Run, nlp: Language) -> list[Example]:
    return list(Corpus(run.corpus / "dev.spacy")(nlp))


def _examples(run: Run, nlp: Language, terms: Sequence[Term]) -> list[dict[str, Any]]:
    """Short passages that training never saw, as the model tags them: its surest for each label in turn."""
    listed = {fold(term.term) for term in terms if term.decision in (KEEP, MERGE)}
    docs = nlp.pipe(example.text for example in _dev_examples(run, nlp) if len(example) <= LONGEST_EXAMPLE)
    ranked = sorted((doc for doc in docs if doc.ents), key=lambda doc: -min(e._.confidence for e in doc.ents))
    by_label = [[doc for doc in ranked if doc.ents[0].label_ == label] for label in run.settings.labels]
    tagged = [doc for turn in zip_longest(*by_label) for doc in turn if doc is not None]
    return [
        {
            "text": doc.text,
            "spans": [
                {"start": e.start_char, "end": e.end_char, "label": e.label_, "listed": fold(e.text) in listed}
                for e in doc.ents
            ],
        }
        for doc in tagged[:EXAMPLES]
    ]


def _meta(run: Run, gold: dict[str, Any] | None) -> dict[str, Any]:
    learnt = "; ".join(f"{label} from {', '.join(seeds)}" for label, seeds in run.settings.seeds.items())
    meta: dict[str, Any] = {
        "name": run.settings.name,
        # pip does not replace a package with another of the same version.
        "version": f"0.1.0+m{run.stamp('train')[:8]}",
        "description": f"Learnt by spacy-factors: {learnt}. ",
        "requirements": [f"spacy-factors>={__version__}"],
    }
    if gold is None:
        meta["description"] += UNKNOWN_ACCURACY
    else:
        meta["description"] += f"Scored on {gold['texts']} labelled texts that training never saw."
        meta["performance"] = {"ents_per_type": gold["per_label"], **{f"ents_{key}": gold[key] for key in "prf"}}
    return meta
