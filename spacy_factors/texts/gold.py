"""Texts with entities that people labelled: a DocBin, or Prodigy-style JSONL."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_factors.errors import InputError
from spacy_factors.texts.files import format_of, read_lines
from spacy_factors.texts.records import fault_in, parse_object

# First character, the character after the last, and the label.
CharSpan = tuple[int, int, str]


class GoldText(NamedTuple):
    text: str
    spans: list[CharSpan]
    place: str


def read_gold(path: Path) -> list[GoldText]:
    """Any fault is an error here: skipping a text would change the score."""
    texts = list(_read_docbin(path) if format_of(path) == ".spacy" else _read_jsonl(path))
    if not any(text.spans for text in texts):
        raise InputError(f'{path} has no entities. Each line needs "text", and "spans" with start, end and label.')
    return texts


def _read_docbin(path: Path) -> Iterator[GoldText]:
    try:
        docs = DocBin().from_disk(path).get_docs(Vocab())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as a DocBin: {error}") from error
    for number, doc in enumerate(docs, start=1):
        place = f"{path}, Doc {number}"
        if any(token.ent_iob == 0 and token.text.strip() for token in doc):
            raise InputError(f"{place} has unlabelled tokens, so it cannot give a true score. Label or remove it.")
        yield GoldText(doc.text, [(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents], place)


def _read_jsonl(path: Path) -> Iterator[GoldText]:
    for number, line in enumerate(read_lines(path), start=1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            fields = parse_object(line)
            if str(fields.get("answer", "accept")).strip().lower() in ("reject", "ignore"):
                continue
            if fault := fault_in(fields["text"]):
                raise ValueError(fault)
            spans = fields.get("spans") or []
            if not isinstance(spans, list):
                raise ValueError('its "spans" is not a list')
            yield GoldText(fields["text"], sorted({_span(span, fields["text"]) for span in spans}), place)
        except ValueError as error:
            raise InputError(f"Cannot use {place}: {error}. Mend or remove that line.") from error


def _span(span: Any, text: str) -> CharSpan:
    try:
        fields = {key.strip().lower(): value for key, value in span.items()}
        start, end, label = int(fields["start"]), int(fields["end"]), fields["label"].strip()
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"the span {span} needs a start, an end and a label") from error
    if not label or not 0 <= start < end <= len(text):
        raise ValueError(f"the span {span} has no label, or does not lie in the text's {len(text)} characters")
    return start, end, label


def to_doc(nlp: Language, text: GoldText) -> tuple[Doc, list[str]]:
    """The text as a Doc, and a message for each span that it cannot hold. Such a span's tokens are left unknown."""
    doc = nlp.make_doc(text.text)
    entities, faults = [], []
    unknown: set[int] = set()
    for start, end, label in text.spans:
        words = text.text[start:end]
        span = doc.char_span(end - len(words.lstrip()), start + len(words.rstrip()), label)
        overlaps = any(a < end and start < b and (a, b, other) != (start, end, label) for a, b, other in text.spans)
        if span is not None and len(span) and not overlaps:
            entities.append(span)
            continue
        fault = "overlaps another" if overlaps else "does not lie on token boundaries"
        faults.append(
            f"{text.place}: the {label} span {words!r} at {start}-{end} {fault}, so its tokens are unlabelled."
        )
        unknown.update(token.i for token in doc.char_span(start, end, alignment_mode="expand") or [])
    unknown -= {token.i for entity in entities for token in entity}
    doc.set_ents(entities, missing=[doc[i : i + 1] for i in unknown])
    return doc, faults
