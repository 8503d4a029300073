"""The factored embedding: one table per factor, concatenated."""

from collections.abc import Mapping
from itertools import accumulate, pairwise

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from spacy_factors.errors import ConfigError, require_positive
from spacy_factors.layers.dense import Dense, initialize_sized
from spacy_factors.layers.dropout import Dropout
from spacy_factors.layers.types import Backprop, Floats
from spacy_factors.tagging.tokens import Tokens

# Maps tokens to (tokens, nO). Its "columns" attribute lists all that it reads, and it reads each row on its own.
Factor = Model[Tokens, Floats]


def FactoredEmbed(factors: Mapping[str, Factor], *, width: int | None) -> Model[list[Doc], list[Floats]]:
    """Embed each Doc as (tokens, width): the factors' rows side by side, projected unless `width` is None."""
    if not factors:
        raise ConfigError("The factored embedding has no factors. Name at least one, or leave the setting out.")
    # A saved config may list its sections in another order, and weights are loaded by position.
    names = sorted(factors)
    layers: list[Model] = [factors[name] for name in names]
    refs: dict[str, Model | None] = {f"factor:{name}": factors[name] for name in names}
    refs["dropout"] = dropout = Dropout()
    layers.append(dropout)
    refs["projection"] = None
    if width is not None:
        require_positive(width=width)
        refs["projection"] = projection = Dense(width=width)
        layers.append(projection)
    attrs = {"factors": names}
    return Model("factored_embed", forward, init=init, layers=layers, refs=refs, dims={"nO": width}, attrs=attrs)


def factors_of(model: Model) -> dict[str, Factor]:
    return {name: model.get_ref(f"factor:{name}") for name in model.attrs["factors"]}


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats], Backprop]:
    xp = model.ops.xp
    if not any(len(doc) for doc in docs):
        return [model.ops.alloc2f(0, model.get_dim("nO")) for _ in docs], lambda d_rows: []
    factors = [factor for factor in factors_of(model).values() if factor.get_dim("nO")]
    tokens = Tokens.read(docs, sorted({name for factor in factors for name in factor.attrs["columns"]}))
    bounds = list(pairwise([0, *accumulate(tokens.lengths.tolist())]))
    if not is_train:
        # Without dropout, equal tokens get equal rows, so each is computed once.
        distinct, inverse = _distinct_rows(tokens)
        tokens = tokens.select(distinct)

    parts, callbacks = zip(*(factor(tokens, is_train) for factor in factors), strict=True)
    Y, backprop_dropout = model.get_ref("dropout")(xp.concatenate(parts, axis=1), is_train)
    projection = model.maybe_get_ref("projection")
    if projection is not None:
        Y, backprop_projection = projection(Y, is_train)
    if not is_train:
        Y = Y.take(xp.asarray(inverse), axis=0)

    def backprop(d_rows: list[Floats]) -> list[Doc]:
        dY = xp.concatenate(d_rows)
        dY = backprop_dropout(dY if projection is None else backprop_projection(dY))
        columns = pairwise([0, *accumulate(part.shape[1] for part in parts)])
        for callback, (first, last) in zip(callbacks, columns, strict=True):
            callback(dY[:, first:last])
        return []

    return [Y[first:last] for first, last in bounds], backprop


def init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    sample = Tokens.read(X, ["ORTH"]) if X else None
    total = sum(factor.initialize(X=sample).get_dim("nO") for factor in factors_of(model).values())
    if not total:
        raise ConfigError("The only factor is vectors, and there are none. Set [paths] vectors, or add a factor.")
    projection = model.maybe_get_ref("projection")
    if projection is None:
        model.set_dim("nO", total, force=True)
    else:
        initialize_sized(projection, nI=total)


def _distinct_rows(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    mixed = np.zeros(tokens.lengths.sum(), dtype=np.uint64)
    for column in tokens.columns.values():
        mixed = (mixed ^ column) * np.uint64(0x9E3779B97F4A7C15)
    keys, inverse = np.unique(mixed, return_inverse=True)
    rows = np.empty(len(keys), dtype=np.int64)
    rows[inverse] = np.arange(len(mixed))
    return rows, inverse
