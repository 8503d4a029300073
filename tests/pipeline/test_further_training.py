"""Varied texts, calibration, small tables, new labels and rehearsal."""

import io
from pathlib import Path

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Adam

from spacy_factors.cli import main
from spacy_factors.decoding.calibration import Calibration, fit_calibration
from spacy_factors.decoding.tokens import Tokens
from spacy_factors.pipeline.adding import add_to
from spacy_factors.pipeline.calibrating import choose_eagerness
from spacy_factors.pipeline.scoring import Counts
from spacy_factors.pipeline.variation import Variation
from tests.support.runtime import FACTORIES, entities, examples, factors_of, trained

CONFIG = Path(__file__).parents[2] / "configs" / "idcnn.cfg"
TEXT = "They sold heroin near New York ."
FOUND = [("heroin", "DRUG"), ("New York", "CITY")]


def train_from_config(folder, dev, component=None, **overrides):
    for name, data in {"train": examples(spacy.blank("en")), "dev": dev}.items():
        DocBin(docs=[example.reference for example in data]).to_disk(folder / f"{name}.spacy")
    overrides |= {f"paths.{name}": str(folder / f"{name}.spacy") for name in ("train", "dev")}
    overrides |= {"training.max_steps": 60, "training.optimizer.learn_rate.warmup_steps": 5}
    config = spacy.util.load_config(CONFIG, overrides=overrides)
    config["components"]["idcnn_ner"] = component or config["components"]["idcnn_ner"]
    train(init_nlp(config), folder, stdout=io.StringIO())
    return spacy.load(folder / "model-last")


def test_a_text_in_another_case_keeps_what_earlier_pipes_have_set():
    doc = spacy.blank("tr")("Irak ile İzmir Straße")
    doc[0].pos_, doc.spans["chunks"] = "PROPN", [Span(doc, 2, 4, "NP")]
    doc.ents = [Span(doc, 0, 1, "PLACE")]
    for shares, text in [((0.999, 0), "ırak ile izmir straße"), ((0, 0.999), "IRAK İLE İZMİR STRASSE")]:
        (copy,) = Variation(*shares).apply(doc, np.zeros(4, int))
        assert (copy.text, copy[0].pos_, copy[0].ent_type_) == (text, "PROPN", "PLACE")
        assert [(span.start, span.end, span.label_) for span in copy.spans["chunks"]] == [(2, 4, "NP")]


def test_a_text_is_cut_into_lines_but_not_within_an_entity():
    doc = spacy.blank("en")("Oslo won\nin New\nYork\n\nagain")
    parts = Variation(single_lines=0.999).apply(doc, np.array([4, 0, 0, 1, 3, 0]))
    assert [part.text for part in parts] == ["Oslo won\n", "in New\nYork\n\n", "again"]


@pytest.mark.parametrize("factory", FACTORIES)
def test_varied_texts_of_any_shape_give_a_finite_loss(factory):
    shares = {"lower_case": 0.4, "upper_case": 0.4, "single_lines": 0.9, "corpus_tokens": 0.5}
    nlp = trained(factory, shares)
    pieces = st.sampled_from([("\n", "O"), (" ", "O"), ("<b>", "O"), ("a-b", "O"), ("Oslo", "B-CITY"), ("İß", None)])

    @settings(max_examples=60, derandomize=True, deadline=None)
    @given(st.lists(st.lists(pieces, max_size=8), min_size=1, max_size=3))
    def check(texts):
        docs = [Doc(nlp.vocab, words=[word for word, _ in text], ents=[tag for _, tag in text]) for text in texts]
        assert np.isfinite(nlp.update([Example(nlp.make_doc(doc.text), doc) for doc in docs])["ner"])

    check()


def test_training_also_sees_the_corpus_tokens_unless_an_earlier_pipe_has_annotated_the_text():
    nlp, variation = spacy.blank("en"), Variation(corpus_tokens=0.999)
    example = Example(nlp("An Oslo-based firm"), Doc(nlp.vocab, words=["An", "Oslo-based", "firm"]))
    assert [token.text for token in variation.tokenized(example).predicted] == ["An", "Oslo-based", "firm"]
    example.predicted[0].tag_ = "DT"
    assert variation.tokenized(example) is example


@pytest.mark.parametrize("factory", FACTORIES)
def test_a_bare_component_reads_any_case(factory):
    nlp = trained(factory)
    for change in (str.lower, str.upper):
        assert entities(nlp(change(TEXT))) == [(change(text), label) for text, label in FOUND]


def test_eagerness_is_chosen_on_dev_data_and_saved(tmp_path):
    nlp = trained("idcnn_ner")
    dev = examples(nlp)
    choose_eagerness(nlp, dev, [0.0, 2.0, 5.0])
    assert nlp.get_pipe("ner").eagerness == 0
    # Make the model too cautious, by as much as the highest value can undo.
    head = nlp.get_pipe("ner").model.get_ref("head").layers[0]
    head.get_param("W")[:] /= 100
    head.get_param("b")[:] /= 100
    head.get_param("b")[0] += 5
    assert nlp.evaluate(dev)["ents_f"] < 0.5
    choose_eagerness(nlp, dev, [0.0, 2.0, 5.0])
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).evaluate(dev)["ents_f"] == 1


