"""Small tables of pretrained vectors, which a model from `spacy train` carries in place of a pipeline's large one."""

from pathlib import Path

import numpy as np

from spacy_factors.corpus.pretrained import load_space
from spacy_factors.corpus.spaces import unit
from spacy_factors.errors import require_positive
from spacy_factors.factors.vectors import save_table
from spacy_factors.factors.word_pieces import plain
from spacy_factors.formats.files import replacing
from spacy_factors.formats.outputs import check_output_file
from spacy_factors.teacher.checkpoint import word_pieces
from spacy_factors.teacher.linear import principal_axes
from spacy_factors.teacher.models import encoder_folder
from spacy_factors.training.piece_table import is_special

WORDS, WIDTH = 120_000, 144


def save_pieces(output: Path, *, encoder: str, language: str, width: int) -> tuple[int, int]:
    """Write the input embeddings of an encoder's word pieces for `WordPieceFactor`, and return the table's shape."""
    require_positive(width=width)
    check_output_file(output, [])
    vocabulary, embeddings = word_pieces(encoder_folder(encoder, language))
    # Of pieces that differ only in case or accents, the first is the commonest.
    ordered = sorted(vocabulary, key=vocabulary.__getitem__, reverse=True)
    rows = {plain(piece): vocabulary[piece] for piece in ordered if not is_special(piece)}
    return _save(output, list(rows), embeddings[list(rows.values())], width)


def save_vectors(output: Path, *, source: str, words: int = WORDS, width: int = WIDTH) -> tuple[int, int]:
    """Write the first vectors of a pipeline or a file for `VectorsFactor`, and return the table's shape.

    Vectors are listed with the commonest words first.
    """
    require_positive(words=words, width=width)
    check_output_file(output, [Path(source)])
    space = load_space(source)
    # A pipeline may give rare words the row of a common one, which comes first.
    firsts = {row: word for word, row in reversed(space.key_to_index.items()) if row < words}
    return _save(output, list(firsts.values()), space.vectors[list(firsts)], width)


def _save(output: Path, words: list[str], vectors: np.ndarray, width: int) -> tuple[int, int]:
    """Keep the leading principal axes, at a byte a number."""
    rows = unit(vectors)
    rows -= rows.mean(axis=0)
    rows = rows @ principal_axes(rows)[1][:, :width]
    with replacing(output) as draft:
        save_table(draft, words, np.rint(rows * (127 / (np.abs(rows).max() + 1e-9))).astype(np.int8))
    return rows.shape
