"""A bidirectional LSTM with the cell of Nguyen et al. (2018): coupled input and forget gates, and peepholes."""

import numpy as np
from thinc.api import Model, glorot_uniform_init

from spacy_factors.decoding.arrays import Floats2d
from spacy_factors.decoding.ragged import packing_of
from spacy_factors.errors import require_positive
from spacy_factors.layers.dense import weights
from spacy_factors.layers.types import Backprop, Sequences

DIRECTIONS = np.arange(2)


def BiLSTM(*, hidden: int) -> Model[Sequences, Floats2d]:
    """From (tokens, nI) to (tokens, 2 * hidden). In each direction:

        i_t = sigmoid(x_t Wx_i + h_(t-1) Wh_i + p_i * c_(t-1) + b_i)
        g_t = tanh(x_t Wx_g + h_(t-1) Wh_g + b_g)
        c_t = (1 - i_t) * c_(t-1) + i_t * g_t
        o_t = sigmoid(x_t Wx_o + h_(t-1) Wh_o + p_o * c_t + b_o)
        h_t = o_t * tanh(c_t)

    Weights have the axes (gate, direction, ...), and gates (gate, token, direction, hidden). So one step advances both
    directions of every text, and each of its arrays lies in one piece, which NumPy handles far faster.
    """
    require_positive(hidden=hidden)
    params = dict.fromkeys(["Wx", "Wh", "b", "peepholes"])
    dims, attrs = {"nI": None, "nO": 2 * hidden}, {"takes_shared_rows": True}
    return Model("bilstm", forward, init=init, dims=dims, params=params, attrs=attrs)


def forward(model: Model, sequences: Sequences, is_train: bool) -> tuple[Floats2d, Backprop]:
    xp, X, lengths, row_of = model.ops.xp, sequences.rows, sequences.lengths, sequences.row_of
    Wx, Wh, hidden = weights(model, "Wx"), weights(model, "Wh"), model.get_dim("nO") // 2
    minus_peep_in, minus_peep_out = -weights(model, "peepholes").reshape(2, 1, 2, hidden)
    packing = packing_of(lengths)
    order = packing.both_ways
    inputs = X @ Wx
    inputs += weights(model, "b")
    places = xp.asarray((order if row_of is None else row_of.take(order)) + DIRECTIONS * len(X))
    gates = inputs.reshape(3, -1, hidden).take(places, axis=1)
    (i_all, g_all, o_all), (H, C, squashed) = gates, xp.empty_like(gates)
    by_direction, H_by_direction = gates.swapaxes(1, 2), H.swapaxes(0, 1)

    # The gates i and o are kept as 1 + exp(-x), the inverse of a sigmoid. If that overflows, dividing by it gives the
    # right 0. NumPy takes longer to convert a Python number than to work on one text's gates, so numbers are arrays.
    zero, one = xp.asarray(0, dtype=gates.dtype), xp.asarray(1, dtype=gates.dtype)
    add, subtract, exp, tanh = xp.add, xp.subtract, xp.exp, xp.tanh
    with np.errstate(over="ignore"):
        for rows, previous in packing.steps:
            i, g, o, c, before = i_all[rows], g_all[rows], o_all[rows], C[rows], zero
            if previous is not None:
                before, step = C[previous], by_direction[:, :, rows]
                step += H_by_direction[:, previous] @ Wh
            add(exp(subtract(minus_peep_in * before, i, i), i), one, i)
            subtract(tanh(g, g), before, c)
            c /= i
            c += before
            add(exp(subtract(minus_peep_out * c, o, o), o), one, o)
            xp.divide(tanh(c, squashed[rows]), o, H[rows])

    def backprop(dY: Floats2d) -> Floats2d:
        dH = dY.reshape(Y.shape)[outputs]
        dC, H_before, C_before = xp.zeros_like(gates)
        for rows, previous in packing.steps[1:]:
            H_before[rows], C_before[rows] = H[previous], C[previous]
        # All that does not depend on later steps is computed for the whole batch, outside the loop.
        i, g, o = 1 / i_all, g_all, 1 / o_all
        d_gates = xp.stack([(g - C_before) * i * (1 - i), i * (1 - g * g), squashed * o * (1 - o)])
        h_to_c = o * (1 - squashed * squashed) - d_gates[2] * minus_peep_out
        c_to_before = 1 - i - d_gates[0] * minus_peep_in
        Wh_transposed, d_by_direction = xp.ascontiguousarray(Wh.swapaxes(2, 3)), d_gates.swapaxes(1, 2)
        for rows, previous in reversed(packing.steps):
            dc = dC[rows] + dH[rows] * h_to_c[rows]
            d_gates[:2, rows] *= dc
            d_gates[2, rows] *= dH[rows]
            if previous is not None:
                xp.multiply(dc, c_to_before[rows], out=dC[previous])
                dH[previous] += (d_by_direction[:, :, rows] @ Wh_transposed).sum(axis=0).swapaxes(0, 1)
        d_inputs = xp.empty_like(inputs)
        d_inputs.reshape(3, -1, hidden)[:, places] = d_gates
        d_peepholes = [(d_gates[0] * C_before).sum(axis=0), (d_gates[2] * C).sum(axis=0)]
        model.inc_grad("Wx", X.T @ d_inputs)
        model.inc_grad("Wh", H_before.transpose(1, 2, 0) @ d_by_direction)
        model.inc_grad("b", d_inputs.sum(axis=2, keepdims=True))
        model.inc_grad("peepholes", xp.stack(d_peepholes)[:, :, None])
        return (d_inputs @ Wx.swapaxes(2, 3)).sum(axis=(0, 1))

    Y, outputs = xp.empty_like(H), (xp.asarray(order), xp.asarray(DIRECTIONS))
    Y[outputs] = H
    return Y.reshape(len(Y), 2 * hidden), backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    ops, hidden = model.ops, model.get_dim("nO") // 2
    for name, inputs in [("Wx", model.get_dim("nI")), ("Wh", hidden)]:
        blocks = ops.xp.stack([glorot_uniform_init(ops, (inputs, hidden)) for _ in range(6)])
        model.set_param(name, blocks.reshape(3, 2, inputs, hidden))
    model.set_param("b", ops.alloc4f(3, 2, 1, hidden))
    model.set_param("peepholes", ops.alloc4f(2, 2, 1, hidden))
