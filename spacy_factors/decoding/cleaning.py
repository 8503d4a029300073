"""Remove markup and invisible characters from a text, and keep each remaining character's offsets in the original."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from spacy_factors.decoding.arrays import Bools1d, Ints1d
from spacy_factors.decoding.spelling import INVISIBLE

SUSPECT = re.compile(r"[<&\[*_`~†‡®" + INVISIBLE.pattern.removeprefix("["))
PLAIN_ASCII = bytes(code for code in range(128) if not SUSPECT.match(chr(code)))
HTML_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|figcaption|figure|footer|form|h[1-6r]|head"
    "|header|html|li|main|nav|ol|option|p|pre|section|summary|table|tbody|t[dhr]|tfoot|thead|title|ul"
)
INLINE_TAG = re.compile("[abiqsu]|abbr|big|cite|code|del|em|font|img|ins|kbd|mark|small|span|strong|su[bp]|tt|wbr")
# Every repeat has a bound or stops at the next opening mark, so that the time stays linear in the text's length.
HTML_TAG = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<[!?](?:doctype|xml)[^<>]*>"
    r"|<(?P<hidden>script|style)\b[^<>]*>(?:(?!<(?P=hidden)).)*?</(?P=hidden)>"
    r"|<sup\b[^<>]*>(?:<[^<>]*>|[\[\]\d, ]){1,20}?</sup>"
    r"|<(?P<slash>/?)(?P<name>[a-z][\w:-]{0,30})(?P<attributes>\s[^<>=]*=[^<>]*)?\s?/?>",
    re.IGNORECASE | re.DOTALL,
)
FOOTNOTE_SIGN = re.compile("[⁰¹²³⁴-⁹†‡®™℠]")
FOOTNOTE = re.compile(
    # Looking at the first character spares trying each alternative at every place.
    rf"(?=[\[{FOOTNOTE_SIGN.pattern.removeprefix('[')})(?:"
    r"\[(?:\^\w{1,20}|\d{1,3}(?:[,–-] ?\d{1,3})*|(?:note|nb) \d{1,3}|[a-z ]{1,20} needed|edit)\]"
    r"(?:\(#[^()\s]*\))?(?!\()"
    r"|(?<=\S)\[[a-z]\](?![\w(])"
    # A power follows a digit or a unit, as in 10³ and km².
    r"|(?:(?<=[^\W\d]{3})|(?<=[^\W\d][.,;:)]))(?<![⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]+(?:[,˒][⁰¹²³⁴-⁹]+)*"
    r"|[†‡®™℠])"
)
# Each of these keeps its only named group, and loses the rest of its match.
WRAPPERS = [
    re.compile(r"\[\[(?:[^\[\]|\n]*\|)?(?P<kept>[^\[\]|\n]+)\]\]"),
    re.compile(r"(?:!\[|\[)(?P<kept>[^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\)){1,2000}(?: \"[^\"\n]{0,200}\")?\)"),
    re.compile(r"\[(b|i|u|url)(?:=[^\[\]]*)?\](?P<kept>[^\[\]]*)\[/\1\]", re.IGNORECASE),
    re.compile(r"(\*(?<![\w*]\*)\*{0,2})(?P<kept>[^\s*](?:[^*\n]*[^\s*])?)\1(?![\w*])"),
    re.compile(r"(?=[_`~])(?<![\w`~/])(_{1,3}|`|~~)(?P<kept>[^\s_`~](?:[^_`~\n]*[^\s_`~])?)\1(?![\w`~/])"),
]
# One invisible character, with the terminal's colour code that it may start.
UNPRINTED = re.compile(INVISIBLE.pattern + r"(?:(?<=\x1b)\[[0-9;]{0,40}[mK])?")
NON_ASCII_RUN = re.compile(r"[A-Za-z]?[^\x00-\x7f]+")
HYPHENS = str.maketrans("\u2010\u2011", "--")

# The start and end of a stretch of text, and what takes its place.
Edit = tuple[int, int, str]


class Cleaned(NamedTuple):
    """A cleaned text.

    starts, ends: (characters,) the stretch of the original that each character stands for.
    is_new:       (characters,) whether it has replaced something.
    """

    text: str
    starts: Ints1d
    ends: Ints1d
    is_new: Bools1d


def clean(text: str) -> Cleaned | None:
    """The text as a reader sees it, or None if it is clean already."""
    if not may_need_cleaning(text):
        return None
    cleaned = None
    for find_edits in STEPS:
        if edits := list(find_edits(text)):
            cleaned = _apply(cleaned or _unchanged(text), edits)
            text = cleaned.text
    return cleaned


def clean_text(text: str) -> str:
    """The text as a reader sees it, for a caller that needs no offsets."""
    return text if (cleaned := clean(text)) is None else cleaned.text


def may_need_cleaning(text: str) -> bool:
    """A quick test that is true of every text that `clean` changes, and of at least one of that text's tokens."""
    if text.isascii():
        # This is several times as fast as a search, and it runs on every text.
        return bool(text.encode().translate(None, PLAIN_ASCII))
    return bool(SUSPECT.search(text)) or not _is_normal(text)


