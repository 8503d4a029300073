"""The word-piece vectors that the shipped model carries, so that it knows words that the user's texts lack.

They are the encoder's own embeddings, cut down to the few directions that best predict what the teacher made of a word.
"""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array
from spacy.strings import get_string_id

from spacy_factors.corpus.spaces import unit
from spacy_factors.decoding.ragged import ranges
from spacy_factors.factors.word_pieces import CONTINUES, plain, split_word
from spacy_factors.teacher.linear import principal_axes, ridge
from spacy_factors.teacher.sample import Sample, mean_by
from spacy_factors.teacher.teacher import Annotation

# A teacher that has learnt from labelled texts has more to pass on, and takes the wider table.
WIDTH, WIDE = 64, 192
PENALTY = 2.0
# The spread of a label's column, beside that of the first column that describes the states.
LABEL_SPREAD = 1.5
# A piece is left out if it has a letter that is rarer than this in the texts, and so belongs to another script.
RAREST_LETTER = 2e-6


def piece_table(
    sample: Sample, annotation: Annotation, vocabulary: Mapping[str, int], embeddings: np.ndarray, width: int = WIDTH
) -> tuple[list[str], np.ndarray]:
    """Pieces and their rows. vocabulary: each piece's row among the embeddings."""
    pieces = _usable_pieces(sample, vocabulary)
    rows = unit(embeddings[list(pieces.values())])
    rows -= rows.mean(axis=0)
    words, of_token, counts = np.unique(sample.ids, return_inverse=True, return_counts=True)
    spelt = unit(_spelling([sample.lexicon.words[word] for word in words.tolist()], list(pieces)) @ rows)

    starts, ends, labels = annotation.spans
    inside = np.zeros((len(sample.ids), labels.max(initial=0) + 1), dtype=np.float32)
    inside[ranges(starts, ends - starts), labels.repeat(ends - starts)] = annotation.shares.repeat(ends - starts)
    means, weights = mean_by(of_token, len(words)), np.sqrt(np.log2(1 + counts))
    targets = np.hstack([means @ inside, unit(means @ sample.states)])
    of_labels, of_states = np.hsplit(
        ridge(spelt, targets - targets.mean(axis=0), weights, penalty=PENALTY), [inside.shape[1]]
    )
    variances, axes = principal_axes(spelt @ of_states)
    of_states = of_states @ axes[:, :width] / (variances[:width] * variances[0] + 1e-12) ** 0.25
    of_labels = of_labels * LABEL_SPREAD / ((spelt @ of_labels).std(axis=0) + 1e-9)
    return list(pieces), rows @ np.hstack([of_labels, of_states])


def is_special(piece: str) -> bool:
    """Whether the piece is a mark of the encoder's own, such as [MASK]."""
    return bool(re.fullmatch(r"\[\w+\]", piece))


def _usable_pieces(sample: Sample, vocabulary: Mapping[str, int]) -> dict[str, int]:
    """The pieces in the texts' own scripts, spelt plainly, each with the first embedding that is spelt so."""
    lexicon, letters = sample.lexicon, Counter[str]()
    for word, count in zip(lexicon.words, lexicon.counts.tolist(), strict=True):
        for letter in plain(word):
            letters[letter] += count
    usual = {letter for letter, count in letters.items() if count > RAREST_LETTER * len(lexicon.ids)}
    pieces: dict[str, int] = {}
    for piece, number in sorted(vocabulary.items(), key=lambda item: item[1]):
        own = plain(piece.removeprefix(CONTINUES))
        if own and not is_special(own) and (own.isascii() or len(own) == 1 or usual.issuperset(own)):
            pieces.setdefault(plain(piece), number)
    return pieces


def _spelling(words: list[str], pieces: list[str]) -> csr_array:
    """(words, pieces) how often each word has each piece, as the shipped model will split it."""
    rows = {get_string_id(piece): row for row, piece in enumerate(pieces)}
    pairs = [(number, row) for number, word in enumerate(words) for row in split_word(word, rows) if row >= 0]
    places = np.array(pairs, dtype=int).reshape(-1, 2).T
    return csr_array((np.ones(len(pairs), np.float32), tuple(places)), shape=(len(words), len(pieces)))
