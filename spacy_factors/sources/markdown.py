"""Reddit's Markdown as the plain words that its author wrote."""

import html
import re

DELETED = {"[deleted]", "[removed]"}
REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"^[ \t]*>(?!!).*$", ""),  # a quoted reply, which is another text's words
        (r"\[([^\[\]\n]*)\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)?\)", r"\1"),
        (r"https?://\S+", ""),
        (r"(?<![\w/])/?[uU]/[\w\\-]+", "u/user"),
        (r"^[ \t]*#+[ \t]+|\*{2,3}|~~|>!|!<|`|\u200b", ""),
        (r"(?<![\w*\\])\*([^\s*][^*\n]*)\*", r"\1"),
        (r"\\([^\w\s]|_)", r"\1"),
    ]
]


def plain_text(markdown: str) -> str:
    """Without marks, links, quotations and user names. A deleted body gives an empty string."""
    if markdown.strip() in DELETED:
        return ""
    text = html.unescape(markdown)
    for pattern, replacement in REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()
