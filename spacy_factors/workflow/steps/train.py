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
from spacy_factors.workflow.steps.labelled import docs_of, labelled_texts

# The teacher's own labels are too noisy to repay longer training. With labelled texts they are not.
THOROUGH = TrainingSettings(
    rounds=6.0,
    drawing=Drawing(swap=0.6),
    overrides=(
        ("components.recognizer.adversarial", 0.1),
        ("components.recognizer.lower_case", 0.2),
        ("components.recognizer.eagerness", 0.5),
        ("training.dropout", 0.2),
    ),
)
# Training goes a round for each so many labelled entities, between the usual rounds and the thorough ones.
ENTITIES_A_ROUND = 60
# Without a gold file the BiLSTM ships only where the CNN fails, so it is not worth waiting for.
BILSTM_SHARE = 0.65


def settings_for(labelled_entities: int) -> TrainingSettings:
    usual = TrainingSettings()
    rounds = min(max(labelled_entities / ENTITIES_A_ROUND, usual.rounds), THOROUGH.rounds)
    return replace(THOROUGH, rounds=rounds) if labelled_entities else usual


def train(run: Run, *, factories: Sequence[str] = FACTORIES) -> None:
    settings = settings_for(sum(len(doc.ents) for doc in docs_of(labelled_texts(run.settings), run.settings)))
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
