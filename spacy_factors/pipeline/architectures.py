"""The registered architectures, which assemble the layers from a config's plain values."""

from typing import Any

from thinc.api import Model

from spacy_factors.errors import ConfigError
from spacy_factors.factors.attribute import AttributeFactor
from spacy_factors.factors.spacing import SpacingFactor
from spacy_factors.factors.vectors import VectorsFactor
from spacy_factors.layers.convolution import Convolution
from spacy_factors.layers.factored_embed import FactoredEmbed
from spacy_factors.layers.iterated_block import IteratedBlock
from spacy_factors.layers.lstm import BiLSTM
from spacy_factors.layers.screened import Screened
from spacy_factors.layers.text_mean import TextMean
from spacy_factors.layers.windows import Windows

SCREEN = 0.001


def build_factored_embed(
    width: int | None = 96, factors: dict[str, Any] | None = None, combine: str = "concat"
) -> Model:
    """The factored embedding. Without `factors`, it has those that need no upstream pipe.

    The default factors are here and not in the factories' config, because spaCy would merge those into a user's own.
    """
    if factors is None:
        factors = {
            "word": AttributeFactor("LOWER", width=32, rows=8000, forget=0.7),
            "shape": AttributeFactor("SHAPE", width=24, rows=500),
            "prefix": AttributeFactor("PREFIX", width=16, rows=500),
            "suffix": AttributeFactor("SUFFIX", width=24, rows=2000, forget=0.4),
            "spacing": SpacingFactor(),
            "vectors": VectorsFactor(scale=12.0, forget=0.07),
        }
    for name, factor in factors.items():
        if not isinstance(factor, Model) or "columns" not in factor.attrs:
            raise ConfigError(
                f'The factor {name!r} is not one. Give it a line such as @layers = "spacy-factors.AttributeFactor.v1".'
            )
    return FactoredEmbed(factors, combine=combine, width=width)


def build_dilated_cnn(
    dilations: list[int],
    repeats: int = 2,
    screen: float = SCREEN,
    text_mean: bool = True,
    screen_alone: float = 0.0,
) -> Model:
    """One convolution over every token, then the iterated dilated block over those that pass the screen."""
    if not dilations:
        raise ConfigError("The setting dilations is empty. Give one for each convolution, such as [1, 2].")
    return Screened(
        TextMean(Convolution()) if text_mean else Convolution(),
        IteratedBlock(dilations, repeats=repeats),
        threshold=screen,
        alone=screen_alone,
    )


def build_bilstm(
    hidden: int = 100,
    window: int = 64,
    margin: int = 8,
    screen: float = SCREEN,
    text_mean: bool = True,
    screen_alone: float = 0.0,
) -> Model:
    """The BiLSTM. A text longer than `window` is read in pieces, each with `margin` tokens of context on both sides."""
    reader = Windows(BiLSTM(hidden=hidden), size=window, margin=margin)
    return Screened(TextMean(reader) if text_mean else reader, None, threshold=screen, alone=screen_alone)
