"""A factor for line breaks, which are all that ends a headline or a row of a table."""

import numpy as np
from thinc.api import Model

from spacy_factors.errors import require_positive
from spacy_factors.layers.types import Backprop, Factor, Floats
from spacy_factors.tagging.tokens import BREAKS_AFTER, BREAKS_BEFORE, Tokens

# Training hides the breaks of this share of its batches, and moves those of as many, so that the model also reads
# text that has none, or that was wrapped at a fixed width.
NOISE = 0.1


def LineFactor(width: int = 8) -> Factor:
    """One row for a token after a line break, plus one for a token before one.

    Both start at zero, so line breaks mean nothing to a model whose training texts had none.
    """
    require_positive(width=width)
    attrs = {"columns": [BREAKS_BEFORE, BREAKS_AFTER]}
    return Model("lines", forward, init=init, dims={"nO": width}, params={"E": None}, attrs=attrs)


def forward(model: Model, tokens: Tokens, is_train: bool) -> tuple[Floats, Backprop]:
    table: Floats = model.get_param("E")
    flags = np.array([tokens[BREAKS_BEFORE], tokens[BREAKS_AFTER]], dtype=bool).T
    if is_train and (draw := np.random.random()) < 2 * NOISE:
        flags = np.roll(flags, np.random.randint(len(flags) + 1), axis=0) * (draw < NOISE)
    X = model.ops.xp.asarray(flags.astype(table.dtype))
    return X @ table, lambda dY: model.inc_grad("E", X.T @ dY)


def init(model: Model, X: object = None, Y: object = None) -> None:
    model.set_param("E", model.ops.alloc2f(2, model.get_dim("nO")))
