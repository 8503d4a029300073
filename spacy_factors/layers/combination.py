"""Combine several factors into one embedding."""

from collections.abc import Mapping
from itertools import accumulate, pairwise

from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d
from spacy_factors.decoding.tokens import Tokens
from spacy_factors.errors import ConfigError, require_positive
from spacy_factors.layers.adversary import Adversary
from spacy_factors.layers.dense import Dense, initialize_sized
from spacy_factors.layers.dropout import Dropout
from spacy_factors.layers.types import Backprop, Factor, no_backprop

WAYS = ("concat", "sum", "max")


def Combination(factors: Mapping[str, Factor], *, way: str, width: int | None) -> Factor:
    """The factors' rows side by side, added or reduced to their maximum, then projected unless `width` is None."""
    if not factors:
        raise ConfigError("The factored embedding has no factors. Name at least one, or leave the setting out.")
    if way not in WAYS:
        raise ConfigError(f"The setting combine is {way!r}. Set it to one of {', '.join(WAYS)}.")
    # A saved config may list its sections in another order, and weights are loaded by position.
    names = sorted(factors)
    layers: dict[str, Model] = {f"factor:{name}": factors[name] for name in names}
    layers |= {"adversary": Adversary(), "dropout": Dropout()}
    if width is not None:
        require_positive(width=width)
        layers["projection"] = Dense(width=width)
    columns = sorted({column for factor in factors.values() for column in factor.attrs["columns"]})
    return Model(
        "combination",
        forward,
        init=init,
        layers=list(layers.values()),
        refs={"projection": None, **layers},
        dims={"nO": width},
        attrs={"factors": names, "way": way, "columns": columns},
    )


def factors_of(model: Model) -> dict[str, Factor]:
    return {name: model.get_ref(f"factor:{name}") for name in model.attrs["factors"]}


def forward(model: Model, tokens: Tokens, is_train: bool) -> tuple[Floats2d, Backprop]:
    xp, way, projection = model.ops.xp, model.attrs["way"], model.maybe_get_ref("projection")
    factors = model.layers[: len(model.attrs["factors"])]
    outputs = [factor(tokens, is_train) for factor in factors if factor.get_dim("nO")]
    parts = [part for part, _ in outputs]
    joined = xp.concatenate(parts, axis=1) if way == "concat" else getattr(xp, way)(xp.stack(parts), axis=0)
    if not is_train:
        # Prediction multiplies row by row. Otherwise rounding, and so a cached row, would depend on the batch's size.
        return joined if projection is None else projection.predict(joined[:, None])[:, 0], no_backprop
    Y, backprop_adversary = model.get_ref("adversary")(joined, is_train)
    Y, backprop_dropout = model.get_ref("dropout")(Y, is_train)
    if projection is not None:
        Y, backprop_projection = projection(Y, is_train)

    def backprop(dY: Floats2d) -> None:
        dY = backprop_adversary(backprop_dropout(dY if projection is None else backprop_projection(dY)))
        columns = pairwise([0, *accumulate(part.shape[1] for part in parts)])
        for (part, callback), (first, last) in zip(outputs, columns, strict=True):
            callback(dY[:, first:last] if way == "concat" else dY if way == "sum" else dY * (part == joined))

    return Y, backprop


def init(model: Model, X: Tokens | None = None, Y: object = None) -> None:
    widths = {name: width for name, f in factors_of(model).items() if (width := f.initialize(X=X).get_dim("nO"))}
    if not widths:
        raise ConfigError("The only factor is vectors, and there are none. Set [paths] vectors, or add a factor.")
    way, projection = model.attrs["way"], model.maybe_get_ref("projection")
    if way != "concat" and len(set(widths.values())) > 1:
        raise ConfigError(f"The factors have the widths {widths}. To combine them by {way}, give them one width.")
    width = sum(widths.values()) if way == "concat" else max(widths.values())
    if projection is None:
        model.set_dim("nO", width, force=True)
    else:
        initialize_sized(projection, nI=width)
