"""An affine map."""

from thinc.api import Model, glorot_uniform_init

from spacy_factors.layers.types import Backprop, Floats


def Dense(*, width: int | None = None) -> Model[Floats, Floats]:
    """Y = X W + b, from (rows, nI) to (rows, nO)."""
    return Model("dense", forward, init=init, dims={"nI": None, "nO": width}, params={"W": None, "b": None})


def forward(model: Model, X: Floats, is_train: bool) -> tuple[Floats, Backprop]:
    W: Floats = model.get_param("W")
    Y = X @ W
    Y += model.get_param("b")

    def backprop(dY: Floats) -> Floats:
        model.inc_grad("W", X.T @ dY)
        model.inc_grad("b", dY.sum(axis=0))
        return dY @ W.T

    return Y, backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    model.set_param("W", glorot_uniform_init(model.ops, (model.get_dim("nI"), model.get_dim("nO"))))
    model.set_param("b", model.ops.alloc1f(model.get_dim("nO")))


def initialize_sized(layer: Model, **dims: int) -> None:
    """Initialise a layer from its sizes. No sample is run, since upstream annotation does not exist yet."""
    for name, size in dims.items():
        layer.set_dim(name, size, force=True)
    layer.initialize()
