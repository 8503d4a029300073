"""Every setting, declared once. The seeds file's keys, the options of `learn` and the command's flags come from it."""
# ruff: noqa: RUF009 (`_option` returns a dataclass field)

import re
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from spacy_factors.formats.reading import Reading
from spacy_factors.stores.locations import is_url
from spacy_factors.workflow.settings.labels import Labels
from spacy_factors.workflow.settings.sections import (
    DumpsSection,
    Feeds,
    JudgeSection,
    OwnSources,
    RedditSection,
    WikipediaSection,
)
from spacy_factors.workflow.settings.values import (
    Count,
    FilePath,
    FilePaths,
    PathOrName,
    PathsOrNames,
    WholeNumber,
    Word,
    Words,
    located,
    word,
)

FORMAT_VERSION = 1


class Option(NamedTuple):
    """A setting that `learn` also takes as an option. `metavar` names its value in the help."""

    metavar: str
    help: str
    default: Any
    repeatable: bool


def _option(metavar: str, help: str, default: Any = None, *, secret: bool = False) -> Any:
    metadata = {Option: Option(metavar, help, default, repeatable=default == [])}
    if default == []:
        return field(default_factory=list, metadata=metadata)
    return field(default=default, metadata=metadata, repr=not secret)


def _package_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        raise ValueError(f"is {name!r}, which cannot name a package. Use lower-case letters, digits and underscores.")
    return name


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"is {name!r}, which Python does not know. Give one such as utf-16 or cp1252.") from None
    return name


def _store_location(location: str, info: ValidationInfo) -> str:
    return location if is_url(location) else str(located(location, info))


TextUnit = Annotated[Literal["line", "paragraph", "file"], BeforeValidator(lambda value: word(value).lower())]


@dataclass(frozen=True)
class Settings:
    """One field for each key of the seeds file. docs/reference.md explains them."""

    labels: Labels
    language: Annotated[Word, AfterValidator(str.lower)] = "en"
    name: Annotated[Word, AfterValidator(_package_name)] = ""
    format: Count = FORMAT_VERSION

    texts: FilePaths = _option("PATH", "files of texts, or folders", [])
    text_column: Words = _option("NAME", "a column or JSON field that has the text; repeat it for several", [])
    text_unit: TextUnit | None = _option("UNIT", "whether a line, a paragraph or a file is one text")
    encoding: Annotated[Word, AfterValidator(_known_encoding)] | None = _option(
        "NAME", "the encoding of the text files, such as cp1252"
    )
    wikipedia: WikipediaSection = _option("EMAIL", "search Wikipedia for texts, and give it this contact address")
    reddit: RedditSection | None = None
    dumps: DumpsSection | None = None
    # A URL may hold a password.
    feeds: Feeds = field(default_factory=list, repr=False)
    sources: OwnSources = field(default_factory=dict)
    rounds: Count = 2
    terms_per_round: Count = 10

    gold: FilePath | None = _option("FILE", "labelled texts to score on, kept out of training")
    labelled: FilePath | None = _option("FILE", "labelled texts to learn from")
    vectors: PathsOrNames = _option("NAME", "a vectors file, a spaCy pipeline, fasttext or wordnet", [])
    model_vectors: PathOrName | None = _option("NAME", "a vectors file or a spaCy pipeline for the model to carry")
    encoder: PathOrName = _option("NAME", "auto, none, a model on the Hugging Face hub, or a folder", "auto")
    tagger: PathOrName | None = _option("NAME", "a spaCy pipeline whose parts of speech filter the terms")
    judge: JudgeSection | None = None
    random_seed: WholeNumber = _option("N", "the random seed of training", 0)

    packages: FilePath | None = _option("DIR", "where the wheel goes (default: in the output)")
    store: Annotated[Word, AfterValidator(_store_location)] | None = _option(
        "PLACE", "a SQLite file or a CouchDB URL (default: a file in the output)", secret=True
    )
    reuse: Words = _option("SOURCE", "also learn from a stored source, or from all", [])
    workers: Count = _option("N", "requests to make at once", 8)
    processes: Count = _option("N", "processes that scan dumps", 1)
    scheduler: Word | None = _option("ADDRESS", "a Dask scheduler whose workers scan dumps")

    @property
    def seeds(self) -> dict[str, list[str]]:
        return {name: label.seeds for name, label in self.labels.items()}

    @property
    def reading(self) -> Reading:
        return Reading.of(self.text_column, self.encoding, self.text_unit)


OPTIONS: dict[str, Option] = {item.name: item.metadata[Option] for item in fields(Settings) if item.metadata}
