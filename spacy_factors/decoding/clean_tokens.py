"""How a Doc's tokens read once its text is cleaned."""

from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakSet

import numpy as np
from spacy.strings import StringStore
from spacy.tokens import Doc

from spacy_factors.decoding.arrays import Bools1d, Keys1d
from spacy_factors.decoding.cleaning import Cleaned, clean, may_need_cleaning
from spacy_factors.decoding.spelling import caseless

# The hashes of words that need neither cleaning nor a special lower case. A hash means the same in every vocabulary.
# This is a cache: a hash may overwrite another in its slot, and that word is then tested again.
SLOTS = 2**17
_ordinary_words = np.zeros(SLOTS, dtype=np.uint64)
# What `clean` gave for the Docs that our tokenizer made, since putting a Doc's text together again is slow.
cleaned_texts: WeakKeyDictionary[Doc, Cleaned] = WeakKeyDictionary()
# The Docs that it made from texts that need neither cleaning nor a special lower case.
plain_docs: WeakSet[Doc] = WeakSet()


class Reading(NamedTuple):
    """How the model reads a Doc.

    is_word: (tokens,) false for markup and white space.
    spaces:  (tokens,) whether white space follows the word.
    respelt: what it reads in place of a token, by its index. The line breaks between two words are read from one token.
    """

    is_word: Bools1d
    spaces: Bools1d
    respelt: dict[int, str]


def reading_of(doc: Doc) -> Reading | None:
    """The Doc's tokens without markup, or None if its text is clean."""
    if (cleaned := cleaned_texts.pop(doc, None) or clean(doc.text)) is None:
        return None
    starts, sizes = doc.to_array(["IDX", "LENGTH"]).astype(np.int64).T
    text = cleaned.text
    (visible,) = (~np.strings.isspace(np.array([text]).view("U1")[: len(text)])).nonzero()
    firsts, lasts = visible.searchsorted(cleaned.starts.searchsorted([starts, starts + sizes]))
    (numbers,) = (is_word := firsts < lasts).nonzero()
    firsts, ends = visible[firsts[numbers]], visible[lasts[numbers] - 1] + 1
    spaces = np.zeros(len(doc), dtype=bool)
    spaces[numbers[:-1]] = ends[:-1] < firsts[1:]
    (new,) = cleaned.is_new.nonzero()
    is_changed = (ends - firsts != sizes[numbers]) | (new.searchsorted(firsts) < new.searchsorted(ends))
    respelt = {numbers.item(word): text[firsts[word] : ends[word]] for word in is_changed.nonzero()[0].tolist()}
    for word in (numbers[1:] - numbers[:-1] > 1).nonzero()[0].tolist():
        if breaks := text.count("\n", ends[word], firsts[word + 1]):
            respelt[numbers.item(word) + 1] = "\n" * min(breaks, 2)
    return Reading(is_word, spaces, respelt)


def unusual_rows(keys: Keys1d, strings: StringStore) -> dict[str, list[int]]:
    """The words that may need cleaning or whose caseless form is not their lower case, with their places in `keys`."""
    (unknown,) = (_ordinary_words.take(keys.view(np.int64) & (SLOTS - 1)) != keys).nonzero()
    places = defaultdict(list)
    for place, key in zip(unknown.tolist(), keys[unknown].tolist(), strict=True):
        places[key].append(place)
    unusual = {}
    for key, own in places.items():
        word = strings[key]
        if not (word.isascii() and word.isalnum()) and (may_need_cleaning(word) or caseless(word) != word.lower()):
            unusual[word] = own
        else:
            _ordinary_words[key % SLOTS] = key
    return unusual
