"""Scores that belong to one component, beside the `ents_*` scores that the whole pipeline shares."""

from collections.abc import Collection, Iterable

from spacy.training import Example


def own_scores(examples: Iterable[Example], *, name: str, labels: Collection[str]) -> dict[str, float | None]:
    """Precision, recall and F on the component's own labels, and the share of its entities that could not be judged.

    An entity on unlabelled tokens is neither right nor wrong, so precision means little unless that share is small.
    """
    right = judged = found = wanted = 0
    for example in examples:
        reference = example.reference
        gold = {(entity.start, entity.end, entity.label_) for entity in reference.ents if entity.label_ in labels}
        wanted += len(gold)
        labelled = reference.to_array("ENT_IOB") != 0
        for entity in example.predicted.ents:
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
