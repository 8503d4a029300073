"""One pipeline in a process of its own, for speed.py. It reads lists of texts, and prints their tokens and CPU seconds.

python benchmarks/timed_pipeline.py MODEL pipe|call [--best]

It also runs on release 0.2.0. `--best` is for spaCy's ner: NumPy's products, a good batch size, and our tokenizer.
"""

import json
import sys
import time
from pathlib import Path

import spacy
from thinc.api import NumpyOps, set_current_ops

PEERS_BATCH = 64


def main(model: str, mode: str, best: str | None = None) -> None:
    if best:
        set_current_ops(NumpyOps(use_blis=False))
    nlp = spacy.load(model)
    if best:
        from spacy_factors.pipeline.tokenizer import quicken

        quicken(nlp, clean_text=True).batch_size = PEERS_BATCH
    Path("/proc/self/clear_refs").write_text("5")
    loaded = memory("VmRSS:")
    for line in sys.stdin:
        texts, started = json.loads(line), time.process_time()
        tokens = sum(map(len, nlp.pipe(texts) if mode == "pipe" else map(nlp, texts)))
        print(tokens, time.process_time() - started, memory("VmHWM:") - loaded, flush=True)


def memory(key: str) -> int:
    """In bytes. It needs Linux."""
    return 1024 * int(Path("/proc/self/status").read_text().split(key)[1].split()[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
