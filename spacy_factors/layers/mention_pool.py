"""Share evidence between the mentions of a word in one text."""

import numpy as np
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d, Keys1d
from spacy_factors.errors import require_positive
from spacy_factors.layers.dense import Dense, initialize_sized, rectify
from spacy_factors.layers.types import Backprop

FEW = 50


def MentionPool(*, width: int) -> Model[tuple[Floats2d, Keys1d], Floats2d]:
    """y_t = relu(x_t A + mean of x_s B over the tokens s in t's group), from (tokens, nI) and (tokens,) group keys.

    A name in a headline or a table says little by itself, and is often explained elsewhere in the same text.
    """
    require_positive(pool_width=width)
    return Model("mention_pool", forward, init=init, layers=[Dense(), Dense()], dims={"nI": None, "nO": width})


def forward(model: Model, inputs: tuple[Floats2d, Keys1d], is_train: bool) -> tuple[Floats2d, Backprop]:
    xp = model.ops.xp
    X, keys = inputs
    # In a short text, most often no word comes twice.
    is_shared = len(keys) > FEW or len(set(keys.tolist())) < len(keys)
    groups = xp.asarray(np.unique(keys, return_inverse=True)[1], dtype="int32") if is_shared else None

    def group_means(values: Floats2d) -> Floats2d:
        if groups is None:
            return values
        sums = xp.zeros(values.shape, dtype=values.dtype)
        model.ops.scatter_add(sums, groups, values)  # type: ignore[arg-type]
        sizes = xp.bincount(groups).astype(values.dtype)
        return (sums[: len(sizes)] / sizes[:, None]).take(groups, axis=0)

    Y, backprop_own = model.layers[0](X, is_train)
    shared, backprop_shared = model.layers[1](X, is_train)
    Y += group_means(shared)
    rectify(xp, Y)

    def backprop(dY: Floats2d) -> Floats2d:
        d_sum = dY * (Y > 0)
        return backprop_own(d_sum) + backprop_shared(group_means(d_sum))

    return Y, backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    for layer in model.layers:
        initialize_sized(layer, nI=model.get_dim("nI"), nO=model.get_dim("nO"))
