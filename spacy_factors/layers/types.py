"""Types that the layers share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

# A NumPy or CuPy array of floats. Docstrings give the shapes.
Floats = Any
Backprop = Callable[[Any], Any]


class Sequences(NamedTuple):
    """rows: (tokens, width), the texts end to end. lengths: (texts,), always on the CPU."""

    rows: Floats
    lengths: np.ndarray


class TagScores(NamedTuple):
    """A tagger's output, or its gradient.

    emissions:   one (tokens, tags) array for each repeat of the encoder in training, and the last alone otherwise.
    transitions: (tags, tags) from a CRF head, None from a softmax head.
    """

    emissions: list[Floats]
    transitions: Floats | None
