"""Training both recognisers through `spacy train`, side by side."""

import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from spacy.tokens import DocBin
from thinc.api import Config

from spacy_factors.errors import InputError, SpacyFactorsError
from spacy_factors.pipeline.factories import MODELS
from spacy_factors.training import reader, tethered
from spacy_factors.training.drawing import Drawing
from spacy_factors.workers import THREAD_VARIABLES

logger = logging.getLogger(__name__)
FACTORIES = ["idcnn_ner", "factored_ner"]
CHECKPOINTS = 4
# A model that has learnt from doubtful labels has a doubtful screen, which must let more pass.
SCREEN_ALONE = 0.03
# These products are too small to gain from threads, and one thread gives the same weights on any number of cores.
ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")


@dataclass(frozen=True)
class TrainingData:
    """train, dev: DocBins. tables: for each factor that has one, a file of `save_table`."""

    language: str
    labels: list[str]
    train: Path
    dev: Path
    tables: dict[str, Path]


@dataclass(frozen=True)
class TrainingSettings:
    """rounds:        of draws that training goes through.
    bilstm_share:  the share of those that the BiLSTM gets. At about 0.65 it finishes when the CNN does.
    overrides:     values for training.cfg, by dotted name.
    """

    rounds: float = 1.05
    bilstm_share: float = 1.0
    fewest_steps: int = 200
    drawing: Drawing = field(default_factory=Drawing)
    overrides: tuple[tuple[str, Any], ...] = ()


def train_recognizers(
    data: TrainingData, folder: Path, settings: TrainingSettings, *, seed: int, factories: Sequence[str] = FACTORIES
) -> None:
    """Leave each recogniser's training output in the subfolder that has its factory's name."""
    tokens = settings.drawing.tokens_drawn(sum(map(len, DocBin().from_disk(data.train).tokens)))
    if not tokens:
        raise InputError("Every passage is held out, so none is left to train on. Add more texts.")
    with ExitStack() as stack:
        jobs, steps = {}, {}
        for factory in factories:
            output = (folder / factory).resolve()
            output.mkdir()
            config = _config(data, settings, factory, output, seed=seed, tokens=tokens)
            config.to_disk(output / "config.cfg", interpolate=False)
            steps[factory] = config["training"]["max_steps"]
            command = [sys.executable, "-m", tethered.__name__, "spacy", "train", "config.cfg", "--output", "."]
            command += ["--code", reader.__file__]
            log = stack.enter_context((output / "log.txt").open("wb"))
            job = subprocess.Popen(
                command, cwd=output, stdin=subprocess.PIPE, stdout=log, stderr=log, env=os.environ | ONE_THREAD
            )
            jobs[factory] = stack.enter_context(job)
            stack.callback(job.kill)
        logger.info("Training %s", " and ".join(factories))
        _follow(jobs, folder, steps)


def checkpoints(folder: Path) -> list[dict[str, Any]]:
    """What spaCy's logger has written so far, less a line that it is still writing."""
    path = folder / "curve.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def config_template() -> str:
    return files("spacy_factors.training").joinpath("training.cfg").read_text(encoding="utf-8")


def _config(
    data: TrainingData, settings: TrainingSettings, factory: str, output: Path, *, seed: int, tokens: float
) -> Config:
    config = Config().from_str(config_template(), interpolate=False, overrides=dict(settings.overrides))
    training = config["training"]

    def relative(path: Path) -> str:
        """The config would read a `$` in the user's own folder names as a variable."""
        return os.path.relpath(path.resolve(), output)

    config["paths"] = {"train": relative(data.train), "dev": relative(data.dev)}
    config["nlp"]["lang"] = data.language
    config["components"]["recognizer"]["factory"] = factory
    config["components"]["recognizer"]["model"]["encoder"] = MODELS[factory]["encoder"] | {"screen_alone": SCREEN_ALONE}
    (output / "labels.json").write_text(json.dumps(data.labels))
    labels = {"@readers": "spacy.read_labels.v1", "path": "labels.json", "require": True}
    files_of = {name: relative(path) for name, path in data.tables.items()}
    config["initialize"]["components"] = {"recognizer": {"labels": labels, "factor_files": files_of}}
    config["corpora"]["train"] |= {"drawing": asdict(settings.drawing), "seed": seed}
    share = settings.bilstm_share if factory == "factored_ner" else 1
    steps = max(int(share * settings.rounds * tokens / training["batcher"]["size"]), settings.fewest_steps)
    training["eval_frequency"] = steps // CHECKPOINTS
    training["max_steps"] = training["eval_frequency"] * CHECKPOINTS
    training["seed"] = seed
    return config


def _follow(jobs: dict[str, subprocess.Popen], folder: Path, steps: dict[str, int]) -> None:
    shown = dict.fromkeys(jobs, 1)
    while jobs:
        time.sleep(0.2)
        for factory, job in list(jobs.items()):
            status = job.poll()
            for point in checkpoints(folder / factory)[shown[factory] :]:
                logger.info("%s: step %d of %d", factory, point["step"], steps[factory])
                shown[factory] += 1
            if status == 0:
                del jobs[factory]
            elif status is not None:
                last = (folder / factory / "log.txt").read_text(errors="replace").strip().splitlines()[-3:]
                raise SpacyFactorsError(f"Training {factory} stopped with status {status}: {' '.join(last)}")
