"""From a batch's tag scores to entities on its Docs."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc, Span

from spacy_factors.layers.types import TagScores
from spacy_factors.pipeline.gold import IOB_BEGIN, IOB_INSIDE
from spacy_factors.tagging.decoding import decode
from spacy_factors.tagging.ragged import starts_of
from spacy_factors.tagging.tokens import Tokens

# One Doc's entities: first token, the token after the last, the label's number and the confidence.
Entities = list[tuple[int, int, int, float]]


def register_confidence() -> None:
    if not Span.has_extension("confidence"):
        Span.set_extension("confidence", default=None)


def find_entities(docs: Sequence[Doc], scores: TagScores, *, overwrite: bool) -> list[Entities]:
    """Decode around the entities and blocked tokens that the Docs already have. No entity crosses a blank line."""
    tokens = Tokens.read(docs, ["IS_SPACE", "ORTH", "ENT_IOB"])
    words, lengths = tokens.without_spaces()
    taken = _is_taken(tokens["ENT_IOB"]) & (not overwrite)
    spaces = np.flatnonzero(tokens["IS_SPACE"])
    breaks = np.zeros(len(words) + 1, dtype=bool)
    breaks[starts_of(lengths)] = True
    if len(spaces):
        strings, inverse = tokens.select(spaces).distinct_strings("ORTH")
        blank_line = np.array([string.count("\n") > 1 for string in strings])[inverse]
        breaks[np.searchsorted(words, spaces[blank_line | taken[spaces]])] = True

    emissions = scores.emissions[-1]
    transitions = np.zeros((emissions.shape[1],) * 2) if scores.transitions is None else scores.transitions
    spans, confidences = decode(emissions, transitions, breaks=breaks[:-1], blocked=taken[words])

    starts, ends = words[spans.starts], words[spans.ends - 1] + 1
    owners = np.searchsorted(np.cumsum(tokens.lengths), starts, side="right")
    offsets = starts_of(tokens.lengths)[owners]
    found: list[Entities] = [[] for _ in docs]
    columns = (owners, starts - offsets, ends - offsets, spans.labels, confidences)
    for owner, start, end, label, confidence in zip(*(column.tolist() for column in columns), strict=True):
        found[owner].append((start, end, label, confidence))
    return found


def write_entities(docs: Sequence[Doc], found: Sequence[Entities], labels: Sequence[str], *, overwrite: bool) -> None:
    # An unpickled component, as in a worker process, never ran its constructor.
    register_confidence()
    for doc, entities in zip(docs, found, strict=True):
        spans = [Span(doc, start, end, labels[label]) for start, end, label, _ in entities]
        for span, (*_, confidence) in zip(spans, entities, strict=True):
            span._.confidence = confidence
        if not len(doc) or not doc.has_annotation("ENT_IOB"):
            doc.set_ents(spans)
        elif overwrite:
            # `set_ents` would leave the old entities' ids on their tokens.
            doc.from_array(["ENT_ID", "ENT_KB_ID"], np.zeros((len(doc), 2), dtype=np.uint64))  # type: ignore[arg-type]
            doc.set_ents(spans)
        else:
            _add_entities(doc, spans)


def _add_entities(doc: Doc, spans: list[Span]) -> None:
    given = doc.ents
    for entity in given:
        if entity._.confidence is None:
            entity._.confidence = 1.0
    iob, label = doc.to_array(["ENT_IOB", "ENT_TYPE"]).T
    blocked = [doc[i : i + 1] for i in np.flatnonzero(_is_taken(iob) & (label == 0)).tolist()]
    doc.set_ents([*given, *spans], blocked=blocked)


def _is_taken(iob: np.ndarray) -> np.ndarray:
    return (iob == IOB_BEGIN) | (iob == IOB_INSIDE)
