"""`learn`: every step in one call."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from spacy_factors.errors import InputError
from spacy_factors.vocabulary.terms import Term
from spacy_factors.workflow.annotate import annotate
from spacy_factors.workflow.collect import collect
from spacy_factors.workflow.edits import listed_terms
from spacy_factors.workflow.evaluate import evaluate
from spacy_factors.workflow.expand import expand
from spacy_factors.workflow.package import package, wheel_path
from spacy_factors.workflow.read import read
from spacy_factors.workflow.run import Location, Run, open_run, read_json
from spacy_factors.workflow.seeds_file import Settings, read_settings
from spacy_factors.workflow.train import train
from spacy_factors.workflow.vectors import vectors

STEPS: dict[str, Callable[[Run], None]] = {
    step.__name__: step for step in (collect, vectors, read, expand, annotate, train, evaluate, package)
}


@dataclass(frozen=True)
class Learnt:
    """accuracy: "p", "r" and "f" on the gold file, or None without one. examples: held-out passages, tagged."""

    model: Path
    wheel: Path
    report: Path
    terms: list[Term]
    recognizer: str
    accuracy: dict[str, Any] | None
    examples: list[dict[str, Any]]


def learn(
    seeds: Location, texts: Location | Iterable[Location] = (), output: Location = "output", **options: Any
) -> Learnt:
    """Learn a seeds file's labels from the texts, and leave a model, a term list, a report and a wheel in `output`.

    Steps whose inputs have not changed are skipped. See `load_settings` for the options.
    """
    packages = options.pop("packages", None)
    with open_run(load_settings(seeds, texts=texts, **options), Path(output), packages and Path(packages)) as run:
        for step in STEPS.values():
            step(run)
        return outcome(run)


def load_settings(
    seeds: Location,
    *,
    texts: Location | Iterable[Location] = (),
    gold: Location | None = None,
    labelled: Location | None = None,
    vectors: Location | Iterable[Location] = (),
    encoder: Location | None = None,
    tagger: Location | None = None,
    random_seed: int | None = None,
) -> Settings:
    """The seeds file's settings. Each option that is given replaces the key of the same name."""
    if random_seed is not None and not 0 <= random_seed < 2**31:
        raise InputError(f"The random seed is {random_seed}. Give a whole number from 0 to {2**31 - 1}.")
    given: dict[str, Any] = {
        "texts": [Path(path) for path in _listed(texts)],
        "gold": gold and Path(gold),
        "labelled": labelled and Path(labelled),
        "vectors": [str(name) for name in _listed(vectors)],
        "encoder": encoder and str(encoder),
        "tagger": tagger and str(tagger),
        "random_seed": random_seed,
    }
    return replace(
        read_settings(Path(seeds)), **{key: value for key, value in given.items() if value not in (None, [])}
    )


def outcome(run: Run) -> Learnt:
    run.work("package")
    scores = read_json(run.scores)
    accuracy = scores["recognizers"][scores["shipped"]]["gold"]
    return Learnt(
        run.model, wheel_path(run), run.report, listed_terms(run), scores["shipped"], accuracy, scores["examples"]
    )


def _listed(value: Location | Iterable[Location]) -> list[Location]:
    return [value] if isinstance(value, str | PathLike) else list(value)
