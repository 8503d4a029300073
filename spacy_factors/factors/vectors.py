"""A factor of pretrained word vectors, which training leaves as they are."""

from pathlib import Path

import numpy as np
from spacy.strings import get_string_id
from spacy.vectors import Mode
from thinc.api import Model

from spacy_factors.errors import ConfigError, InputError
from spacy_factors.layers.factored_embed import Factor
from spacy_factors.layers.types import Backprop, Floats
from spacy_factors.tagging.tokens import Tokens


def VectorsFactor(scale: float = 4.0) -> Factor:
    """Each word's vector at length `scale`, or zeros for a word that has none.

    The vectors are the pipeline's, and the factor has no width if there are none. Given a file in [initialize], it
    keeps that table inside the model instead, and then works the same in any pipeline.
    """
    attrs = {"columns": ["ORTH", "LOWER"], "scale": scale, "load": load, "keys": None, "table": None, "shape": None}
    return Model("vectors", forward, init=init, dims={"nO": None}, attrs=attrs)


def save_table(path: Path, words: list[str], vectors: np.ndarray) -> None:
    """Write lower-case words' vectors as the file that `load` reads. It holds the words' hashes, not the words."""
    keys = np.array([get_string_id(word) for word in words], dtype=np.uint64)
    order = np.argsort(keys)
    with path.open("wb") as file:
        np.savez(file, keys=keys[order], table=vectors[order].astype(np.float16))


def load(model: Model, path: Path) -> None:
    try:
        with np.load(path) as arrays:
            model.attrs.update(keys=arrays["keys"], table=arrays["table"])
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"Cannot read the vector table {path}: {error}. Write it with save_table.") from error


def forward(model: Model, tokens: Tokens, is_train: bool) -> tuple[Floats, Backprop]:
    xp = model.ops.xp
    table, rows = _pipeline_rows(model, tokens) if model.attrs["keys"] is None else _own_rows(model, tokens)
    Y = xp.asarray(table[rows], dtype="float32")
    norms = xp.sqrt(xp.einsum("ij,ij->i", Y, Y))
    Y *= (xp.asarray(rows >= 0) * model.attrs["scale"] / (norms + 1e-8)).astype("float32")[:, None]
    return Y, lambda dY: None


def init(model: Model, X: Tokens | None = None, Y: object = None) -> None:
    if model.attrs["table"] is not None:
        shape = model.attrs["table"].shape
    else:
        shape = (0, 0) if X is None else X.vocab.vectors.shape
    model.attrs["shape"] = list(shape)
    model.set_dim("nO", shape[1] if shape[0] else 0, force=True)


def _own_rows(model: Model, tokens: Tokens) -> tuple[Floats, np.ndarray]:
    keys, wanted = model.attrs["keys"], tokens["LOWER"]
    rows = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return model.attrs["table"], np.where(keys[rows] == wanted, rows, -1)


def _pipeline_rows(model: Model, tokens: Tokens) -> tuple[Floats, np.ndarray]:
    vectors = tokens.vocab.vectors
    if list(vectors.shape) != list(model.attrs["shape"]):
        raise ConfigError(
            f"The component was trained with vectors of shape {tuple(model.attrs['shape'])}, but this pipeline's have "
            f"shape {vectors.shape}. Use it in a pipeline with the same vectors, or train it again."
        )
    words, inverse = tokens.distinct_strings("ORTH")
    if vectors.mode == Mode.floret:
        return vectors.get_batch(words), inverse
    find = vectors.key2row.get
    rows = []
    for word in words:
        # A headline's capitals say nothing about meaning, and the title-case vector is the better trained.
        forms = (
            (word.title(), word, word.lower())
            if len(word) > 4 and word.isupper()
            else (word, word.title(), word.lower())
        )
        rows.append(next((row for form in forms if (row := find(get_string_id(form))) is not None), -1))
    return vectors.data, np.array(rows)[inverse]
