"""Keeping a person's edits to `terms.csv`, which is also a file that runs overwrite."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from spacy_factors.texts.files import digest, replacing
from spacy_factors.vocabulary.answers import Answer, edits_in, read_answers, save_answers
from spacy_factors.vocabulary.terms import Term, read_terms, write_terms
from spacy_factors.workflow.run import Run

logger = logging.getLogger(__name__)


def current_answers(run: Run) -> dict[str, Answer]:
    _keep_edits(run)
    return read_answers(run.answers, run.settings.labels)


def listed_terms(run: Run) -> list[Term]:
    return read_terms(_as_written(run))


def publish_terms(run: Run, terms: Sequence[Term]) -> None:
    _keep_edits(run)
    # The two files are never of different runs, or a crash between them would pass for a person's edits.
    run.terms.unlink(missing_ok=True)
    _edits_kept(run).unlink(missing_ok=True)
    write_terms(_as_written(run), terms)
    with replacing(run.terms) as draft:
        shutil.copyfile(_as_written(run), draft)


def _keep_edits(run: Run) -> None:
    if not run.terms.exists() or not _as_written(run).exists():
        return
    now, kept = digest(run.terms), _edits_kept(run)
    if now == digest(_as_written(run)) or (kept.exists() and kept.read_text() == now):
        return
    if edits := edits_in(run.terms, listed_terms(run), run.settings.labels):
        save_answers(run.answers, edits)
        logger.info("Kept your %d edits to %s in %s", len(edits), run.terms.name, run.answers)
    kept.write_text(now)


def _as_written(run: Run) -> Path:
    """Beside `terms.csv` and not under `work`, which a user may delete."""
    return run.folder / ".terms-as-written.csv"


def _edits_kept(run: Run) -> Path:
    return run.folder / ".terms-edits-kept"
