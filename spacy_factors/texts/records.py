"""The texts in plain-text and JSONL files, one a line."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spacy_factors.errors import InputError
from spacy_factors.texts.files import format_of, read_lines

PLAIN = {".txt", ".text", ".md", ".cor"}
JSON_LINES = {".jsonl", ".ndjson"}
MOST_CHARACTERS = 1_000_000
# spaCy's tokenizer takes quadratic time on a run of symbols.
SYMBOL_RUN = re.compile(r"(?<![^\w\s])(?<!_)(?:[^\w\s]|_){500}")
SURROGATE = re.compile("[\ud800-\udfff]")


class Record(NamedTuple):
    """One text and its place. With a `fault`, the text must not be tokenised."""

    text: str
    place: str
    fault: str | None = None


def text_files(paths: Iterable[Path]) -> list[Path]:
    """The given files, and the text files at any depth in the given folders."""
    files = []
    known = ", ".join(sorted(PLAIN | JSON_LINES))
    for path in paths:
        if path.is_dir():
            visible = (f for f in path.rglob("*") if not any(part[0] == "." for part in f.relative_to(path).parts))
            found = sorted(file for file in visible if format_of(file) in PLAIN | JSON_LINES and file.is_file())
            if not found:
                raise InputError(f"The folder {path} has no text files. Their names end in {known}, or that and .gz.")
            files += found
        elif not path.exists():
            raise InputError(f"The texts {path} do not exist. Check the path.")
        elif format_of(path) not in PLAIN | JSON_LINES | {""}:
            raise InputError(f"Cannot read texts from {path}. Save them one a line, in a file ending in {known}.")
        else:
            files.append(path)
    return files


def read_records(path: Path) -> Iterator[Record]:
    """One record for each line that is not blank."""
    is_json = format_of(path) in JSON_LINES
    for number, line in enumerate(read_lines(path), start=1):
        if line.strip():
            place = f"{path}, line {number}"
            try:
                text = parse_object(line)["text"] if is_json else line.rstrip("\n")
            except ValueError as error:
                yield Record("", place, str(error))
            else:
                yield Record(text, place, fault_in(text))


def parse_object(line: str) -> dict[str, Any]:
    """A JSON object with a "text" string, its keys in lower case."""
    try:
        value = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError("it is not one whole JSON value") from error
    if not isinstance(value, dict):
        raise ValueError('it is not a JSON object such as {"text": "..."}')
    fields = {key.strip().lower(): item for key, item in value.items()}
    if not isinstance(fields.get("text"), str):
        raise ValueError(f'it has no "text" string (its fields are {", ".join(list(value)[:8])})')
    return fields


def fault_in(text: str) -> str | None:
    """Why spaCy cannot be given this text, if it cannot."""
    if len(text) > MOST_CHARACTERS:
        return f"it has more than {MOST_CHARACTERS:,} characters"
    if SURROGATE.search(text):
        return "it has half of a surrogate pair"
    if SYMBOL_RUN.search(text):
        return "it has a run of 500 symbols or more"
    return None
