"""What a command checks before it writes a file."""

from collections.abc import Iterable
from pathlib import Path

from spacy_factors.errors import InputError


def check_output_file(output: Path, inputs: Iterable[Path]) -> None:
    if output.is_dir():
        raise InputError(f"The output {output} is a folder. Name a file.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"The output {output} is also an input. Choose another file.")
