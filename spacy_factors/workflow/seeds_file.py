"""The seeds file: the labels, and all else that a run needs to know."""

import difflib
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml

from spacy_factors.errors import InputError
from spacy_factors.texts.files import read_lines, replacing
from spacy_factors.texts.spelling import fold

FORMAT_VERSION = 1
MOST_TERM_CHARACTERS = 200


@dataclass(frozen=True)
class Label:
    seeds: list[str]
    counter_examples: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Reddit:
    subreddits: list[str]
    posts_per_term: int = 25
    rounds: int = 2
    terms_per_round: int = 10


@dataclass(frozen=True)
class Settings:
    """One field for each key of the file. The manual's reference page explains them."""

    name: str
    language: str
    labels: dict[str, Label]
    texts: list[Path] = field(default_factory=list)
    gold: Path | None = None
    labelled: Path | None = None
    vectors: list[str] = field(default_factory=list)
    tagger: str | None = None
    encoder: str = "auto"
    reddit: Reddit | None = None
    random_seed: int = 0
    packages: Path | None = None

    @property
    def seeds(self) -> dict[str, list[str]]:
        return {name: label.seeds for name, label in self.labels.items()}


class _Loader(yaml.BaseLoader):
    """Reads every value as typed, so `no` and `007` stay words, and refuses a repeated key, which would lose seeds."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        keys = [str(key.value).lower() for key, _ in node.value]
        for number, (key, _) in enumerate(node.value):
            if keys[number] in keys[:number]:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_settings(path: Path) -> Settings:
    """Paths in the file start from the file's own folder."""
    text = "".join(read_lines(path))
    try:
        return _settings(yaml.load(text, _Loader), path.parent)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = "Use only plain spaces, and put quotes around a term that has a colon or starts with a symbol."
        raise InputError(f"Cannot read {path}{line}: {error.problem}. {remedy}") from error
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"In {path}: {error}") from error


