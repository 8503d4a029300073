"""Remember a factor's rows in prediction, so that each distinct token is embedded once."""

from collections import defaultdict
from functools import lru_cache
from itertools import count, starmap
from operator import is_
from threading import Lock
from typing import Any

import numpy as np
from spacy.strings import get_string_id
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d, Keys1d
from spacy_factors.decoding.tokens import Tokens
from spacy_factors.layers.dense import weights
from spacy_factors.layers.types import Backprop, Factor, no_backprop

# The cache starts again when it would pass this many rows.
MOST_ROWS = 50_000


class Rows:
    """The cache itself. It is never saved, and a copy in another process starts empty."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.parameters: list[tuple[Model, str]] = []
        self.arrays: list[Any] = []
        self.signature: tuple = ()
        self.index: dict[int, int] = {}
        self.table: Floats2d | None = None

    def __reduce__(self) -> tuple:
        return Rows, ()


def RowCache(factor: Factor, *, witness: Model) -> Factor:
    """Cache the factor's output for each distinct token, and empty the cache when any weight changes.

    witness: a layer of the factor whose bias changes at every update. It reveals an optimizer's changes, which are
    made in place. Any other change replaces an array, and is found by comparing the arrays' identities.
    """
    attrs = {"columns": factor.attrs["columns"], "cache": Rows()}
    refs: dict[str, Model | None] = {"witness": witness}
    return Model("row_cache", forward, init=init, layers=[factor], refs=refs, dims={"nO": None}, attrs=attrs)


def forward(model: Model, tokens: Tokens, is_train: bool) -> tuple[Floats2d, Backprop]:
    xp, factor, cache = model.ops.xp, model.layers[0], model.attrs["cache"]
    if is_train:
        cache.signature = ()
        return factor(tokens, is_train)
    keys = keys_of(model, tokens)
    with cache.lock:
        _drop_if_stale(model, tokens)
        index, size = cache.index, len(cache.index)
        # Should anything raise, the keys that have no rows yet must not stay.
        signature, cache.signature = cache.signature, ()
        # A new key gets the next row.
        rows = list(map(index.__getitem__, keys.tolist()))
        if len(index) > size:
            examples = {row: place for place, row in enumerate(rows) if row >= size}
            computed = factor.predict(tokens.select(list(examples.values())))
            if not size:
                cache.table = xp.empty((max(MOST_ROWS, len(keys)), computed.shape[1]), dtype=computed.dtype)
            cache.table[size : len(index)] = computed
        cache.signature = signature
        return cache.table.take(xp.asarray(rows, dtype="int64"), axis=0), no_backprop


def init(model: Model, X: Tokens | None = None, Y: object = None) -> None:
    model.set_dim("nO", model.layers[0].initialize(X=X).get_dim("nO"), force=True)


def keys_of(factor: Factor, tokens: Tokens) -> Keys1d:
    """(tokens,) equal for the tokens that the factor cannot tell apart."""
    return tokens.table.dot(_mixers(tokens.names, tuple(factor.attrs["columns"])))


def _drop_if_stale(model: Model, tokens: Tokens) -> None:
    cache, vectors = model.attrs["cache"], tokens.vocab.vectors
    cache.parameters = cache.parameters or [(node, name) for node in model.walk() for name in node.param_names]
    arrays = [vectors.data, *starmap(weights, cache.parameters)]
    signature = (vectors.n_keys, weights(model.get_ref("witness"), "b").tobytes())
    is_full = len(cache.index) + len(tokens.table) > MOST_ROWS
    if is_full or signature != cache.signature or not all(map(is_, arrays, cache.arrays, strict=False)):
        cache.index, cache.arrays, cache.signature = defaultdict(count().__next__), arrays, signature


@lru_cache
def _mixers(names: tuple[str, ...], read: tuple[str, ...]) -> Keys1d:
    """An odd number for each column that the factor reads and zero for the others, to make one key of a row."""
    return np.array([get_string_id(f"column {name}") | 1 if name in read else 0 for name in names], dtype=np.uint64)
