"""Train both configs and spaCy's ner on labelled data, choose each run's checkpoint on dev, and score it on test.

python benchmarks/with_labels.py [--conll FOLDER] [--wnut FOLDER] [--models ...] [--tables ...] [--work FOLDER]
"""

import argparse
from pathlib import Path
from statistics import mean
from typing import Any

import spacy
from tables import print_row
from training import PEER, Dataset, Trained, load_config, trained

from spacy_factors.cli import main as command
from spacy_factors.evaluation.scores import predict_spans, score
from spacy_factors.evaluation.scoring import evaluate
from spacy_factors.formats.gold import read_gold

OURS = ["idcnn", "bilstm"]
# The pretrained vectors that a run has, as the config's paths.
TABLES = {"vectors": ["vectors"], "both": ["vectors", "pieces"], "small": ["small_vectors", "pieces"], "none": []}
# The manual's advice: a step for each 25 words of a corpus that is far smaller than CoNLL-2003.
WNUT_STEPS = {"training.max_steps": 2500, "training.eval_frequency": 500}
COLUMNS = ["dev F1", "test F1", "lower case", "capitals", "corpus's tokens", "calibration", "MB", "CPU seconds"]
DIGITS = [2, 2, 2, 2, 2, 3, 0, 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conll", type=Path, help="the folder with eng.train, eng.testa and eng.testb")
    parser.add_argument("--wnut", type=Path, help="the folder of WNUT-17's three files")
    parser.add_argument("--models", nargs="+", default=[*OURS, PEER])
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=["vectors"])
    parser.add_argument("--random-seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--vectors", default="en_core_web_lg")
    parser.add_argument("--work", type=Path, default=Path("output/supervised"), help="finished runs are reused")
    options = parser.parse_args()

    print_row("run", COLUMNS)
    for name, folder, steps in [("conll2003", options.conll, {}), ("wnut17", options.wnut, WNUT_STEPS)]:
        for model in options.models if folder else []:
            for tables in options.tables:
                # The peer takes only a pipeline's vectors, and trains until it stops improving.
                if model != PEER or set(TABLES[tables]) <= {"vectors"}:
                    overrides = paths(TABLES[tables], options) | ({} if model == PEER else steps)
                    row(
                        f"{model} {tables}", model, overrides, Dataset(name, folder, options.work), options.random_seeds
                    )


def paths(names: list[str], options: argparse.Namespace) -> dict[str, Any]:
    """The config's overrides for these tables, which are made if they are missing."""
    found = {"vectors": options.vectors}
    for name, arguments in {"pieces": ["pieces"], "small_vectors": ["shrink", options.vectors]}.items():
        found[name] = str(path := options.work / f"{name}.npz")
        if name in names and not path.exists():
            options.work.mkdir(parents=True, exist_ok=True)
            command([*arguments, str(path)])
    return {f"paths.{name}": found[name] for name in names}


def row(name: str, model: str, overrides: dict[str, Any], data: Dataset, seeds: list[int]) -> None:
    """The mean over the random seeds."""
    runs = [figures(trained(name, load_config(model, None, overrides), data, seed=seed), data) for seed in seeds]
    means = map(mean, zip(*runs, strict=True))
    print_row(f"{data.name} {name}", [f"{m:.{digits}f}" for m, digits in zip(means, DIGITS, strict=True)])


def figures(run: Trained, data: Dataset) -> list[float]:
    """The values of `COLUMNS`. But for the corpus's tokens, the pipeline gets raw text and splits it itself."""
    nlp, path = spacy.load(run.model), data.docbin("test")
    test, lower = (evaluate(nlp, path, tokens="pipeline", lower=case) for case in (False, True))
    gold = read_gold(path)
    # A letter whose capital is two letters would shift the offsets.
    texts = ("".join(letter.upper()[0] for letter in text.text) for text in gold)
    scores = [max(f1 for _, f1 in run.curve), test.report.total.f1, lower.report.total.f1]
    scores += [score(gold, predict_spans(nlp, texts)).f1, evaluate(nlp, path, tokens="corpus").report.total.f1]
    size = sum(file.stat().st_size for file in run.model.rglob("*") if file.is_file())
    return [*(100 * f1 for f1 in scores), test.calibration_error or float("nan"), size / 1e6, run.cpu_seconds]


if __name__ == "__main__":
    main()