@pytest.mark.parametrize(("correct", "chosen"), [(54, 0.0), (56, 1.0)])
def test_a_higher_eagerness_needs_a_lead_that_its_further_entities_would_not_give_by_chance(
    monkeypatch, correct, chosen
):
    nlp, counts = trained("idcnn_ner"), iter([Counts(50, 60, 60, 100), Counts(correct, 70, 70, 100)])
    monkeypatch.setattr("spacy_factors.pipeline.calibrating.count_entities", lambda *_: next(counts))
    choose_eagerness(nlp, examples(nlp), [0.0, 1.0])
    assert nlp.get_pipe("ner").eagerness == chosen


def test_the_config_carries_small_tables_in_the_model(tmp_path, rng):
    words = ["the", "heroin", "Oslo", "rare"]
    lines = (" ".join([word, *map(str, rng.normal(size=6))]) + "\n" for word in words)
    (tmp_path / "vectors.txt").write_text("".join(lines))
    table = tmp_path / "small.npz"
    assert main(["shrink", str(tmp_path / "vectors.txt"), str(table), "--words", "3", "--width", "2"]) == 0
    tables = {"paths.small_vectors": str(table), "paths.pieces": str(table)}
    train_from_config(tmp_path, examples(spacy.blank("en")), **tables)
    table.unlink()
    nlp = spacy.load(tmp_path / "model-last")
    assert entities(nlp(TEXT)) == FOUND
    factors, tokens = factors_of(nlp.get_pipe("idcnn_ner")), Tokens.read([nlp.make_doc("Oslo rare")], ["ORTH", "LOWER"])
    assert factors["vectors"].attrs["table"].dtype == np.int8
    assert np.linalg.norm(factors["vectors"].predict(tokens), axis=1) == pytest.approx([12, 0])
    assert factors["pieces"].get_dim("nO") == 2


@pytest.mark.parametrize("ceiling", [1.0, 0.9])
def test_calibration_recovers_a_known_distortion(rng, ceiling):
    probabilities = 1 / (1 + np.exp(-rng.normal(6, 5, size=20_000)))
    labels = rng.integers(2, size=len(probabilities))
    correct = rng.random(len(labels)) < Calibration(0.3, -0.8, ceiling, [0.5, -0.5]).apply(probabilities, labels)
    fitted = fit_calibration(probabilities, labels, correct)
    assert (fitted.slope, fitted.ceiling) == pytest.approx((0.3, ceiling), abs=0.03)
    assert fitted.shift + np.array(fitted.label_shifts) == pytest.approx([-0.3, -1.3], abs=0.06)


def test_a_label_that_is_newer_than_the_calibration_gets_no_shift_of_its_own():
    confidences = Calibration(label_shifts=[np.log(3)]).apply(np.full(3, 0.5), np.arange(3))
    assert confidences == pytest.approx([0.75, 0.5, 0.5])


def test_calibration_never_reverses_the_order(rng):
    probabilities, labels = 1 / (1 + np.exp(-rng.normal(6, 5, size=20_000))), np.zeros(20_000, dtype=int)
    fitted = fit_calibration(probabilities, labels, probabilities < 0.9)
    assert fitted.slope > 0
    assert fitted.apply(probabilities, labels).mean() == pytest.approx((probabilities < 0.9).mean(), abs=0.01)


def test_the_config_reads_any_case_and_calibrates_on_its_dev_data(tmp_path):
    dev = examples(spacy.blank("en"))
    for example in dev[::2]:
        example.reference.ents = []
    nlp = train_from_config(tmp_path, dev)
    for change in (str, str.lower, str.upper):
        assert entities(nlp(change(TEXT))) == [(change(text), label) for text, label in FOUND]
    add_to(other := spacy.blank("en"), nlp)
    for each in (nlp, other):
        confidences = [entity._.confidence for example in dev for entity in each(example.text).ents]
        assert np.mean(confidences) == pytest.approx(0.5, abs=0.05)


def test_a_sourced_component_learns_a_new_label(tmp_path):
    trained("idcnn_ner", labels=["DRUG"]).to_disk(tmp_path / "first")
    source = {"source": str(tmp_path / "first"), "component": "ner"}
    assert entities(train_from_config(tmp_path, examples(spacy.blank("en")), source)(TEXT)) == FOUND


@pytest.mark.parametrize("factory", FACTORIES)
def test_rehearsal_keeps_the_old_label_and_leaves_room_for_a_new_one(factory):
    def after_learning_cities(*, rehearsing):
        nlp = trained(factory, labels=["DRUG"])
        optimizer = nlp.resume_training(sgd=Adam(0.004))
        # These call "cocaine" outside, and have no other drug.
        new = [example for example in examples(nlp, ["CITY"]) if "cocaine" in example.text]
        raw = [Example.from_dict(nlp.make_doc(each.text), {}) for each in examples(nlp) if "cocaine" not in each.text]
        for _ in range(40):
            nlp.update(new, sgd=optimizer)
            if rehearsing:
                nlp.rehearse(raw, sgd=optimizer)
        return entities(nlp(TEXT))

    assert after_learning_cities(rehearsing=True) == FOUND
    assert FOUND[0] not in after_learning_cities(rehearsing=False)


def test_rehearsing_too_early_warns():
    nlp = spacy.blank("en")
    nlp.add_pipe("idcnn_ner")
    with pytest.warns(UserWarning, match="resume_training"):
        nlp.rehearse(examples(nlp))
