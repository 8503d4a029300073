"""The evaluate step: score both recognisers, choose the one to ship, and write the report."""

import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Corpus, Example

from spacy_factors.evaluation.accuracy import compare_docs, measure, with_labels
from spacy_factors.formats.files import digest
from spacy_factors.formats.gold import GoldText, read_gold, to_doc
from spacy_factors.formats.outputs import replacing_folder
from spacy_factors.pipeline.calibrating import calibrate, choose_eagerness
from spacy_factors.training.recognizers import FACTORIES
from spacy_factors.workflow.checked import CheckedFile
from spacy_factors.workflow.edits import current_answers, publish_names
from spacy_factors.workflow.freshness import record_learnt, report_inputs, training_decisions
from spacy_factors.workflow.results.assembly import shippable
from spacy_factors.workflow.results.description import describe
from spacy_factors.workflow.results.examples import surest_examples
from spacy_factors.workflow.results.reporting import SUMMARY, write_report
from spacy_factors.workflow.run import Run, write_json
from spacy_factors.workflow.steps.package import wheel_path

logger = logging.getLogger(__name__)
# The version of the format of `scores.json`.
FORMAT_VERSION = 2
# The BiLSTM often copies the automatic labels a little more closely, mistakes included, and is no more accurate for it.
FASTER, HEAD_START = "idcnn_ner", 0.1
# With labelled texts, the gold texts are the dev data that chooses among these values.
EAGERNESS = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0]


def evaluate(run: Run) -> None:
    settings, checked = run.settings, CheckedFile(run)
    current_answers(run)
    publish_names(run)
    trained, reported = training_decisions(run), report_inputs(run)

    def make(folder: Path) -> None:
        given = {
            "gold": read_gold(settings.gold) if settings.gold else [],
            "checked": checked.gold(),
        }
        labelled = {source: with_labels(texts, settings.labels) for source, texts in given.items()}
        pipelines = {factory: shippable(run, factory) for factory in FACTORIES}
        for nlp in pipelines.values() if labelled["gold"] else []:
            examples = [Example(nlp.make_doc(text.text), to_doc(nlp, text)[0]) for text in labelled["gold"]]
            choose_eagerness(nlp, examples, EAGERNESS if settings.labelled else [])
            calibrate(nlp, examples)
        results = {factory: _measure(run, nlp, labelled) for factory, nlp in pipelines.items()}
        if gold := labelled["gold"]:
            best = better_on_gold(gold, {name: list(nlp.pipe(t.text for t in gold)) for name, nlp in pipelines.items()})
        else:
            best = better_by_agreement({name: result["agreement"] for name, result in results.items()})
        scores = {
            "format": FORMAT_VERSION,
            "shipped": best,
            "recognizers": results,
            "examples": surest_examples(run, pipelines[best], [ex.text for ex in _dev(run, pipelines[best])]),
        }

        # Made anew, since a pipeline keeps the words of every text that it has seen.
        nlp = shippable(run, best, tuned=pipelines[best])
        scored_on = gold or labelled["checked"]
        nlp.meta.update(describe(run, results[best]["gold"], {span[2] for text in scored_on for span in text.spans}))
        with replacing_folder(run.model) as draft:
            nlp.to_disk(draft)
        write_json(run.scores, scores)
        summary = write_report(run, pipelines[best], scores, scored_on, wheel_path(run))
        write_json(folder / SUMMARY, summary)
        logger.info("Shipping the recogniser %s", best)

    inputs = [run.stamp("train"), settings.name, settings.gold and digest(settings.gold), FORMAT_VERSION, reported]
    outputs = [run.model, run.scores, run.report, run.work_root / "evaluate" / SUMMARY]
    run.step("evaluate", inputs, make, outputs=outputs)
    record_learnt(run, trained, reported)


def better_on_gold(gold: Sequence[GoldText], docs: Mapping[str, Sequence[Doc]]) -> str:
    """The faster recogniser, unless a paired test shows another to be better. docs: each one's Docs of the texts.

    Checked texts never choose, since a person who corrects one model's entities favours that model.
    """
    slower = (name for name in docs if name != FASTER)
    return next((name for name in slower if compare_docs(gold, docs[FASTER], docs[name]).second_is_better), FASTER)


def better_by_agreement(agreement: Mapping[str, float]) -> str:
    """The faster recogniser, unless another agrees far better with the automatic labels."""
    return max(agreement, key=lambda name: agreement[name] + HEAD_START * (name == FASTER))


def _measure(run: Run, nlp: Language, labelled: Mapping[str, Sequence[GoldText]]) -> dict[str, Any]:
    """Score one recogniser. "gold" is its score on the gold file or else on the checked texts, as "source" says."""
    dev = _dev(run, nlp)
    agreement = nlp.evaluate(dev)["ents_f"] or 0.0
    texts = [example.text for example in dev]
    started = time.perf_counter()
    tokens = sum(len(doc) for doc in nlp.pipe(texts))
    speed = round(tokens / (time.perf_counter() - started))
    scored = {
        source: measure(gold, list(nlp.pipe(text.text for text in gold)), run.settings.labels) | {"source": source}
        for source, gold in labelled.items()
        if any(text.spans for text in gold)
    }
    return {
        "agreement": agreement,
        "tokens_per_second": speed,
        "bytes": len(nlp.to_bytes(exclude=["vocab"])),
        "gold": scored.get("gold") or scored.get("checked"),
        "checked": scored.get("checked"),
    }


def _dev(run: Run, nlp: Language) -> list[Example]:
    return list(Corpus(run.corpus / "dev.spacy")(nlp))
