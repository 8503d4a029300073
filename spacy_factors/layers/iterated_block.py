"""The iterated block of Strubell et al. (2017)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d, Ints1d
from spacy_factors.decoding.ragged import neighbours_of
from spacy_factors.errors import require_positive
from spacy_factors.layers.dense import initialize_sized
from spacy_factors.layers.dilated_convolution import DilatedConvolution
from spacy_factors.layers.types import Backprop, Sequences

Block = Model[tuple[Sequences, Ints1d | None], list[Floats2d]]


def IteratedBlock(dilations: Sequence[int], *, repeats: int) -> Block:
    """Apply one block of convolutions several times, with the same weights, to the tokens at the given indices.

    The other tokens are read, but stay as they are. Training returns the given tokens' states after every repeat, so
    that each gets a loss. Prediction returns only the last. None in place of the indices stands for all tokens. Tokens
    may share rows only if there is a single convolution.
    """
    require_positive(repeats=repeats)
    layers = [DilatedConvolution(dilation=dilation) for dilation in dilations]
    attrs = {"repeats": repeats}
    return Model("iterated_block", forward, init=init, layers=layers, dims={"nI": None, "nO": None}, attrs=attrs)


def forward(model: Model, inputs: tuple[Sequences, Ints1d | None], is_train: bool) -> tuple[list[Floats2d], Backprop]:
    xp, layers = model.ops.xp, model.layers
    sequences, chosen = inputs
    rows, lengths, row_of = sequences.rows, sequences.lengths, sequences.row_of
    # The last row stands for all that lies outside a text.
    X = xp.empty((len(rows) + 1, rows.shape[1]), dtype=rows.dtype)
    X[:-1], X[-1] = rows, 0
    steps = []
    for layer in layers:
        taps = neighbours_of(lengths, layer.attrs["d"])
        taps = taps if chosen is None else taps.take(chosen, axis=0)
        steps.append((layer, xp.asarray(taps if row_of is None else np.concatenate([row_of, [-1]]).take(taps))))
    changed = slice(-1) if chosen is None else xp.asarray(chosen)
    outputs, callbacks = [], []
    Y: Any = None
    for _ in range(model.attrs["repeats"]):
        for layer, taps in steps:
            if Y is not None:
                X[changed] = Y
            Y, callback = layer((X, taps), is_train)
            callbacks.append(callback)
        outputs.append(Y)

    def backprop(d_outputs: list[Floats2d]) -> Floats2d:
        dX = xp.zeros_like(X)
        for number, callback in reversed(list(enumerate(callbacks, start=1))):
            repeat, remainder = divmod(number, len(layers))
            dY = dX[changed] + (0 if remainder else d_outputs[repeat - 1])
            dX[changed] = 0
            dX += callback(dY)
        return dX[:-1]

    return outputs if is_train else outputs[-1:], backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    model.set_dim("nO", model.get_dim("nI"), force=True)
    for layer in model.layers:
        initialize_sized(layer, nI=model.get_dim("nI"))
