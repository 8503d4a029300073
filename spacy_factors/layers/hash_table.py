"""A trainable table for an open set of keys."""

from typing import Any

import numpy as np
from thinc.api import Model, uniform_init

from spacy_factors.decoding.arrays import Bools1d, Floats2d, Keys1d
from spacy_factors.errors import require_positive, require_share
from spacy_factors.layers.dense import weights
from spacy_factors.layers.dropout import forgotten
from spacy_factors.layers.types import Backprop

SEEN_SLOTS = 2**20
UNSEEN = np.uint64(0)


def HashTable(*, width: int, rows: int, forget: float = 0.0) -> Model[Keys1d, Floats2d]:
    """Map (tokens,) uint64 keys to (tokens, width): the sum of two hashed rows. No strings are stored.

    forget: the share of keys that training replaces with one "unseen" key. Above zero, the table also notes which
    keys it was trained on, and gives all others that same key's rows instead of those of chance collisions.
    """
    require_positive(width=width, rows=rows)
    require_share(forget=forget)
    attrs = {"forget": forget, "seen": np.zeros(SEEN_SLOTS if forget else 0, dtype=bool)}
    return Model("hash_table", forward, init=init, dims={"nO": width, "nV": rows}, params={"E": None}, attrs=attrs)


def forward(model: Model, keys: Keys1d, is_train: bool) -> tuple[Floats2d, Backprop]:
    ops = model.ops
    table = weights(model, "E")
    if model.attrs["forget"]:
        # This gives the others the key UNSEEN.
        keys = keys * _known(model, keys, is_train)
    hashes: Any = ops.hash(ops.xp.asarray(keys, order="C"), 0)
    rows = (hashes % len(table)).T[:2]

    def backprop(dY: Floats2d) -> None:
        d_table = ops.xp.zeros_like(table)
        d_rows = ops.xp.ascontiguousarray(dY)
        for each in rows.astype("int32", order="C"):
            ops.scatter_add(d_table, each, d_rows)
        model.inc_grad("E", d_table)

    both = table.take(rows, axis=0)
    return both[0] + both[1], backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    shape = (model.get_dim("nV"), model.get_dim("nO"))
    model.set_param("E", uniform_init(model.ops, shape, lo=-0.5, hi=0.5))
    model.attrs["seen"] = np.zeros_like(model.attrs["seen"])


def _known(model: Model, keys: Keys1d, is_train: bool) -> Bools1d:
    slots = keys.view(np.int64) & (SEEN_SLOTS - 1)
    if not is_train:
        return model.attrs["seen"].take(slots)
    # A loaded array is a read-only view of the file's bytes.
    model.attrs["seen"] = seen = np.require(model.attrs["seen"], requirements="W")
    seen[slots] = True
    return ~forgotten(keys, model.attrs["forget"])
