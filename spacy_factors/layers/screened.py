"""An encoder in two stages, the second of which sees only the tokens that may lie in an entity."""

from math import inf, log

import numpy as np
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats1d, Floats2d, Ints1d
from spacy_factors.decoding.ragged import neighbours_of
from spacy_factors.errors import ConfigError
from spacy_factors.layers.dense import Dense, initialize_sized
from spacy_factors.layers.iterated_block import Block
from spacy_factors.layers.types import Backprop, Screening, Sequences

# The screen overfits the training texts, so the second stage would meet few of the hard negatives of new text.
# Training therefore keeps at least this share of the tokens.
TRAINING_SHARE = 0.5

Encoder = Model[Sequences, tuple[list[Floats2d], Screening]]


def Screened(
    reader: Model[Sequences, Floats2d], refiner: Block | None, *, threshold: float, alone: float = 0
) -> Encoder:
    """The reader's states give each token a probability of lying in an entity, and those below `threshold` are outside.

    So are those below `alone`, unless a neighbour reaches it, as within "Amman-bound". The attribute "leniency" lowers
    `alone` by its log odds. Most tokens are outside, so the refiner and all that follows run on a fraction of the text.
    A threshold of 0 keeps all.

    The output has the kept tokens' states, once for each loss. Its gradient has those and the screen's log odds.
    """
    for name, value in {"screen": threshold, "screen_alone": alone}.items():
        if not 0 <= value < 0.5:
            raise ConfigError(f"The setting {name} is {value!r}. Set it to a probability below 0.5, or to 0 for none.")
    refs = {"reader": reader, "refiner": refiner, "screen": Dense(width=1) if threshold else None}
    layers = [layer for layer in refs.values() if layer is not None]
    attrs = {"least_log_odds": _log_odds(threshold), "alone_log_odds": _log_odds(alone), "leniency": 0.0}
    attrs["takes_shared_rows"] = reader.attrs.get("takes_shared_rows", False)
    return Model("screened", forward, init=init, layers=layers, refs=refs, dims={"nI": None, "nO": None}, attrs=attrs)


def forward(model: Model, sequences: Sequences, is_train: bool) -> tuple[tuple[list[Floats2d], Screening], Backprop]:
    xp, screen, refiner = model.ops.xp, model.maybe_get_ref("screen"), model.maybe_get_ref("refiner")
    X, backprop_reader = model.get_ref("reader")(sequences, is_train)
    if screen is None:
        screening = Screening(np.arange(len(X)), None)
    else:
        log_odds, backprop_screen = screen(X, is_train)
        values, least = model.ops.to_numpy(log_odds)[:, 0], model.attrs["least_log_odds"]
        if is_train:
            (kept,) = (values >= min(least, np.quantile(values, 1 - TRAINING_SHARE))).nonzero()
        else:
            kept = _passing(values, sequences.lengths, least, model.attrs["alone_log_odds"] - model.attrs["leniency"])
        screening = Screening(kept, log_odds[:, 0])
    if refiner is not None and (is_train or len(screening.kept)):
        states, backprop_refiner = refiner((Sequences(X, sequences.lengths), screening.kept), is_train)
    else:
        states = [X.take(xp.asarray(screening.kept), axis=0)]

    def backprop(gradients: tuple[list[Floats2d], Screening]) -> Floats2d:
        d_states, (_, d_log_odds) = gradients
        if refiner is not None:
            dX = backprop_refiner(d_states)
        else:
            dX = xp.zeros_like(X)
            dX[xp.asarray(screening.kept)] = d_states[0]
        if screen is not None:
            dX += backprop_screen(xp.reshape(d_log_odds, (-1, 1)))
        return backprop_reader(dX)

    return (states, screening), backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    reader = model.get_ref("reader")
    initialize_sized(reader, nI=model.get_dim("nI"))
    model.set_dim("nO", reader.get_dim("nO"), force=True)
    for layer in model.layers[1:]:
        initialize_sized(layer, nI=reader.get_dim("nO"))
    if (screen := model.maybe_get_ref("screen")) is not None:
        # Every token passes the screen at first, so that the later layers learn from the first step.
        screen.set_param("W", model.ops.alloc2f(reader.get_dim("nO"), 1))


def _passing(log_odds: Floats1d, lengths: Ints1d, least: float, alone: float) -> Ints1d:
    (likely,) = (log_odds >= max(alone, least)).nonzero()
    if not len(likely) or alone <= least:
        return likely
    # The last place stands for all that lies outside a text.
    is_near = np.zeros(len(log_odds) + 1, dtype=bool)
    is_near[neighbours_of(lengths, 1).take(likely, axis=0)] = True
    return (is_near[:-1] & (log_odds >= least)).nonzero()[0]


def _log_odds(probability: float) -> float:
    return log(probability / (1 - probability)) if probability else -inf
