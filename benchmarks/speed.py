"""Text to Doc in CPU time on one thread, beside spaCy's ner.

python benchmarks/speed.py TEXTS.jsonl PEER MODEL [MODEL ...] [--old CHECKOUT MODEL ...] [--rows ROW ...]

For each row, each pipeline is loaded in a new process, with cold caches and the garbage collector on. The processes
take turns on parts of the texts, so that a busy machine slows all alike. A figure is all tokens over all seconds.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tables import print_row

from spacy_factors.formats.records import read_records
from spacy_factors.workers import THREAD_VARIABLES

WORKER = Path(__file__).with_name("timed_pipeline.py").resolve()
ROWS = {"pipe": "nlp.pipe", "short": "one short text a call", "long": "one long text"}
MOST_TEXTS, TURNS, LONG_TEXT = 10_000, 10, 900_000


class Pipeline(NamedTuple):
    """checkout: the version of this package that runs the model. options: for timed_pipeline.py."""

    name: str
    model: Path
    checkout: Path = WORKER.parents[1]
    options: tuple[str, ...] = ()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="about 10,000 comments")
    parser.add_argument("peer", type=Path, help="a pipeline with spaCy's ner")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--old", type=Path, nargs="+", default=[], help="another version's checkout, then its models")
    parser.add_argument("--as-installed", action="store_true", help="also time the peer with spaCy's defaults")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    pipelines = [Pipeline("ner at its best", options.peer, options=("--best",))]
    pipelines += [Pipeline("ner as installed", options.peer)] * options.as_installed
    pipelines += [Pipeline(model.parent.name, model) for model in options.models]
    pipelines += [Pipeline(f"old {model.parent.name}", model, options.old[0]) for model in options.old[1:]]
    texts = [record.text for record in read_records(options.texts) if not record.fault][:MOST_TEXTS]
    short = [text for text in texts if 5 <= len(text.split()) <= 20]
    inputs = {"pipe": texts, "short": short, "long": ["\n".join(texts)[:LONG_TEXT]]}

    print_row("tokens a second", [pipeline.name for pipeline in pipelines])
    for row in options.rows:
        tokens, seconds, added = take_turns(pipelines, "pipe" if row == "pipe" else "call", inputs[row])
        rates = tokens.sum(axis=0) / seconds.sum(axis=0)
        print_row(ROWS[row], [f"{rate:,.0f} ({rate / rates[0]:.2f}x)" for rate in rates])
        if row == "long":
            print_row("the MB that it adds", [f"{size / 1e6:,.0f}" for size in added[-1]])


def take_turns(pipelines: list[Pipeline], mode: str, texts: list[str]) -> np.ndarray:
    """(3, turns, pipelines) the tokens, the seconds, and the bytes added since loading."""
    turns = []
    with ExitStack() as stack:
        workers = [stack.enter_context(start(pipeline, mode)) for pipeline in pipelines]
        # An empty turn waits until all have loaded.
        for part in [(), *batched(texts, -(-len(texts) // TURNS), strict=False)]:
            turns.append([])
            for worker in workers:
                print(json.dumps(part), file=worker.stdin, flush=True)
                turns[-1].append(list(map(float, worker.stdout.readline().split())))
    return np.array(turns[1:]).transpose(2, 0, 1)


def start(pipeline: Pipeline, mode: str) -> subprocess.Popen:
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, "1") | {"PYTHONPATH": str(pipeline.checkout.resolve())}
    command = [sys.executable, WORKER, pipeline.model, mode, *pipeline.options]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


if __name__ == "__main__":
    main()
