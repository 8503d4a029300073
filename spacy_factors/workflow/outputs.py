"""Writing a command's output without harm to what is there."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy_factors.errors import InputError


def check_output_file(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and not output.is_file():
        raise InputError(f"The output {output} is a folder or a device. Name a file.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"The output {output} is also an input. Choose another file.")


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """An empty draft, which takes the place of `folder` once the block has ended without an error."""
    draft, old = (folder.with_name(f".{folder.name}.{kind}") for kind in ("partial", "old"))
    for leftover in (draft, old):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        if folder.exists():
            folder.rename(old)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)
