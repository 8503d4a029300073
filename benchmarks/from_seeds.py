"""Run `learn` on the seed tasks and score the shipped models.

python benchmarks/from_seeds.py DATA/tasks [--random-seeds 0 1 2] [options for learn]
"""

import argparse
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import mean

import psutil
import spacy
import yaml
from baselines import ListMatcher, fastent
from reviewer import Reviewer, answer_as_person
from suite import use_rule
from tables import print_row

from spacy_factors.evaluation.scores import predict_spans, score
from spacy_factors.evaluation.scoring import evaluate
from spacy_factors.formats.gold import read_gold
from spacy_factors.formats.spelling import fold
from spacy_factors.teacher.terms import read_terms
from spacy_factors.workflow.run import saved_settings

TASKS = ["drugs", "fashion", "food", "news", "biomedical", "danish"]
OTHER_SEEDS = {
    "drugs": {"DRUG": ["methadone", "xanax", "weed"]},
    "fashion": {"FASHION_BRAND": ["Gucci", "Bonobos", "Converse"]},
    "food": {"INGRED": ["butter", "tomatoes", "bacon"]},
    "news": {"PER": ["Bob Dole", "Arafat", "Andre Agassi"], "LOC": ["Australia", "Paris", "New York"]},
    "biomedical": {
        "CHEMICAL": ["morphine", "nicotine", "doxorubicin"],
        "DISEASE": ["hypotension", "pain", "hepatitis"],
    },
    "danish": {"LOC": ["Europa", "Århus", "Frankrig"]},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path, help="the folder of the tasks")
    parser.add_argument("--tasks", nargs="+", default=TASKS)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--random-seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--other-seeds", action="store_true", help="swap each label's seeds for three others")
    parser.add_argument("--answers", type=int, default=0, help="how many questions the simulated reviewer answers")
    parser.add_argument("--labelled-texts", type=int, default=0, help="how many training texts to add to the seeds")
    parser.add_argument("--dev-as-gold", action="store_true", help="choose and calibrate the model on the dev file")
    parser.add_argument("--rules", type=Path, help="the cross-validation's rules, as suite.py takes them")
    parser.add_argument("--peer-vectors", help="a second space for the peer to choose from, such as en_core_web_lg")
    parser.add_argument("--work", type=Path, default=Path("output/benchmark"), help="finished steps are reused")
    options, learn_options = parser.parse_known_args()

    rows = []
    for task in options.tasks:
        runs = [run_task(task, seed, options, learn_options) for seed in options.random_seeds]
        # Later random seeds reuse the first one's vectors and reading, so only the first is a whole run.
        rows.append(
            {key: runs[0][key] if key in ("seconds", "GB") else mean(run[key] for run in runs) for key in runs[0]}
        )
        if len(rows) == 1:
            print_row("task", list(rows[0]))
        print_row(task, [f"{value:.1f}" for value in rows[-1].values()])
    print_row("mean", [f"{mean(row[key] for row in rows):.1f}" for key in rows[0]])


def run_task(task: str, random_seed: int, options: argparse.Namespace, learn_options: list[str]) -> dict[str, float]:
    data, output = options.data / task, options.work / task
    output.mkdir(parents=True, exist_ok=True)
    seeds = shutil.copyfile(data / "seeds.yml", output / "seeds.yml")
    if options.other_seeds:
        seeds.write_text(yaml.safe_dump({**yaml.safe_load(seeds.read_text()), "labels": OTHER_SEEDS[task]}))
    arguments = [
        seeds,
        "--texts",
        data / "texts.jsonl.gz",
        "--output",
        output,
        "--random-seed",
        random_seed,
        *learn_options,
    ]
    if options.labelled_texts:
        lines = (data / "train.jsonl").read_text().splitlines(keepends=True)
        (output / "labelled.jsonl").write_text("".join(lines[: options.labelled_texts]))
        arguments += ["--labelled", output / "labelled.jsonl"]
    if options.dev_as_gold:
        arguments += ["--gold", data / "dev.jsonl"]
    (output / "answers.csv").unlink(missing_ok=True)
    if options.rules:
        use_rule(options.rules, task)
    if options.answers:
        for step in ("collect", "vectors", "read", "expand"):
            measured(["step", step, *arguments], output)
        answer_as_person(output, Reviewer(read_gold(data / "train.jsonl")), options.answers, skip_unknown=True)
    seconds, peak = measured(["learn", *arguments], output)
    return {**figures(output, data / f"{options.split}.jsonl", options), "seconds": seconds, "GB": peak / 1e9}


def measured(arguments: list, output: Path) -> tuple[float, int]:
    """The command's seconds, and the most memory that it and its children held at once."""
    started, peak = time.perf_counter(), 0
    with (output / "log.txt").open("a") as log:
        process = psutil.Popen([sys.executable, "-m", "spacy_factors", *map(str, arguments)], stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children()]))
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, f"see {output / 'log.txt'}")
    return time.perf_counter() - started, peak


def figures(output: Path, gold_path: Path, options: argparse.Namespace) -> dict[str, float]:
    gold, settings = read_gold(gold_path), saved_settings(output)
    predicted = predict_spans(spacy.load(output / "model"), (text.text for text in gold))
    terms = [term for term in read_terms(output / "terms.csv") if term.is_kept]
    listed = {fold(term.term) for term in terms}
    unlisted = [t._replace(spans=[s for s in t.spans if fold(t.text[s[0] : s[1]]) not in listed]) for t in gold]
    distinct = {fold(text.text[start:end]) for text in gold for start, end, _ in text.spans}
    matcher, model = ListMatcher(settings.language, gold), score(gold, predicted)
    shares = {
        "P": model.precision,
        "R": model.recall,
        "F1": model.f1,
        "R off list": score(unlisted, predicted).recall,
        "list F1": matcher.score({label: [t.term for t in terms if t.label == label] for label in settings.labels}).f1,
        "terms found": len(distinct & listed) / len(distinct),
        "calibration": evaluate(output / "model", gold_path).calibration_error or 0,
        "peer F1": fastent(output, matcher, options.peer_vectors),
    }
    if len(settings.labels) > 1:
        each = ", ".join(f"{label} {100 * score(gold, predicted, label=label).f1:.1f}" for label in settings.labels)
        print(f"{output.name} F1: {each}", file=sys.stderr)
    return {key: 100 * share for key, share in shares.items()}


if __name__ == "__main__":
    main()
