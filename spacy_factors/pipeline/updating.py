"""One training step on labelled examples."""

from collections.abc import Sequence

import numpy as np
from spacy.training import Example
from thinc.api import Model

from spacy_factors.layers.adversary import attacking
from spacy_factors.pipeline.gold import gold_tags, tags_of_words
from spacy_factors.pipeline.loss import tagger_loss
from spacy_factors.pipeline.variation import Variation


def learn_from(
    model: Model,
    examples: Sequence[Example],
    *,
    labels: Sequence[str],
    spans_key: str | None,
    variation: Variation,
    adversarial: float,
) -> float:
    """Add the gradient towards the examples' entities to `model`, and return the loss without the adversary."""
    docs, tags = [], []
    for example in map(variation.tokenized, examples):
        tags.append(gold_tags([example], labels, spans_key))
        docs += variation.apply(example.predicted, tags[-1])
    losses = []
    with attacking(model, adversarial) as twice:
        for _ in range(1 + twice):
            scores, backprop = model.begin_update(docs)
            loss, gradient = tagger_loss(model.ops, scores, tags_of_words(np.hstack(tags), docs, scores.words))
            backprop(gradient)
            losses.append(loss)
    return losses[0]
