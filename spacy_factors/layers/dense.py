"""An affine map."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from thinc.api import Model, glorot_uniform_init

from spacy_factors.decoding.arrays import Floats2d
from spacy_factors.layers.types import Backprop, no_backprop

BLOCK_ROWS = 256


def Dense(*, width: int | None = None) -> Model[Floats2d, Floats2d]:
    """Y = X W + b, from (rows, nI) to (rows, nO)."""
    return Model("dense", forward, init=init, dims={"nI": None, "nO": width}, params={"W": None, "b": None})


def forward(model: Model, X: Floats2d, is_train: bool) -> tuple[Floats2d, Backprop]:
    W = weights(model, "W")
    # For two or three rows, BLAS takes longer to rearrange W than to multiply row by row.
    Y = (X[:, None] @ W)[:, 0] if 1 < len(X) < 4 else X @ W
    Y += weights(model, "b")
    if not is_train:
        return Y, no_backprop

    def backprop(dY: Floats2d) -> Floats2d:
        model.inc_grad("W", X.T @ dY)  # type: ignore[arg-type]
        model.inc_grad("b", dY.sum(axis=0))  # type: ignore[arg-type]
        return dY @ W.T

    return Y, backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    model.set_param("W", glorot_uniform_init(model.ops, (model.get_dim("nI"), model.get_dim("nO"))))
    model.set_param("b", model.ops.alloc1f(model.get_dim("nO")))


def rectify(xp: Any, X: Floats2d) -> None:
    """ReLU, in place. NumPy compares with a row of zeros four times as fast as with one zero."""
    xp.maximum(X, _zeros(xp, X.shape[1]), out=X)


def blocks(rows: int) -> Iterator[slice]:
    """Parts of an array that stay in the processor's cache through several operations."""
    return (slice(start, start + BLOCK_ROWS) for start in range(0, rows, BLOCK_ROWS))


def weights(model: Model, name: str) -> Any:
    """`model.get_param(name)` without its checks, which cost as much as a product with a short text's rows."""
    try:
        return model._params._params[model.id, name]
    except KeyError:
        return model.get_param(name)


def initialize_sized(layer: Model, **dims: int) -> None:
    """Initialise a layer from its sizes. No sample is run, since upstream annotation does not exist yet."""
    for name, size in dims.items():
        layer.set_dim(name, size, force=True)
    layer.initialize()


@cache
def _zeros(xp: Any, width: int) -> Any:
    return xp.zeros(width, dtype="float32")
