"""A factor of spacing: line breaks beside a token, and whether a punctuation mark joins two words."""

import numpy as np
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d
from spacy_factors.decoding.tokens import SPACING, Tokens
from spacy_factors.errors import require_positive
from spacy_factors.layers.dense import weights
from spacy_factors.layers.types import Backprop, Factor

# Scales the rows up. They start at zero, and would otherwise need many steps to matter beside the other factors.
GAIN = 4


def SpacingFactor(width: int = 12) -> Factor:
    """The sum of a row each for a line break before the token, one after it, and a mark that joins two words.

    All start at zero, so line breaks mean nothing to a model whose training texts had none.
    """
    require_positive(width=width)
    attrs = {"columns": list(SPACING)}
    return Model("spacing", forward, init=init, dims={"nO": width}, params={"E": None}, attrs=attrs)


def forward(model: Model, tokens: Tokens, is_train: bool) -> tuple[Floats2d, Backprop]:
    table: Floats2d = weights(model, "E")
    X = model.ops.xp.asarray(np.multiply(tokens.columns(SPACING) > 0, GAIN, dtype=table.dtype))
    return X @ table, lambda dY: model.inc_grad("E", X.T @ dY)


def init(model: Model, X: object = None, Y: object = None) -> None:
    model.set_param("E", model.ops.alloc2f(len(SPACING), model.get_dim("nO")))
