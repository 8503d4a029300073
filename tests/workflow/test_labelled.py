"""Learning with labelled texts, and with vectors for the model to carry."""

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

import spacy_factors
from spacy_factors.training.recognizers import TrainingSettings
from spacy_factors.workflow.steps.train import THOROUGH, settings_for
from tests.support.helpers import run_until, steps_run
from tests.support.runtime import factors_of
from tests.support.stories import CITIES, DRUGS, stories, write_jsonl


def write_vectors(path, words):
    rows = np.random.default_rng(0).normal(size=(len(words), 8))
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, rows, strict=True)))
    return path


def test_training_grows_with_the_labelled_entities_up_to_a_limit():
    assert settings_for(0) == TrainingSettings() and settings_for(100_000) == THOROUGH
    assert TrainingSettings().rounds == settings_for(1).rounds < settings_for(150).rounds < THOROUGH.rounds


@pytest.mark.parametrize(("texts", "repeats"), [(10, 3), (400, 1)])
def test_a_few_labelled_texts_are_repeated_more_than_many(project, texts, repeats):
    rows = list(stories(texts, seed=5))
    # Two lines make two passages for the teacher, so only the repeats have the whole text.
    rows.append({"text": "Nothing here .\n\nNor here .", "spans": []})
    run = run_until("annotate", project, labelled=write_jsonl(project / "labelled.jsonl", rows))
    docs = DocBin().from_disk(run.corpus / "train.spacy").get_docs(spacy.Vocab())
    assert [doc.text for doc in docs].count(rows[-1]["text"]) == repeats


def test_the_model_carries_only_the_vectors_that_are_named_for_it(project, learnt, log):
    assert factors_of(spacy.load(learnt.model).pipeline[0][1])["pretrained"].get_dim("nO") == 0
    words = sorted({word for name in [*DRUGS, *CITIES, "Tallinn"] for word in name.split()})
    path = write_vectors(project / "carried.vec", words)
    model = spacy_factors.learn(project / "seeds.yml", output=project / "out", model_vectors=path).model

    steps_run(log)
    write_vectors(path, words[1:])
    run_until("annotate", project, model_vectors=path)
    assert steps_run(log) == ["annotate"]

    path.unlink()
    nlp = spacy.load(model)
    assert factors_of(nlp.pipeline[0][1])["pretrained"].attrs["table"].shape == (len(words), 8)
    assert [entity.label_ for entity in nlp("She moved from Prague to Oslo .").ents] == ["CITY", "CITY"]
