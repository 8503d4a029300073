"""A language's tokenizer and stop words."""

import spacy
from spacy.language import Language

from spacy_factors.errors import InputError


def blank_pipeline(language: str) -> Language:
    try:
        return spacy.blank(language)
    except ImportError as error:
        raise InputError(
            f"spaCy cannot tokenise the language {language!r}. Use a code such as en or da. {error}"
        ) from error
