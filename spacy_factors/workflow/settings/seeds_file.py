"""Reading and writing the seeds file, which holds the labels and all other settings of a run."""

import re
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import yaml

from spacy_factors.errors import InputError
from spacy_factors.formats.files import read_lines, replacing
from spacy_factors.sources.feeds import feed_name
from spacy_factors.stores.locations import portable_location
from spacy_factors.workflow.settings import yaml_text
from spacy_factors.workflow.settings.labels import MOST_TERM_CHARACTERS, Label
from spacy_factors.workflow.settings.messages import validated
from spacy_factors.workflow.settings.schema import FORMAT_VERSION, Settings
from spacy_factors.workflow.settings.values import RESERVED_KEYS, section

__all__ = ["MOST_TERM_CHARACTERS", "Label", "Settings", "read_settings", "write_settings"]

YAML_REMEDY = (
    "Use only plain spaces, and put single quotes around a pattern, "
    "and around a term that has a colon or starts with a symbol."
)


def read_settings(path: Path) -> Settings:
    """Read a seeds file. Paths in it start from its own folder."""
    text = "".join(read_lines(path))
    try:
        document = yaml_text.parse(text)
        _refuse_later_format(document)
        settings = validated(Annotated[Settings, section(Settings)], document, folder=path.parent)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        # The cause is dropped because it quotes the line, which may hold a password.
        raise InputError(f"Cannot read {path}{line}: {error.problem}. {YAML_REMEDY}") from None
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"In {path}: {error}") from error
    return replace(settings, name=_package_name(settings))


def write_settings(path: Path, settings: Settings, *, comment: str = "") -> None:
    """Write a seeds file that learns from the same texts in the same way, from any folder, and holds no secret."""

    def model_name(name: str) -> str:
        return portable_location(name, path.parent) if Path(name).exists() else name

    portable = replace(
        settings,
        vectors=[model_name(name) for name in settings.vectors],
        model_vectors=settings.model_vectors and model_name(settings.model_vectors),
        tagger=settings.tagger and model_name(settings.tagger),
        encoder=model_name(settings.encoder),
        store=settings.store and portable_location(settings.store, path.parent),
        # A feed's address may hold a key, and its entries are in the store.
        feeds=[],
        reuse=[*settings.reuse, *map(feed_name, settings.feeds)],
    )
    with replacing(path) as draft:
        draft.write_text(f"# {comment}\n" + yaml_text.dump(_plain(portable, path.parent)), encoding="utf-8")


def _refuse_later_format(document: Any) -> None:
    """This comes first, because a later format is likely to have unknown keys too."""
    version = str(document.get("format", "")) if isinstance(document, dict) else ""
    if version.isdecimal() and int(version) > FORMAT_VERSION:
        raise InputError(f"the format is {version}. Upgrade spacy-factors to read it.")


def _package_name(settings: Settings) -> str:
    name = settings.name or re.sub(r"[^a-z0-9]+", "_", "_".join(list(settings.labels)[:3]).lower()).strip("_")
    # spaCy puts the language in front, unless it is there already.
    name = name.removeprefix(f"{settings.language}_")
    return name if name[:1].isalpha() else f"entities_{name}".strip("_")


def _plain(value: Any, folder: Path) -> Any:
    if is_dataclass(value):
        value = {RESERVED_KEYS.get(field.name, field.name): getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _plain(item, folder) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_plain(item, folder) for item in value]
    return portable_location(value, folder) if isinstance(value, Path) else value
