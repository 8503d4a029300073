"""Run a layer over overlapping windows, so that a long text costs per token what a short one does."""

from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d
from spacy_factors.decoding.ragged import cut_windows
from spacy_factors.errors import require_positive
from spacy_factors.layers.dense import initialize_sized
from spacy_factors.layers.types import Backprop, Sequences, SharedRows


def Windows(layer: Model[Sequences, Floats2d], *, size: int, margin: int) -> Model[Sequences, Floats2d]:
    """Cut each text into equal pieces of at most `size` tokens, and read each with `margin` more on both sides."""
    require_positive(window=size, margin=margin)
    attrs = {"size": size, "margin": margin, "takes_shared_rows": layer.attrs.get("takes_shared_rows", False)}
    return Model("windows", forward, init=init, layers=[layer], dims={"nI": None, "nO": None}, attrs=attrs)


def forward(model: Model, sequences: Sequences, is_train: bool) -> tuple[Floats2d, Backprop]:
    xp, X, lengths, row_of = model.ops.xp, sequences.rows, sequences.lengths, sequences.row_of
    if max(lengths.tolist()) <= model.attrs["size"]:
        return model.layers[0](sequences, is_train)
    windows = cut_windows(lengths, size=model.attrs["size"], margin=model.attrs["margin"])
    rows, centres = xp.asarray(windows.rows, dtype="int32"), xp.asarray(windows.is_centre.nonzero()[0])
    if row_of is None:
        Y, backprop_layer = model.layers[0](Sequences(X.take(rows, axis=0), windows.lengths), is_train)
    else:
        Y, backprop_layer = model.layers[0](SharedRows(X, windows.lengths, row_of[windows.rows]), is_train)

    def backprop(d_centres: Floats2d) -> Floats2d:
        dY, dX = xp.zeros_like(Y), xp.zeros_like(X)
        dY[centres] = d_centres
        model.ops.scatter_add(dX, rows, backprop_layer(dY))
        return dX

    return Y.take(centres, axis=0), backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    initialize_sized(model.layers[0], nI=model.get_dim("nI"))
    model.set_dim("nO", model.layers[0].get_dim("nO"), force=True)
