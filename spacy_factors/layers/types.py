"""Types that the layers share."""

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from thinc.api import Model

from spacy_factors.decoding.arrays import Floats1d, Floats2d, Ints1d
from spacy_factors.decoding.tokens import Tokens

Backprop = Callable[[Any], Any]
# Maps tokens to (tokens, nO). Its "columns" attribute lists all that it reads, and it reads each row on its own.
Factor = Model[Tokens, Floats2d]


def no_backprop(gradient: object) -> NoReturn:
    """The callback of a layer that ran in prediction, and so kept nothing to compute a gradient from."""
    raise RuntimeError("This layer ran with is_train=False. Call begin_update to get its gradient.")


class Sequences(NamedTuple):
    """rows: (tokens, width), the texts end to end. lengths: (texts,), always on the CPU."""

    rows: Floats2d
    lengths: Ints1d

    @property
    def row_of(self) -> Ints1d | None:
        return None


class SharedRows(NamedTuple):
    """Sequences whose equal tokens share a row. row_of: (tokens,) each one's row, on the CPU.

    Prediction may give these to a layer that has the attribute "takes_shared_rows".
    """

    rows: Floats2d
    lengths: Ints1d
    row_of: Ints1d


class Screening(NamedTuple):
    """Which tokens may lie in an entity. kept: their indices, on the CPU. log_odds: (tokens,), None if all are kept."""

    kept: Ints1d
    log_odds: Floats1d | None


class TagScores(NamedTuple):
    """A tagger's output, or its gradient. White-space tokens count only in `tokens`.

    emissions:   one (kept, tags) array for each repeat of the encoder in training, and the last alone otherwise.
    transitions: (tags, tags) from a CRF head, None from a softmax head.
    words:       (words,) the rows of `tokens` that the model read. `screening` counts among these.
    lengths:     (sequences,) the words of each text or passage that it read on its own.
    """

    emissions: list[Floats2d]
    transitions: Floats2d | None
    screening: Screening
    tokens: Tokens
    words: Ints1d
    lengths: Ints1d
