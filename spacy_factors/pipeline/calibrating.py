"""Calibrate a pipeline's confidences and eagerness on labelled texts that it was not trained on."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from math import sqrt

from spacy.language import Language
from spacy.training import Example
from spacy.util import resolve_dot_names

from spacy_factors.decoding.calibration import Calibration, fit_calibration
from spacy_factors.pipeline.recognizer import FactoredRecognizer, check_eagerness
from spacy_factors.pipeline.scoring import Counts, count_entities, judge_entities

# With fewer predicted entities than this, the confidences stay the model's own probabilities.
FEWEST_ENTITIES = 10


def calibrate(nlp: Language, examples: Iterable[Example], *, exclude: Collection[str] = ()) -> None:
    """Make each recogniser's confidences match its precision on the examples. Its entities do not change."""
    pipes = _recognizers(nlp, exclude)
    for pipe in pipes:
        # This changes nothing, except that it keeps the model's own confidences just below 1.
        pipe.cfg["calibration"] = list(Calibration())
    tagged = _tagged(nlp, list(examples))
    for pipe in pipes:
        judged = [
            (entity._.confidence, pipe.labels.index(entity.label_), is_correct)
            for example in tagged
            for entity, is_correct in judge_entities(example, pipe.labels, pipe.spans_key)
            # The entities of rules and patterns have no confidence, or a confidence of 1.
            if is_correct is not None and entity._.confidence not in (None, 1.0)
        ]
        if len(judged) >= FEWEST_ENTITIES:
            pipe.cfg["calibration"] = list(fit_calibration(*zip(*judged, strict=True)))
        else:
            del pipe.cfg["calibration"]


def choose_eagerness(
    nlp: Language, examples: Iterable[Example], values: Sequence[float], *, exclude: Collection[str] = ()
) -> None:
    """Give each recogniser the lowest of these values of `eagerness` that is within a standard error of the best.

    That is the error of the difference in F1, which comes only from the entities that one of the two values finds.
    """
    examples = list(examples)
    for pipe in _recognizers(nlp, exclude) if values else []:
        counts = {}
        for value in values:
            pipe.eagerness = value
            counts[value] = count_entities(_tagged(nlp, examples), pipe.labels, pipe.spans_key)
        best = max(counts.values(), key=lambda own: own.f or 0)
        chosen = min(value for value, own in counts.items() if _is_as_good(own, best))
        pipe.eagerness = nlp.get_pipe_config(pipe.name)["eagerness"] = chosen


def _is_as_good(own: Counts, best: Counts) -> bool:
    """Each entity that only one of them has moves F1 up or down by about 1 / (predicted + gold)."""
    error = sqrt(abs(best.judged - own.judged)) / max(best.judged + best.gold, 1)
    return (own.f or 0) >= (best.f or 0) - error


def make_calibrate(eagerness: Sequence[float] = ()) -> Callable[[Language], Language]:
    """The callback for `[training.before_to_disk]`, which calibrates each checkpoint on the dev corpus.

    eagerness: values to choose that setting from first.
    """
    for value in eagerness:
        check_eagerness(value)
    return partial(_calibrate_on_dev, eagerness=eagerness)


def _calibrate_on_dev(nlp: Language, *, eagerness: Sequence[float]) -> Language:
    config = nlp.config.interpolate()
    (dev_corpus,) = resolve_dot_names(config, [config["training"]["dev_corpus"]])
    examples, frozen = list(dev_corpus(nlp)), config["training"]["frozen_components"]
    choose_eagerness(nlp, examples, eagerness, exclude=frozen)
    calibrate(nlp, examples, exclude=frozen)
    return nlp


def _recognizers(nlp: Language, exclude: Collection[str]) -> list[FactoredRecognizer]:
    return [pipe for name, pipe in nlp.pipeline if isinstance(pipe, FactoredRecognizer) and name not in exclude]


def _tagged(nlp: Language, examples: Sequence[Example]) -> list[Example]:
    docs = nlp.pipe(example.predicted.copy() for example in examples)
    return [Example(doc, example.reference) for doc, example in zip(docs, examples, strict=True)]
