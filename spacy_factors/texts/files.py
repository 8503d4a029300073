"""Opening users' files, and writing ours so that a crash leaves no half of one."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy_factors.errors import InputError


def read_lines(path: Path, *, newline: str | None = None) -> Iterator[str]:
    """The lines of a UTF-8 file, which may be gzipped."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline=newline) as lines:
            for line in lines:
                if "\0" in line:
                    raise InputError(f"{path} is not UTF-8 text: it has zero bytes. Save it as UTF-8.")
                yield line
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Get a whole copy.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def format_of(path: Path) -> str:
    """The suffix that names the format, in lower case: ".jsonl" for "Posts.JSONL.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def digest(path: Path) -> str:
    """A hash of a file's bytes, or of the files in a folder."""
    if path.is_dir():
        parts = [f"{file.relative_to(path)} {digest(file)}" for file in sorted(path.rglob("*")) if file.is_file()]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of the file `path` once the block has ended without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.partial")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
