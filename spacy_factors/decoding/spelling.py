"""When two spellings are one term. Reading a seeds file needs this module, so it imports nothing slow."""

import re
import unicodedata

# Control and format characters, such as the soft hyphen and the zero-width space, and variation selectors.
INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
)
# In capitals Greek drops its accents, and Turkish writes i as İ and ı as I.
CASELESS = str.maketrans("ıάέήίόύώϊϋΐΰ", "iαεηιουωιυιυ")
HAS_CASELESS = re.compile(f"[{''.join(map(chr, CASELESS))}]")
APOSTROPHES = str.maketrans("’‘ʼ`´", "'''''")
SPACE_BESIDE_SYMBOL = re.compile(r"(?<!\w) | (?!\w)")
# A letter or digit of a script that puts spaces between its words.
SPACED_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af]"


def caseless(word: str) -> str:
    """One spelling for a word in every letter case, in any language: Straße and STRASSE, Diyarbakır and DİYARBAKIR."""
    if word.isascii():
        return word.lower()
    lower = word.lower().replace("i\u0307", "i")
    # Searching a whole text is many times as fast as translating it.
    return (lower.translate(CASELESS) if HAS_CASELESS.search(lower) else lower).casefold()


def fold(term: str) -> str:
    """The spelling under which two terms count as one: "J. Crew" and "j.crew", "Levi's" and "LEVI’S"."""
    folded = caseless(unicodedata.normalize("NFKC", INVISIBLE.sub("", term.translate(APOSTROPHES))))
    return SPACE_BESIDE_SYMBOL.sub("", " ".join(folded.split()))
