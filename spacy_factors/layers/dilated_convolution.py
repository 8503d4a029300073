"""One residual dilated convolution."""

import numpy as np
from thinc.api import Model

from spacy_factors.errors import require_positive
from spacy_factors.layers.dense import Dense, initialize_sized
from spacy_factors.layers.dropout import Dropout
from spacy_factors.layers.types import Backprop, Floats, Sequences
from spacy_factors.tagging.ragged import positions_in


def DilatedConvolution(*, dilation: int) -> Model[Sequences, Floats]:
    """y_t = x_t + dropout(relu([x_(t-d), x_t, x_(t+d)] W + b)), where x is zero beyond its own text's ends."""
    require_positive(dilation=dilation)
    layers = [Dense(), Dropout()]
    return Model("dilated_convolution", forward, init=init, layers=layers, dims={"nI": None}, attrs={"d": dilation})


def forward(model: Model, sequences: Sequences, is_train: bool) -> tuple[Floats, Backprop]:
    xp, d = model.ops.xp, model.attrs["d"]
    dense, dropout = model.layers
    X, lengths = sequences
    no_left = np.flatnonzero(positions_in(lengths) < d)
    # Token t lacks a right neighbour exactly where token t + d lacks a left one, counting round the end.
    no_left, no_right = xp.asarray(no_left), xp.asarray((no_left - d) % len(X))

    windows = xp.empty((len(X), 3, X.shape[1]), dtype=X.dtype)
    windows[d:, 0], windows[:, 1], windows[:-d, 2] = X[:-d], X, X[d:]
    windows[no_left, 0] = windows[no_right, 2] = 0
    hidden, backprop_dense = dense(windows.reshape(len(X), -1), is_train)
    xp.maximum(hidden, 0, out=hidden)
    kept, backprop_dropout = dropout(hidden, is_train)

    def backprop(dY: Floats) -> Floats:
        d_windows = backprop_dense(backprop_dropout(dY) * (hidden > 0)).reshape(windows.shape)
        d_windows[no_left, 0] = d_windows[no_right, 2] = 0
        dX = dY + d_windows[:, 1]
        dX[:-d] += d_windows[d:, 0]
        dX[d:] += d_windows[:-d, 2]
        return dX

    return X + kept, backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    width = model.get_dim("nI")
    initialize_sized(model.layers[0], nI=3 * width, nO=width)
