"""Add the mean state of a text to each of its tokens, as evidence of the text's topic."""

from functools import lru_cache
from typing import Any

import numpy as np
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d
from spacy_factors.layers.dense import Dense, blocks, initialize_sized
from spacy_factors.layers.types import Backprop, Sequences, no_backprop

# Added to a text's length, so that a few words count for little.
SMOOTHING = 5


def TextMean(reader: Model[Sequences, Floats2d]) -> Model[Sequences, Floats2d]:
    """y_t = x_t + (the mean of x over t's text) W + b, where x is the reader's output.

    "Chicago" is a place in a weather report and a team in a table of results.
    """
    attrs = {"takes_shared_rows": reader.attrs.get("takes_shared_rows", False)}
    return Model("text_mean", forward, init=init, layers=[reader, Dense()], dims={"nI": None, "nO": None}, attrs=attrs)


def forward(model: Model, sequences: Sequences, is_train: bool) -> tuple[Floats2d, Backprop]:
    xp, reduce_sum = model.ops.xp, model.ops.reduce_sum
    X, backprop_reader = model.layers[0](sequences, is_train)
    if not is_train and len(sequences.lengths) == 1:
        return X + model.layers[1].predict(_shares(xp, len(X), X.dtype) @ X), no_backprop
    lengths = xp.asarray(sequences.lengths, dtype="int32")
    texts = xp.asarray(np.arange(len(lengths)).repeat(sequences.lengths))
    sizes = (lengths[:, None] + SMOOTHING).astype(X.dtype)
    shifts, backprop_dense = model.layers[1](reduce_sum(X, lengths) / sizes, is_train)
    # In training, the reader may need its output again.
    Y = X.copy() if is_train else X
    for rows in blocks(len(Y)):
        Y[rows] += shifts.take(texts[rows], axis=0)

    def backprop(dY: Floats2d) -> Floats2d:
        return backprop_reader(dY + (backprop_dense(reduce_sum(xp.asarray(dY), lengths)) / sizes).take(texts, axis=0))

    return Y, backprop


@lru_cache(maxsize=200)
def _shares(xp: Any, length: int, dtype: Any) -> Floats2d:
    return xp.full((1, length), 1 / (length + SMOOTHING), dtype=dtype)


def init(model: Model, X: object = None, Y: object = None) -> None:
    reader, dense = model.layers
    initialize_sized(reader, nI=model.get_dim("nI"))
    width = reader.get_dim("nO")
    model.set_dim("nO", width, force=True)
    initialize_sized(dense, nI=width, nO=width)
    dense.set_param("W", model.ops.alloc2f(width, width))
