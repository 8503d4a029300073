"""spaCy's own tokenizer, set to reach the same tokens with less work and to find the words inside markup."""

import re
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
from spacy.tokens import Doc

from spacy_factors.pipeline.lexical import quicken_attributes
from spacy_factors.pipeline.markup_tokens import MarkupTokenizer, tokenize_around_markup

# The tokenizer tries all its rules on each word that it has not cached, and it caches nothing more in a text once it
# has met a special case, such as a line break or "don't". A word that `token_match` accepts skips the rules.
PLAIN_WORD = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+|[0-9]+)\Z")
CACHED_WORDS = 50_000
QUICK_TOKENIZER = {"@callbacks": "spacy-factors.QuickTokenizer.v1", "clean_text": True}
RULES = ("prefix_search", "suffix_search", "infix_finditer")
# Punctuation at which spaCy leaves two words joined: "(Python)and", "Oslo;Bergen", "C++/Java", "Peru,1990".
MARK = r"""[()\[\]{};|!?"“”«»]"""
JOINING_PUNCTUATION = (
    rf"{MARK}(?=\W{{0,3}}\w)|(?<={MARK})[,.:/-](?=\W{{0,3}}\w)|(?<=\w)[,.:/](?={MARK}\W{{0,3}}\w)"
    r"|(?<=\w[+#])[/,](?=\w)|(?<=\+\+)[/,](?=\w)|(?<=[^\W\d]{2})[,/](?=\d|\.\w)|(?<=\d),(?=[^\W\d])"
    r"|(?<=[^\W\d]{2})\+(?=[^\W\d]{2})"
)


class QuickTokenizer(Tokenizer):
    """A tokenizer whose shortcut for plain words ends when a rule is replaced, since the new rule may split them."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args, max_cache_size=CACHED_WORDS)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in RULES and self.__dict__.get("watches_rules") and self._has_shortcut():
            self.token_match = None

    def from_bytes(self, bytes_data: bytes, **options: Any) -> QuickTokenizer:
        self.watches_rules = False
        super().from_bytes(bytes_data, **options)
        self.watches_rules = True
        return self

    def __reduce__(self) -> tuple:
        return *super().__reduce__()[:2], self.__dict__

    def _has_shortcut(self) -> bool:
        return getattr(self.token_match, "__self__", None) == PLAIN_WORD


class CleaningTokenizer(QuickTokenizer):
    """A quick tokenizer that splits a text with markup as it would split the cleaned text."""

    def __call__(self, text: str) -> Doc:
        return tokenize_around_markup(super().__call__, text)


def make_quick_tokenizer(clean_text: bool = False) -> Callable[[Language], Language]:
    return partial(quicken, clean_text=clean_text)


def quicken(nlp: Language, *, clean_text: bool = False) -> Language:
    """Let plain words skip the tokenizer's rules, unless one of the rules could split such a word.

    clean_text: also make tokens of the words inside markup, and split words that only punctuation joins.
    """
    quicken_attributes(nlp.vocab)
    old: Tokenizer = nlp.tokenizer
    if type(old) not in (Tokenizer, QuickTokenizer):
        if clean_text and not isinstance(old, CleaningTokenizer | MarkupTokenizer):
            nlp.tokenizer = MarkupTokenizer(old)
    else:
        token_match, suffixes = old.token_match, old.suffix_search
        if token_match is None and not _splits_plain_words(old):
            token_match, suffixes = PLAIN_WORD.match, suffixes and _not_within_words(suffixes)
        infixes = _with_joining_punctuation(old.infix_finditer) if clean_text else old.infix_finditer
        rules = (old.rules, old.prefix_search, suffixes, infixes, token_match, old.url_match)
        new = (CleaningTokenizer if clean_text else QuickTokenizer)(nlp.vocab, *rules, old.faster_heuristics)
        new.watches_rules = True
        nlp.tokenizer = new
    if clean_text:
        # Loading makes the tokenizer from the config.
        nlp.config["nlp"]["after_creation"] = nlp.config["nlp"].get("after_creation") or dict(QUICK_TOKENIZER)
    return nlp


def widen_cache(nlp: Language) -> None:
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = max(nlp.tokenizer.max_cache_size, CACHED_WORDS)


def _not_within_words(suffixes: Any) -> Any:
    """The suffix rules are slow to try at each letter, and none starts between two lower-case ones."""
    return re.compile(f"(?<![a-z](?=[a-z]))(?:{suffixes.__self__.pattern})", suffixes.__self__.flags).search


def _with_joining_punctuation(infixes: Any) -> Any:
    if not isinstance(pattern := getattr(infixes, "__self__", None), re.Pattern):
        return infixes
    return re.compile(f"{pattern.pattern}|{JOINING_PUNCTUATION}", pattern.flags).finditer


def _splits_plain_words(tokenizer: Tokenizer) -> bool:
    """Try the rules on each run of letters or digits that they spell out, alone and within a longer word."""
    rules = [rule for name in RULES if (rule := getattr(tokenizer, name))]
    if not all(isinstance(getattr(rule, "__self__", None), re.Pattern) for rule in rules):
        return True
    patterns = [rule.__self__ for rule in rules]
    runs = set(re.findall("[A-Za-z]+|[0-9]+", " ".join(pattern.pattern for pattern in patterns)))
    sides = ["", "a", "A", "1"]
    words = filter(PLAIN_WORD.match, map("".join, product(sides, runs, sides)))
    return any(pattern.search(word) for word in words for pattern in patterns)
