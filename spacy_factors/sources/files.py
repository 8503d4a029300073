"""A user's own file as a source."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_factors.errors import InputError
from spacy_factors.sources.base import Context
from spacy_factors.texts.files import digest
from spacy_factors.texts.records import read_records

logger = logging.getLogger(__name__)
FAULTS_SHOWN = 10


@dataclass(frozen=True)
class FileSource:
    """Gives every text, whatever the terms: those without a term teach the vectors, and hold the unknown names."""

    path: Path

    @property
    def name(self) -> str:
        return f"file:{self.path.resolve()}"

    def requests(self, terms: Sequence[str]) -> list[str]:
        return [digest(self.path)]

    def fetch(self, request: str) -> Iterator[Context]:
        usable = faults = 0
        for record in read_records(self.path):
            if record.fault is None:
                usable += 1
                yield Context(record.text, record.place.rpartition(", ")[2])
                continue
            faults += 1
            if faults <= FAULTS_SHOWN:
                logger.warning("Skipped %s: %s.", record.place, record.fault)
        if faults > FAULTS_SHOWN:
            logger.warning("Skipped %d more lines of %s.", faults - FAULTS_SHOWN, self.path)
        if faults > usable:
            raise InputError(
                f"{faults} of the {faults + usable} lines of {self.path} cannot be used. "
                'A JSONL file has one object a line, such as {"text": "..."}.'
            )
