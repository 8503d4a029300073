"""A factor of pretrained vectors, which training leaves as they are."""

from pathlib import Path
from typing import Any

import numpy as np
from spacy.strings import get_string_id
from spacy.util import load_model
from spacy.vectors import Mode
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d, Ints1d, Keys1d
from spacy_factors.decoding.spelling import caseless
from spacy_factors.decoding.tokens import Tokens, attribute_name
from spacy_factors.errors import ConfigError, InputError, require_share
from spacy_factors.factors.lookup import find_rows, hashes
from spacy_factors.layers.dropout import forgotten
from spacy_factors.layers.types import Backprop, Factor


def VectorsFactor(scale: float = 4.0, attribute: str = "ORTH", forget: float = 0.0) -> Factor:
    """The vector of each token's word, or of another attribute, at length `scale`. Zeros if there is none.

    The vectors are the pipeline's, and the factor has no width if there are none. Given a file in [initialize], it
    keeps that table inside the model instead, and then works the same in any pipeline.

    forget: the share of the words that training treats as having no vector.
    """
    require_share(forget=forget)
    name = attribute_name(attribute)
    attrs: dict[str, Any] = {"columns": [name, "LOWER"] if name == "ORTH" else [name], "scale": scale, "load": load}
    attrs |= {"forget": forget, "keys": None, "table": None, "shape": None}
    return Model("vectors", forward, init=init, dims={"nO": None}, attrs=attrs)


def save_table(path: Path, words: list[str], vectors: Floats2d) -> None:
    """Write the vectors as a file that `load` reads. It holds the words' hashes, not the words.

    Vectors of int8 stay so, and any others become float16.
    """
    rows = {word: row for row, word in enumerate(words)}
    # The model looks up STRASSE by its caseless form, which must lead to the row of "straße".
    rows = {caseless(word): row for word, row in reversed(rows.items()) if word == word.lower()} | rows
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **_table(hashes(rows), vectors[list(rows.values())]))


def load(attrs: dict[str, Any], path: Path) -> None:
    attrs.update(read_table(path))


def read_table(path: Path) -> dict[str, Any]:
    """Read the sorted "keys" and their "table" from a file of `save_table`, or from a pipeline's folder."""
    try:
        if path.is_dir():
            vectors = load_model(path).vocab.vectors
            keys, rows = np.array(list(vectors.key2row.items()), dtype=np.uint64).T
            return _table(keys, vectors.data[rows])
        with np.load(path) as arrays:
            return {"keys": arrays["keys"], "table": arrays["table"]}
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"Cannot read vectors from {path}. Give a folder made by `spacy init vectors`, or a file of save_table."
        ) from error


def forward(model: Model, tokens: Tokens, is_train: bool) -> tuple[Floats2d, Backprop]:
    xp = model.ops.xp
    table, rows = _pipeline_rows(model, tokens) if model.attrs["keys"] is None else _own_rows(model, tokens)
    if is_train and model.attrs["forget"]:
        rows = np.where(forgotten(tokens[model.attrs["columns"][-1]], model.attrs["forget"]), -1, rows)
    Y = xp.asarray(table.take(rows, axis=0), dtype="float32")
    return at_length(xp, Y, xp.asarray(rows >= 0) * np.float32(model.attrs["scale"])), lambda dY: None


def at_length(xp: Any, rows: Floats2d, lengths: Any) -> Floats2d:
    """Scale the rows in place to one length, or to one each."""
    rows *= (lengths / (xp.sqrt((rows[:, None] @ rows[:, :, None])[:, 0, 0]) + 1e-8))[:, None]
    return rows


def init(model: Model, X: Tokens | None = None, Y: object = None) -> None:
    if model.attrs["table"] is not None:
        shape = model.attrs["table"].shape
    else:
        shape = (0, 0) if X is None else X.vocab.vectors.shape
    model.attrs["shape"] = list(shape)
    model.set_dim("nO", shape[1] if shape[0] else 0, force=True)


def _table(keys: Keys1d, vectors: Floats2d) -> dict[str, Any]:
    order = keys.argsort()
    return {"keys": keys[order], "table": vectors[order].astype(np.int8 if vectors.dtype == np.int8 else np.float16)}


def _own_rows(model: Model, tokens: Tokens) -> tuple[Floats2d, Ints1d]:
    first, last = (find_rows(model.attrs["keys"], tokens[model.attrs["columns"][end]]) for end in (0, -1))
    return model.attrs["table"], np.where(first >= 0, first, last)


def _pipeline_rows(model: Model, tokens: Tokens) -> tuple[Floats2d, Ints1d]:
    vectors, name = tokens.vocab.vectors, model.attrs["columns"][0]
    if list(vectors.shape) != list(model.attrs["shape"]):
        raise ConfigError(
            f"The component was trained with vectors of shape {tuple(model.attrs['shape'])}, but this pipeline's have "
            f"shape {vectors.shape}. Use it in a pipeline with the same vectors, or train it again."
        )
    if vectors.mode == Mode.floret:
        words, inverse = tokens.distinct_strings(name)
        return vectors.get_batch(words), inverse
    find, strings = vectors.key2row.get, tokens.vocab.strings

    def in_another_case(word: str) -> int:
        return find(get_string_id(word.title()), find(get_string_id(word.lower()), -1))

    rows = [row if (row := find(key)) is not None else in_another_case(strings[key]) for key in tokens[name].tolist()]
    return vectors.data, np.array(rows)
