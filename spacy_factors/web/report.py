"""`report.html`: one self-contained page about a run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from spacy_factors.vocabulary.terms import Term


def render_report(*, terms: Sequence[Term], **facts: Any) -> str:
    environment = Environment(loader=PackageLoader("spacy_factors", "web"), autoescape=True, undefined=StrictUndefined)
    return environment.get_template("report.html").render(terms=terms, pieces=pieces, **facts)


def pieces(example: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any] | None]]:
    """A tagged text in order: each stretch of it, with its span if it is an entity."""
    text, done = example["text"], 0
    for span in example["spans"]:
        yield text[done : span["start"]], None
        yield text[span["start"] : span["end"]], span
        done = span["end"]
    yield text[done:], None
