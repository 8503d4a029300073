"""The user's own vectors: a word2vec, GloVe or fastText file, or a spaCy pipeline's."""

import gzip
import logging
from itertools import islice
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from spacy_factors.errors import InputError
from spacy_factors.texts.files import format_of, read_lines
from spacy_factors.texts.pipelines import load_pipeline

logger = logging.getLogger(__name__)
FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
PICKLES = {".kv", ".model", ".pkl", ".pickle"}


def load_space(name: str) -> KeyedVectors:
    path = Path(name)
    space = _from_file(path) if path.is_file() else _from_pipeline(name)
    if not space.vectors.size or not np.isfinite(space.vectors).all():
        raise InputError(f"{name} has no usable vectors. Give a file of words and numbers, or a pipeline with vectors.")
    if repeated := space.index_to_key.count(None):
        logger.warning("%s repeats %d words. The first vector of each is used.", name, repeated)
    if empty := int((~space.vectors.any(axis=1)).sum()) - repeated:
        logger.warning("%s has %d vectors of zeros. Those words count as having none.", name, empty)
    return space


def _from_file(path: Path) -> KeyedVectors:
    if format_of(path) in PICKLES:
        raise InputError(f"{path} is a pickle, and loading one can run code. Export it with save_word2vec_format.")
    try:
        if format_of(path) != ".bin":
            header = "".join(islice(read_lines(path), 1)).split()
            has_header = len(header) == 2 and all(field.isdecimal() for field in header)
            return KeyedVectors.load_word2vec_format(str(path), no_header=not has_header, encoding="utf-8-sig")
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            is_fasttext = file.read(4) == FASTTEXT_MAGIC
        return (
            load_facebook_vectors(str(path))
            if is_fasttext
            else KeyedVectors.load_word2vec_format(str(path), binary=True)
        )
    except InputError:
        raise
    # gensim checks a fastText file with assertions, and fails on an empty GloVe file with a TypeError.
    except (ValueError, EOFError, OSError, AssertionError, TypeError) as error:
        raise InputError(
            f"Cannot read the vectors in {path}: {error}. It must be whole: word2vec or GloVe text with spaces "
            "between the numbers, or a word2vec or fastText .bin file."
        ) from error


def _from_pipeline(name: str) -> KeyedVectors:
    vocab = load_pipeline(name).vocab
    space = KeyedVectors(vocab.vectors.shape[1])
    space.vectors = np.asarray(vocab.vectors.data)
    space.key_to_index = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    if space.vectors.size and not space.key_to_index:
        raise InputError(f"{name} has floret vectors, which list no words. Give a pipeline or a file that does.")
    return space
