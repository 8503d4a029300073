"""The softmax and CRF heads: the weights that score tags. The losses and the search are in `decoding`."""

from typing import Any

import numpy as np
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d
from spacy_factors.decoding.scheme import OUTSIDE
from spacy_factors.errors import ConfigError
from spacy_factors.layers.dense import Dense, initialize_sized, weights
from spacy_factors.layers.types import Backprop

# How far a tag starts below the outside tag, so that an untrained label finds nothing.
HANDICAP = 4.0

# The emissions of each input, and the transitions if there are any.
Scores = tuple[list[Floats2d], Floats2d | None]


def Head(*, kind: str) -> Model[list[Floats2d], Scores]:
    """Score each of the (tokens, nI) arrays with one shared affine map. A CRF adds (nO, nO) transition scores."""
    if kind not in ("softmax", "crf"):
        raise ConfigError(f'The setting head is {kind!r}. Set it to "softmax" or "crf".')
    params: dict[str, Any] = {"transitions": None} if kind == "crf" else {}
    return Model(kind, forward, init=init, layers=[Dense()], dims={"nI": None, "nO": None}, params=params)


def forward(model: Model, states: list[Floats2d], is_train: bool) -> tuple[Scores, Backprop]:
    results = [model.layers[0](rows, is_train) for rows in states]

    def backprop(d_scores: Scores) -> list[Floats2d]:
        d_emissions, d_transitions = d_scores
        if d_transitions is not None:
            model.inc_grad("transitions", d_transitions)  # type: ignore[arg-type]
        return [callback(d_rows) for (_, callback), d_rows in zip(results, d_emissions, strict=True)]

    transitions = weights(model, "transitions") if model.name == "crf" else None
    return ([emissions for emissions, _ in results], transitions), backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    dense, tags = model.layers[0], model.get_dim("nO")
    initialize_sized(dense, nI=model.get_dim("nI"), nO=tags)
    bias: Any = dense.get_param("b")
    bias[OUTSIDE] = HANDICAP
    if "transitions" in model.param_names:
        model.set_param("transitions", model.ops.alloc2f(tags, tags))


def grown(head: Model, tags: int) -> Model:
    """A head with more tags: the old ones unchanged, each new one a weaker copy of outside.

    It is a new layer, because an optimizer keeps state of the old shape under the old layer's id.
    """
    old = head.get_dim("nO")
    source = head.ops.xp.asarray(np.r_[np.arange(old), np.full(tags - old, OUTSIDE)])
    new = Head(kind=head.name)
    initialize_sized(new, nI=head.get_dim("nI"), nO=tags)
    for name in ("W", "b"):
        new.layers[0].set_param(name, weights(head.layers[0], name).take(source, axis=-1))
    bias: Any = new.layers[0].get_param("b")
    bias[old:] -= HANDICAP
    if head.has_param("transitions"):
        transitions: Floats2d = weights(head, "transitions")
        new.set_param("transitions", transitions.take(source, axis=0).take(source, axis=1))
    return new
