"""The train step: both recognisers learn from the annotated corpus."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spacy_factors.formats.files import digest
from spacy_factors.training.drawing import Drawing
from spacy_factors.training.recognizers import (
    FACTORIES,
    TrainingData,
    TrainingSettings,
    config_template,
    train_recognizers,
)
from spacy_factors.workflow.run import Run

# The teacher's own labels are too noisy to repay longer training. With labelled texts they are not.
THOROUGH = TrainingSettings(
    rounds=3.0,
    drawing=Drawing(swap=0.6),
    overrides=tuple(
        (f"components.recognizer.{name}", value)
        for name, value in {"adversarial": 0.1, "lower_case": 0.1, "eagerness": 0.5}.items()
    ),
)
# Without a gold file the BiLSTM ships only where the CNN fails, so it is not worth waiting for.
BILSTM_SHARE = 0.65


def train(run: Run, *, factories: Sequence[str] = FACTORIES) -> None:
    settings = THOROUGH if run.settings.labelled else TrainingSettings()
    settings = settings if run.settings.gold else replace(settings, bilstm_share=BILSTM_SHARE)

    def make(folder: Path) -> None:
        data = TrainingData(
            language=run.settings.language,
            labels=list(run.settings.labels),
            train=run.corpus / "train.spacy",
            dev=run.corpus / "dev.spacy",
            tables={path.stem: path for path in run.work("annotate").glob("*.npz")},
        )
        train_recognizers(data, folder, settings, seed=run.settings.random_seed, factories=factories)

    run.step(
        "train",
        [run.stamp("annotate"), digest(run.corpus), settings, config_template(), run.settings.random_seed, factories],
        make,
    )
