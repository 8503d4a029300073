"""`learn` on a task's texts and on ten times as many: its time, its peak memory and the time of each step.

With --again, it then runs in the same folder with another seeds file.

python benchmarks/large_corpus.py DATA/tasks/drugs [--times 1 10] [--again SEEDS] [options for learn]
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path

from from_seeds import measured
from tables import print_row

from spacy_factors.formats.records import read_records


def write_copies(source: Path, times: int, path: Path) -> None:
    """The store keeps equal texts once, so each further copy of a text gets a word of its own."""
    texts, rng = [record.text for record in read_records(source) if not record.fault], random.Random(0)
    with path.open("w") as file:
        for copy in range(times):
            for text in texts:
                word = "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=7)) * bool(copy)
                file.write(json.dumps({"text": f"{text} {word}".strip()}) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("task", type=Path, help="a folder with seeds.yml and texts.jsonl.gz")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--again", type=Path, nargs="+", default=[], metavar="SEEDS")
    options, learn_options = parser.parse_known_args()
    for times in options.times:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_copies(options.task / "texts.jsonl.gz", times, texts := folder / "texts.jsonl")
            for seeds in [options.task / "seeds.yml", *options.again]:
                (folder / "log.txt").unlink(missing_ok=True)
                arguments = [seeds, "--texts", texts, "--output", folder / "out", *learn_options]
                seconds, peak = measured(["learn", *arguments], folder)
                steps = re.findall(r"Finished (\w+) in (\d+ s)", (folder / "log.txt").read_text())
                cells = [f"{seconds:.0f} s", f"{peak / 1e9:.1f} GB", *map(" ".join, steps)]
                print_row(f"{times} times, {seeds.name}", cells)


if __name__ == "__main__":
    main()
