"""One residual dilated convolution."""

from typing import Any

from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d, Ints2d
from spacy_factors.errors import require_positive
from spacy_factors.layers.dense import Dense, blocks, initialize_sized, rectify, weights
from spacy_factors.layers.dropout import Dropout
from spacy_factors.layers.types import Backprop, no_backprop


def DilatedConvolution(*, dilation: int) -> Model[tuple[Floats2d, Ints2d], Floats2d]:
    """y_t = x_t + dropout(relu([x_(t-d), x_t, x_(t+d)] W + b)), from (rows, nI) and each window's three row numbers.

    A place outside the text has a row of zeros. In training, no two tokens may share a row.
    """
    require_positive(dilation=dilation)
    layers = [Dense(), Dropout()]
    return Model("dilated_convolution", forward, init=init, layers=layers, dims={"nI": None}, attrs={"d": dilation})


def forward(model: Model, inputs: tuple[Floats2d, Ints2d], is_train: bool) -> tuple[Floats2d, Backprop]:
    xp = model.ops.xp
    dense, dropout = model.layers
    X, taps = inputs
    if not is_train and len(X) < len(taps):
        return _from_shared_rows(xp, dense, X, taps), no_backprop
    hidden, backprop_dense = dense(X.take(taps, axis=0).reshape(len(taps), 3 * X.shape[1]), is_train)
    rectify(xp, hidden)
    if not is_train:
        hidden += X.take(taps[:, 1], axis=0)
        return hidden, no_backprop
    kept, backprop_dropout = dropout(hidden, is_train)

    def backprop(dY: Floats2d) -> Floats2d:
        d_windows = backprop_dense(backprop_dropout(dY) * (hidden > 0)).reshape(len(taps), 3, X.shape[1])
        dX = xp.zeros_like(X)
        dX[taps[:, 1]] = d_windows[:, 1] + dY
        dX[taps[:, 0]] += d_windows[:, 0]
        dX[taps[:, 2]] += d_windows[:, 2]
        return dX

    return X.take(taps[:, 1], axis=0) + kept, backprop


def _from_shared_rows(xp: Any, dense: Model, X: Floats2d, taps: Ints2d) -> Floats2d:
    """Where many tokens share a row, multiplying first and gathering after is less work."""
    before, centre, after = X @ weights(dense, "W").reshape(3, X.shape[1], -1)
    centre += weights(dense, "b")
    # x + relu(h) = max(x + h, x)
    centre += X
    Y = xp.empty((len(taps), X.shape[1]), dtype=X.dtype)
    for rows in blocks(len(taps)):
        left, own, right = taps[rows].T
        hidden = centre.take(own, axis=0)
        hidden += before.take(left, axis=0)
        hidden += after.take(right, axis=0)
        xp.maximum(hidden, X.take(own, axis=0), out=Y[rows])
    return Y


def init(model: Model, X: object = None, Y: object = None) -> None:
    width = model.get_dim("nI")
    initialize_sized(model.layers[0], nI=3 * width, nO=width)
