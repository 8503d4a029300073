"""An Example's annotation as tags for the tokens that the model sees."""

import warnings
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_factors.decoding.arrays import Bools1d, Ints1d
from spacy_factors.decoding.ragged import ranges
from spacy_factors.decoding.scheme import UNKNOWN, Spans, spans_to_tags, tags_to_spans
from spacy_factors.errors import ConfigError, InputError

IOB_OUTSIDE = 2


def gold_tags(examples: Sequence[Example], labels: Sequence[str], spans_key: str | None = None) -> Ints1d:
    """One tag for each predicted token that is not white space. Unset, blocked and misaligned tokens are unknown."""
    numbers = {label: number for number, label in enumerate(labels)}
    return np.concatenate([_tags(example, numbers, spans_key) for example in examples])


def tags_of_words(tags: Ints1d, docs: Sequence[Doc], words: Ints1d) -> Ints1d:
    """Leave out the tags of markup. `words` are the tokens that the model read, counted through the whole batch."""
    if len(words) == len(tags):
        return tags
    is_space = np.concatenate([doc.to_array("IS_SPACE") for doc in docs])
    kept = np.flatnonzero(is_space == 0).searchsorted(words)
    spans = tags_to_spans(tags.clip(0))
    starts, ends = kept.searchsorted(spans.starts), kept.searchsorted(spans.ends)
    has_words = starts < ends
    found = spans_to_tags(Spans(starts[has_words], ends[has_words], spans.labels[has_words]), len(kept))
    return np.where(tags[kept] == UNKNOWN, UNKNOWN, found)


def spans_of(doc: Doc, spans_key: str | None) -> Sequence[Span]:
    return doc.ents if spans_key is None else doc.spans.get(spans_key, [])


def labelled_tokens(doc: Doc, spans_key: str | None) -> Bools1d:
    """(tokens,) whether the token is known to be outside, unless it lies in a span."""
    return doc.to_array("ENT_IOB") == IOB_OUTSIDE if spans_key is None else np.full(len(doc), spans_key in doc.spans)


def survey_labels(examples: Iterable[Example], spans_key: str | None) -> list[str]:
    """The labels in the data, with a warning if some entities cannot be learnt.

    `spacy debug data` makes this check only for spaCy's own `ner`.
    """
    labels, total, lost = set(), 0, 0
    for example in examples:
        if entities := spans_of(example.reference, spans_key):
            own = sorted({entity.label_ for entity in entities})
            labels.update(own)
            total += len(entities)
            lost += len(entities) - len(tags_to_spans(gold_tags([example], own, spans_key).clip(0)).starts)
    if lost:
        warnings.warn(
            f"{lost} of the {total} entities overlap or are off the tokenizer's token boundaries, so training treats "
            "them as unknown. Mend their offsets, or change the tokenizer.",
            stacklevel=2,
        )
    return sorted(labels)


def _tags(example: Example, numbers: Mapping[str, int], spans_key: str | None) -> Ints1d:
    # `Example.get_aligned_ner` gives the same answer, but takes longer than the network does.
    predicted, reference = _offsets(example)
    predicted = np.unique(predicted)
    entities = spans_of(example.reference, spans_key)
    for entity in entities:
        if entity.label_ not in numbers:
            raise ConfigError(f"The label {entity.label_!r} is new to the component. Call add_label with it first.")
    first, last, label = np.array([(e.start, e.end, numbers[e.label_]) for e in entities], dtype=int).reshape(-1, 3).T
    starts, ends = np.searchsorted(predicted, [reference[first], reference[last]])
    aligned = (predicted[starts] == reference[first]) & (predicted[ends] == reference[last]) & (starts < ends)
    if spans_key is not None:
        # One tag a token cannot hold spans that overlap.
        shared = np.r_[0, np.cumsum(np.bincount(ranges(first, last - first), minlength=len(reference)) > 1)]
        aligned &= shared[first] == shared[last]
    tags = spans_to_tags(Spans(starts[aligned], ends[aligned], label[aligned]), len(predicted) - 1)

    unknown = ~labelled_tokens(example.reference, spans_key)
    unknown[ranges(first, last - first)] = True
    unknown[ranges(first[aligned], (last - first)[aligned])] = False
    unknown_characters = np.r_[0, np.cumsum(np.repeat(unknown, np.diff(reference)))]
    tags[np.diff(unknown_characters[predicted]) > 0] = UNKNOWN
    return tags


def _offsets(example: Example) -> list[Ints1d]:
    """Both Docs' token boundaries, counted in characters that are not white space."""
    docs = (example.predicted, example.reference)
    sizes = [_sizes(doc) for doc in docs]
    if sizes[0].sum() != sizes[1].sum():
        # Some token has a space inside it.
        sizes = [np.array([len("".join(token.text.split())) for token in doc], dtype=int) for doc in docs]
    if sizes[0].sum() != sizes[1].sum():
        raise InputError(f"An Example's two Docs hold different texts: {docs[0].text[:60]!r}, {docs[1].text[:60]!r}.")
    return [np.r_[0, np.cumsum(size)] for size in sizes]


def _sizes(doc: Doc) -> Ints1d:
    length, is_space = doc.to_array(["LENGTH", "IS_SPACE"]).astype(int).T
    return length * (1 - is_space)
