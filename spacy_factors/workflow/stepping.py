"""Running one step by its name, as `spacy project` does. A step is imported only if it may have work to do."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import spacy_factors
from spacy_factors.formats.files import OWNED
from spacy_factors.stores.locations import public_location
from spacy_factors.teacher.settings import RULE_VARIABLE
from spacy_factors.workflow.edits import edited_digest
from spacy_factors.workflow.run import Run
from spacy_factors.workflow.step_cache import StepCache, file_states
from spacy_factors.workflow.steps import STEP_NAMES


def load_step(name: str) -> Callable[[Run], None]:
    return getattr(import_module(f"spacy_factors.workflow.steps.{name}"), name)


def run_step(run: Run, name: str) -> None:
    def step() -> None:
        load_step(name)(run)

    if earlier := STEP_NAMES[: STEP_NAMES.index(name)]:
        StepCache(run.work_root).run_unless_untouched(name, step, earlier=earlier, given=_given(run))
    else:
        # The first step must ask its sources whether they have changed.
        step()


def _given(run: Run) -> list[object]:
    """Everything outside the steps' own results that their inputs can depend on, except the texts."""
    settings = run.settings
    models = [name for name in (*settings.vectors, settings.model_vectors, settings.encoder, settings.tagger) if name]
    named = [Path(path) for path in (settings.gold, settings.labelled, os.getenv(RULE_VARIABLE), *models) if path]
    edited = [
        path for path in run.folder.iterdir() if path.is_file() and path.name not in OWNED and path.name[0] != "."
    ]
    # The package's own files hold the teacher's settings and weights.
    ours = [path for path in Path(spacy_factors.__file__).parent.rglob("*.*") if "__pycache__" not in path.parts]
    return [
        replace(settings, store=settings.store and public_location(settings.store), feeds=[]),
        file_states([*named, *edited, *ours]),
        [_installed_version(name) for name in models],
        edited_digest(run),
        run.settings_file.exists(),
    ]


def _installed_version(name: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(name)
    return None