def write_settings(path: Path, settings: Settings) -> None:
    """Write a seeds file that gives the same settings from any folder."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items() if item not in (None, [])}
        if isinstance(value, list):
            return [plain(item) for item in value]
        return str(value.absolute()) if isinstance(value, Path) else value

    def located(name: str | None) -> Path | str | None:
        return Path(name) if name and Path(name).exists() else name

    document = asdict(settings) | {
        "labels": {
            name: {"seeds": label.seeds, "not": label.counter_examples} for name, label in settings.labels.items()
        },
        "vectors": [located(name) for name in settings.vectors],
        "tagger": located(settings.tagger),
        "encoder": located(settings.encoder),
    }
    with replacing(path) as draft:
        draft.write_text(yaml.safe_dump(plain(document), allow_unicode=True, sort_keys=False), encoding="utf-8")


def _settings(document: Any, folder: Path) -> Settings:
    fields = _fields(document, ["format", *Settings.__dataclass_fields__], "the file")
    if _number(fields, "format", FORMAT_VERSION) > FORMAT_VERSION:
        raise InputError(f"the format is {fields['format']}. Upgrade spacy-factors to read it.")
    labels = _labels(fields.get("labels"))
    name = _word(fields, "name") or re.sub(r"[^a-z0-9]+", "_", "_".join(list(labels)[:3]).lower()).strip("_")
    if "name" in fields and not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        raise InputError(f"the name {name!r} cannot name a package. Use lower-case letters, digits and underscores.")
    language = (_word(fields, "language") or "en").lower()
    # spaCy puts the language in front, unless it is there already.
    name = name.removeprefix(f"{language}_")
    gold, labelled, tagger, packages = (_word(fields, key) for key in ("gold", "labelled", "tagger", "packages"))

    def path_or_name(value: str) -> str:
        path = folder / Path(value).expanduser()
        return str(path) if path.exists() else value

    return Settings(
        name=name if name[:1].isalpha() else f"entities_{name}".strip("_"),
        language=language,
        labels=labels,
        texts=[folder / Path(item).expanduser() for item in _words(fields.get("texts"), "texts")],
        gold=folder / Path(gold).expanduser() if gold else None,
        labelled=folder / Path(labelled).expanduser() if labelled else None,
        vectors=[path_or_name(item) for item in _words(fields.get("vectors"), "vectors")],
        tagger=path_or_name(tagger) if tagger else None,
        encoder=path_or_name(_word(fields, "encoder") or "auto"),
        reddit=_reddit(fields["reddit"]) if "reddit" in fields else None,
        random_seed=_number(fields, "random_seed", 0, least=0),
        packages=folder / Path(packages).expanduser() if packages else None,
    )


def _labels(entries: Any) -> dict[str, Label]:
    if not entries or not isinstance(entries, dict):
        raise InputError("there are no labels. Add, for example:\nlabels:\n  DRUG:\n    seeds: [heroin, cocaine]")
    labels = {}
    owners: dict[str, str] = {}
    for name, entry in entries.items():
        fields = _fields(entry if isinstance(entry, dict) else {"seeds": entry}, ["seeds", "not"], f"the label {name}")
        seeds, others = (_terms(fields.get(key), f"{name}'s {key}") for key in ("seeds", "not"))
        if not seeds or not name.strip():
            raise InputError(f"the label {name!r} needs a name and seeds. Give two or three examples.")
        for key, seed in seeds.items():
            if key in others or owners.setdefault(key, name) != name:
                raise InputError(f"{seed!r} is a seed of {name}, and also listed elsewhere. Keep it in one place.")
        labels[name.strip()] = Label(list(seeds.values()), list(others.values()))
    return labels


def _reddit(entry: Any) -> Reddit:
    numbers = ["posts_per_term", "rounds", "terms_per_round"]
    fields = _fields(entry if isinstance(entry, dict) else {"subreddits": entry}, ["subreddits", *numbers], "reddit")
    names = [re.sub(r"^/?r/|/$", "", name) for name in _terms(fields.get("subreddits"), "subreddits").values()]
    if not names or not all(re.fullmatch(r"\w+", name, re.ASCII) for name in names):
        raise InputError(f"the subreddits are {names}. Give one or more names, such as [Cooking, r/Baking].")
    return Reddit(names, *(_number(fields, key, getattr(Reddit, key)) for key in numbers))


def _fields(entry: Any, known: Collection[str], owner: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise InputError(f"{owner} must be made of lines such as `labels:`, with the keys {', '.join(known)}.")
    fields = {key.strip().lower(): value for key, value in entry.items()}
    for key in fields:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            remedy = f"Did you mean {close[0]}?" if close else f"Use {', '.join(known)}."
            raise InputError(f"{owner} has the unknown key {key!r}. {remedy}")
    return {key: value for key, value in fields.items() if value not in ("", "null", "~")}


def _words(value: Any, owner: str) -> list[str]:
    items = value if isinstance(value, list) else [value or ""]
    for item in items:
        if not isinstance(item, str):
            raise InputError(f"{owner} has {item}, which is not text. Put quotes around it.")
    return [item.strip() for item in items if item.strip()]


def _terms(value: Any, owner: str) -> dict[str, str]:
    """The terms as typed, by their folded spelling."""
    terms: dict[str, str] = {}
    for term in _words(re.split("[,;]", value) if isinstance(value, str) else value, owner):
        if len(term) > MOST_TERM_CHARACTERS:
            raise InputError(f"{owner} has {term[:40]!r}..., over {MOST_TERM_CHARACTERS} characters. Give a name.")
        terms.setdefault(fold(term), " ".join(term.split()))
    return terms


def _word(fields: dict[str, Any], key: str) -> str:
    words = _words(fields.get(key), key)
    if len(words) > 1:
        raise InputError(f"{key} has {len(words)} values. Give one.")
    return "".join(words)


def _number(fields: dict[str, Any], key: str, default: int, *, least: int = 1) -> int:
    value = _word(fields, key) or str(default)
    if not value.isdecimal() or not least <= int(value) < 2**31:
        raise InputError(f"{key} is {value!r}. Give a whole number of at least {least}.")
    return int(value)
