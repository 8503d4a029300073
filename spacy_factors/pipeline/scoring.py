"""Scores that belong to one component, beside the `ents_*` scores that the whole pipeline shares."""

from collections.abc import Collection, Iterable

from spacy.training import Example

from spacy_factors.pipeline.gold import labelled_tokens, spans_of


def own_scores(
    examples: Iterable[Example], *, name: str, labels: Collection[str], spans_key: str | None
) -> dict[str, float | None]:
    """Precision, recall and F on the component's own labels, and the share of its entities that could not be judged.

    An entity on unlabelled tokens is neither right nor wrong, so precision means little unless that share is small.
    """
    right = judged = found = wanted = 0
    for example in examples:
        reference = example.reference
        gold = {
            (entity.start, entity.end, entity.label_)
            for entity in spans_of(reference, spans_key)
            if entity.label_ in labels
        }
        wanted += len(gold)
        labelled = labelled_tokens(reference, spans_key)
        for entity in spans_of(reference, spans_key):
            labelled[entity.start : entity.end] = True
        for entity in spans_of(example.predicted, spans_key):
            if entity.label_ in labels:
                found += 1
                tokens = example.alignment.x2y[entity.start : entity.end]
                if len(tokens) and labelled[tokens].all():
                    judged += 1
                    span = (tokens[0], tokens[-1] + 1, entity.label_)
                    right += span in gold
                    gold.discard(span)
    return {
        f"{name}_p": right / judged if judged else None,
        f"{name}_r": right / wanted if wanted else None,
        f"{name}_f": 2 * right / (judged + wanted) if judged + wanted else None,
        f"{name}_unjudged": 1 - judged / found if found else None,
    }
