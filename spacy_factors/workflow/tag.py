"""Running a pipeline over files."""

import json
import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from spacy_factors.errors import InputError
from spacy_factors.pipeline.entities import register_confidence
from spacy_factors.texts.files import replacing
from spacy_factors.texts.pipelines import load_pipeline
from spacy_factors.texts.records import read_records, text_files

logger = logging.getLogger(__name__)


def tag(model: str, paths: Sequence[Path], output: Path) -> int:
    """Write one JSON line for each text, in order, and return their number. An unusable text gets an "error"."""
    files = text_files(paths)
    if output.resolve() in {file.resolve() for file in files}:
        raise InputError(f"The output {output} is also an input. Choose another file.")
    nlp, count = load_pipeline(model), 0
    register_confidence()
    records = chain.from_iterable(map(read_records, files))
    pairs = (("" if record.fault else record.text, record) for record in records)
    with replacing(output) as draft, draft.open("w", encoding="utf-8") as lines:
        for doc, record in nlp.pipe(pairs, as_tuples=True):
            spans = [
                {"start": e.start_char, "end": e.end_char, "label": e.label_, "confidence": e._.confidence}
                for e in doc.ents
            ]
            row = {"text": record.text, "spans": spans}
            if record.fault:
                logger.warning("Did not tag %s: %s.", record.place, record.fault)
                row["error"] = f"{record.place}: {record.fault}"
            lines.write(json.dumps(row) + "\n")
            count += 1
    return count
