"""Scores that belong to one component, beside the `ents_*` scores that the whole pipeline shares."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from spacy.tokens import Span
from spacy.training import Example

from spacy_factors.pipeline.gold import labelled_tokens, spans_of


class Counts(NamedTuple):
    """Numbers of entities. judged: the predicted ones that lie on labelled tokens."""

    correct: int
    judged: int
    predicted: int
    gold: int

    @property
    def f(self) -> float | None:
        return 2 * self.correct / (self.judged + self.gold) if self.judged + self.gold else None


def own_scores(
    examples: Iterable[Example], *, name: str, labels: Collection[str], spans_key: str | None
) -> dict[str, float | None]:
    """Precision, recall and F on the component's own labels, and the share of its entities that could not be judged.

    An entity on unlabelled tokens is neither correct nor wrong, so precision means little unless that share is small.
    """
    correct, judged, predicted, gold = counts = count_entities(examples, labels, spans_key)
    return {
        f"{name}_p": correct / judged if judged else None,
        f"{name}_r": correct / gold if gold else None,
        f"{name}_f": counts.f,
        f"{name}_unjudged": 1 - judged / predicted if predicted else None,
    }


def count_entities(examples: Iterable[Example], labels: Collection[str], spans_key: str | None) -> Counts:
    verdicts, gold = [], 0
    for example in examples:
        verdicts += [is_correct for _, is_correct in judge_entities(example, labels, spans_key)]
        gold += len(_gold_spans(example, labels, spans_key))
    return Counts(verdicts.count(True), len(verdicts) - verdicts.count(None), len(verdicts), gold)


def judge_entities(
    example: Example, labels: Collection[str], spans_key: str | None
) -> Iterator[tuple[Span, bool | None]]:
    """Each predicted entity with one of the labels, and whether it is correct. None if it lies on unlabelled tokens."""
    gold, labelled = _gold_spans(example, labels, spans_key), labelled_tokens(example.reference, spans_key)
    for entity in spans_of(example.reference, spans_key):
        labelled[entity.start : entity.end] = True
    for entity in spans_of(example.predicted, spans_key):
        if entity.label_ in labels:
            tokens = example.alignment.x2y[entity.start : entity.end]
            if len(tokens) and labelled[tokens].all():
                span = (tokens[0], tokens[-1] + 1, entity.label_)
                yield entity, span in gold
                gold.discard(span)
            else:
                yield entity, None


def _gold_spans(example: Example, labels: Collection[str], spans_key: str | None) -> set[tuple[int, int, str]]:
    spans = spans_of(example.reference, spans_key)
    return {(span.start, span.end, span.label_) for span in spans if span.label_ in labels}
