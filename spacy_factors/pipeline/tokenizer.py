"""spaCy's own tokenizer, set to reach the same tokens with less work."""

import re
from collections.abc import Callable
from itertools import product

from spacy.language import Language
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]

# The tokenizer tries all its rules on each word that it has not cached, and it caches nothing more in a text once it
# has met a special case, such as a line break or "don't". A word that `token_match` accepts skips the rules.
PLAIN_WORD = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+|[0-9]+)\Z")
CACHED_WORDS = 50_000
QUICK_TOKENIZER = {"@callbacks": "spacy-factors.QuickTokenizer.v1"}


def make_quick_tokenizer() -> Callable[[Language], Language]:
    return quicken


def quicken(nlp: Language) -> Language:
    """Let plain words skip the rules, unless one of them could split such a word."""
    tokenizer: Tokenizer = nlp.tokenizer
    widen_cache(nlp)
    if type(tokenizer) is Tokenizer and tokenizer.token_match is None and not _splits_plain_words(tokenizer):
        tokenizer.token_match = PLAIN_WORD.match
    return nlp


def widen_cache(nlp: Language) -> None:
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = max(nlp.tokenizer.max_cache_size, CACHED_WORDS)


def _splits_plain_words(tokenizer: Tokenizer) -> bool:
    """Try the rules on each run of letters or digits that they spell out, alone and within a longer word."""
    rules = [rule for rule in (tokenizer.prefix_search, tokenizer.suffix_search, tokenizer.infix_finditer) if rule]
    if not all(isinstance(getattr(rule, "__self__", None), re.Pattern) for rule in rules):
        return True
    patterns = [rule.__self__ for rule in rules]
    runs = set(re.findall("[A-Za-z]+|[0-9]+", " ".join(pattern.pattern for pattern in patterns)))
    sides = ["", "a", "A", "1"]
    words = filter(PLAIN_WORD.match, map("".join, product(sides, runs, sides)))
    return any(pattern.search(word) for word in words for pattern in patterns)
