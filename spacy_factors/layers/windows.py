"""Run an encoder over overlapping windows, so that a long text costs per token what a short one does."""

import numpy as np
from thinc.api import Model

from spacy_factors.errors import require_positive
from spacy_factors.layers.dense import initialize_sized
from spacy_factors.layers.types import Backprop, Floats, Sequences
from spacy_factors.tagging.ragged import batches, positions_in, ranges, starts_of

Encoder = Model[Sequences, list[Floats]]


def Windows(encoder: Encoder, *, size: int, margin: int, batch_tokens: int) -> Encoder:
    """Cut each text into equal pieces of at most `size` tokens, and encode each with `margin` more on both sides.

    The cuts depend on the text alone. Prediction encodes `batch_tokens` at a time, which bounds the working memory.
    """
    require_positive(window=size, margin=margin)
    attrs = {"size": size, "margin": margin, "batch_tokens": batch_tokens}
    return Model("windows", forward, init=init, layers=[encoder], dims={"nI": None, "nO": None}, attrs=attrs)


def forward(model: Model, sequences: Sequences, is_train: bool) -> tuple[list[Floats], Backprop]:
    xp, encoder = model.ops.xp, model.layers[0]
    X, lengths = sequences
    if lengths.max() <= model.attrs["size"] and (is_train or len(X) <= model.attrs["batch_tokens"]):
        return encoder(sequences, is_train)
    starts, sizes, left, right = _cut(lengths, model.attrs["size"], model.attrs["margin"])
    widths = left + sizes + right

    def encode(part: slice) -> tuple[list[Floats], Backprop]:
        rows = xp.asarray(ranges(starts[part] - left[part], widths[part]).astype("int32"))
        centres = xp.asarray(ranges(starts_of(widths[part]) + left[part], sizes[part]))
        outputs, backprop_encoder = encoder(Sequences(X[rows], widths[part]), is_train)

        def backprop(d_centres: list[Floats]) -> Floats:
            d_outputs = [xp.zeros_like(output) for output in outputs]
            for d_output, d_centre in zip(d_outputs, d_centres, strict=True):
                d_output[centres] = d_centre
            dX = xp.zeros_like(X)
            model.ops.scatter_add(dX, rows, backprop_encoder(d_outputs))
            return dX

        return [output[centres] for output in outputs], backprop

    if is_train:
        return encode(slice(None))
    Y = xp.empty((len(X), model.get_dim("nO")), dtype=X.dtype)
    for part in batches(widths, model.attrs["batch_tokens"]):
        states = encode(part)[0][-1]
        Y[starts[part.start] :][: len(states)] = states
    return [Y], lambda d_outputs: None


def init(model: Model, X: object = None, Y: object = None) -> None:
    initialize_sized(model.layers[0], nI=model.get_dim("nI"))
    model.set_dim("nO", model.layers[0].get_dim("nO"), force=True)


def _cut(lengths: np.ndarray, size: int, margin: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each piece's first row and size, and how much margin its text has room for on the left and right."""
    pieces = -(-lengths // size)
    index, count, length = positions_in(pieces), np.repeat(pieces, pieces), np.repeat(lengths, pieces)
    first, last = index * length // count, (index + 1) * length // count
    return starts_of(last - first), last - first, np.minimum(first, margin), np.minimum(length - last, margin)
