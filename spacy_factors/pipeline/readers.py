"""A corpus reader for training on a corpus's own columns."""

from collections.abc import Callable, Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Corpus, Example


def column_corpus(path: str) -> Callable[[Language], Iterator[Example]]:
    """The model sees the corpus's own tokens, tags, lemmas and `doc.spans`, and has to find only its entities."""
    corpus = Corpus(path)

    def read(nlp: Language) -> Iterator[Example]:
        for example in corpus(nlp):
            yield Example(_without_entities(example.reference), example.reference)

    return read


def _without_entities(reference: Doc) -> Doc:
    doc = Doc(reference.vocab, [token.text for token in reference], [bool(token.whitespace_) for token in reference])
    doc.from_array(["TAG", "POS", "LEMMA"], reference.to_array(["TAG", "POS", "LEMMA"]))  # type: ignore[arg-type]
    for key, group in reference.spans.items():
        doc.spans[key] = [Span(doc, span.start, span.end, span.label) for span in group]
    return doc
