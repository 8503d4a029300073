"""The convolution that reads every token, before the iterated block."""

from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d
from spacy_factors.layers.dense import initialize_sized
from spacy_factors.layers.iterated_block import IteratedBlock
from spacy_factors.layers.types import Backprop, Sequences


def Convolution() -> Model[Sequences, Floats2d]:
    """One residual convolution over each token and its two neighbours."""
    layers = [IteratedBlock([1], repeats=1)]
    attrs = {"takes_shared_rows": True}
    return Model("convolution", forward, init=init, layers=layers, dims={"nI": None, "nO": None}, attrs=attrs)


def forward(model: Model, sequences: Sequences, is_train: bool) -> tuple[Floats2d, Backprop]:
    (Y,), backprop = model.layers[0]((sequences, None), is_train)
    return Y, lambda dY: backprop([dY])


def init(model: Model, X: object = None, Y: object = None) -> None:
    initialize_sized(model.layers[0], nI=model.get_dim("nI"))
    model.set_dim("nO", model.get_dim("nI"), force=True)