def _unchanged(text: str) -> Cleaned:
    return Cleaned(text, np.arange(len(text)), np.arange(1, len(text) + 1), np.zeros(len(text), dtype=bool))


def _apply(cleaned: Cleaned, edits: Iterable[Edit]) -> Cleaned:
    pieces, starts, ends, is_new, done = [], [], [], [], 0
    for start, end, replacement in [*edits, (len(cleaned.text), len(cleaned.text), "")]:
        pieces += [cleaned.text[done:start], replacement]
        starts += [cleaned.starts[done:start], *[cleaned.starts[start : start + 1]] * len(replacement)]
        ends += [cleaned.ends[done:start], *[cleaned.ends[end - 1 : end]] * len(replacement)]
        is_new += [cleaned.is_new[done:start], np.ones(len(replacement), dtype=bool)]
        done = end
    return Cleaned("".join(pieces), np.concatenate(starts), np.concatenate(ends), np.concatenate(is_new))


def _html_entities(text: str) -> Iterator[Edit]:
    for match in HTML_ENTITY.finditer(text) if "&" in text else ():
        # `unescape` would also read the start of an unknown name, as in "&notes;".
        if not (character := html.unescape(f"&{match[1]};")).endswith(";") or character == ";":
            yield *match.span(), character
        elif match[0].startswith("&amp;"):
            yield match.start(), match.start(1), "&"


def _invisible_characters(text: str) -> Iterator[Edit]:
    return ((*match.span(), "") for match in UNPRINTED.finditer(text))


def _html_tags(text: str) -> Iterator[Edit]:
    matches = list(HTML_TAG.finditer(text)) if "<" in text else []
    closed = {match["name"].lower() for match in matches if match["slash"]}
    for match in matches:
        name = (match["name"] or "").lower()
        if BLOCK_TAG.fullmatch(name) or name == "br":
            yield *match.span(), "\n" if name == "br" else "\n\n"
        elif not name:
            yield _removal(text, match)
        # Anything else in angle brackets may be text, as in List<String>.
        elif INLINE_TAG.fullmatch(name) or name in closed or match["attributes"]:
            yield *match.span(), ""


def _footnotes(text: str) -> Iterator[Edit]:
    if "[" in text or (not text.isascii() and FOOTNOTE_SIGN.search(text)):
        yield from (_removal(text, match) for match in FOOTNOTE.finditer(text))


def _removal(text: str, match: re.Match[str]) -> Edit:
    """Remove a match without joining the words on its two sides."""
    return *match.span(), " " if text[match.end() : match.end() + 1].isalnum() else ""


def _unwrapping(pattern: re.Pattern[str], marks: list[str]) -> Callable[[str], Iterator[Edit]]:
    def find_edits(text: str) -> Iterator[Edit]:
        for match in pattern.finditer(text) if any(map(text.__contains__, marks)) else ():
            yield match.start(), match.start("kept"), ""
            yield match.end("kept"), match.end(), ""

    return find_edits


def _compatibility_forms(text: str) -> Iterator[Edit]:
    if text.isascii() or _is_normal(text):
        return
    for run in NON_ASCII_RUN.finditer(text):
        if _is_normal(run[0]):
            continue
        start = run.start()
        for end in range(start + 1, run.end() + 1):
            # A letter is normalised together with the marks or the Hangul jamo that follow it.
            letter, following = text[start:end], text[end : min(end + 1, run.end())]
            normal = _normalize(letter)
            if following and len(letter) < 8 and _normalize(letter + following) != normal + _normalize(following):
                continue
            # The normal form of a spacing accent, which people type for an apostrophe, starts with a space.
            if normal != letter and (normal.isspace() or " " not in normal):
                yield start, end, normal
            start = end


def _normalize(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(HYPHENS)


def _is_normal(text: str) -> bool:
    return unicodedata.is_normalized("NFKC", text) and "\u2010" not in text


STEPS = [
    _html_entities,
    _invisible_characters,
    _html_tags,
    _footnotes,
    *map(_unwrapping, WRAPPERS, [["[["], ["]("], ["[/"], ["*"], ["_", "`", "~~"]], strict=True),
    _compatibility_forms,
]
