"""The iterated block of Strubell et al. (2017)."""

from collections.abc import Sequence

from thinc.api import Model

from spacy_factors.errors import require_positive
from spacy_factors.layers.dense import initialize_sized
from spacy_factors.layers.types import Backprop, Floats, Sequences


def IteratedBlock(block: Sequence[Model[Sequences, Floats]], *, repeats: int) -> Model[Sequences, list[Floats]]:
    """Apply one block of layers several times with the same weights.

    Training returns the (tokens, width) states after every repeat, so that each gets a loss. Prediction returns only
    the last.
    """
    require_positive(repeats=repeats)
    dims: dict[str, int | None] = {"nI": None, "nO": None}
    return Model("iterated_block", forward, init=init, layers=block, dims=dims, attrs={"repeats": repeats})


def forward(model: Model, sequences: Sequences, is_train: bool) -> tuple[list[Floats], Backprop]:
    X, lengths = sequences
    outputs, callbacks = [], []
    for _ in range(model.attrs["repeats"]):
        for layer in model.layers:
            X, callback = layer(Sequences(X, lengths), is_train)
            if is_train:
                callbacks.append(callback)
        outputs.append(X)

    def backprop(d_outputs: list[Floats]) -> Floats:
        remaining = reversed(callbacks)
        dX = 0
        for d_output in reversed(d_outputs):
            dX = dX + d_output
            for _ in model.layers:
                dX = next(remaining)(dX)
        return dX

    return outputs if is_train else outputs[-1:], backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    model.set_dim("nO", model.get_dim("nI"), force=True)
    for layer in model.layers:
        initialize_sized(layer, nI=model.get_dim("nI"))
