"""A factor for any token attribute that spaCy has: the word, its shape, its affixes, its lemma, its part of speech."""

from spacy.attrs import IDS
from thinc.api import Model

from spacy_factors.errors import ConfigError
from spacy_factors.layers.factored_embed import Factor
from spacy_factors.layers.hash_table import HashTable
from spacy_factors.layers.types import Backprop, Floats
from spacy_factors.tagging.tokens import Tokens


def AttributeFactor(attribute: str, width: int = 24, rows: int = 1000, forget: float = 0.0) -> Factor:
    """One table, keyed by an attribute such as LOWER, SHAPE, PREFIX, SUFFIX, LEMMA, POS or TAG."""
    name = attribute.upper()
    if not IDS.get(name):
        raise ConfigError(f"{attribute!r} is not a token attribute. Use one such as LOWER, SHAPE, LEMMA, POS or TAG.")
    table = HashTable(width=width, rows=rows, forget=forget)
    return Model("attribute", forward, init=init, layers=[table], dims={"nO": width}, attrs={"columns": [name]})


def forward(model: Model, tokens: Tokens, is_train: bool) -> tuple[Floats, Backprop]:
    return model.layers[0](tokens[model.attrs["columns"][0]], is_train)


def init(model: Model, X: object = None, Y: object = None) -> None:
    model.layers[0].initialize()
