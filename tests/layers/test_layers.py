"""Every layer's gradient against finite differences, and the encoders against plain loops."""

import numpy as np
import pytest
import spacy
from spacy.pipeline import TrainablePipe
from spacy.training import Example
from thinc.api import set_dropout_rate

from spacy_factors.layers.adversary import attacking
from spacy_factors.layers.dense import initialize_sized
from spacy_factors.layers.iterated_block import IteratedBlock
from spacy_factors.layers.lstm import BiLSTM
from spacy_factors.layers.types import Sequences, SharedRows
from spacy_factors.pipeline.architectures import build_bilstm, build_dilated_cnn
from spacy_factors.pipeline.variation import Variation
from tests.support.gradients import check_gradient, check_parameters, randomize
from tests.support.runtime import FACTORIES, attribute_factor, examples, trained

LENGTHS = np.array([5, 0, 1, 14, 2])


def cnn():
    return build_dilated_cnn([1, 3], repeats=2, screen=0.49)


def unscreened_cnn():
    return build_dilated_cnn([1, 3], repeats=2, screen=0)


def lstm():
    return BiLSTM(hidden=3)


def whole_lstm():
    return build_bilstm(hidden=3, screen=0)


def windowed_lstm():
    return build_bilstm(hidden=3, window=4, margin=2, screen=0.49)


ENCODERS = [cnn, unscreened_cnn, whole_lstm, windowed_lstm]


def ready(build, rng):
    """A model with random weights and an input for it. A screen drops about half of that input."""
    model, X = build(), rng.normal(size=(LENGTHS.sum(), 4))
    initialize_sized(model, nI=4)
    randomize(model, rng)
    if model.has_ref("screen"):
        model.get_ref("screen").get_param("b")[:] -= np.median(model.predict(Sequences(X, LENGTHS))[1].log_odds)
        assert 0 < len(model.predict(Sequences(X, LENGTHS))[1].kept) < len(X)
    return model, X


@pytest.mark.parametrize("build", ENCODERS)
def test_encoder_gradients(build, rng):
    model, X = ready(build, rng)
    (outputs, screening), backprop = model.begin_update(Sequences(X, LENGTHS))
    directions, d_log_odds = [rng.normal(size=output.shape) for output in outputs], rng.normal(size=len(X))

    def loss():
        states, (_, log_odds) = model.begin_update(Sequences(X, LENGTHS))[0]
        return np.sum(np.multiply(states, directions)) + (0 if log_odds is None else log_odds @ d_log_odds)

    dX = backprop(([direction.copy() for direction in directions], screening._replace(log_odds=d_log_odds)))
    check_gradient(loss, X, dX, samples=40)
    check_parameters(model, loss)


@pytest.mark.parametrize("build", ENCODERS)
def test_nothing_leaks_between_texts(build, rng):
    model, X = ready(build, rng)
    texts = [text for text in np.split(X, np.cumsum(LENGTHS)) if len(text)]
    alone = [model.predict(Sequences(text, np.array([len(text)])))[0][0] for text in texts]
    np.testing.assert_allclose(model.predict(Sequences(X, LENGTHS))[0][0], np.vstack(alone), atol=1e-12)


@pytest.mark.parametrize("build", ENCODERS)
def test_tokens_that_share_rows_get_the_same_states(build, rng, monkeypatch):
    monkeypatch.setattr("spacy_factors.layers.dense.BLOCK_ROWS", 4)
    model, X = ready(build, rng)
    row_of = rng.integers(6, size=len(X))
    (shared,), _ = model.predict(SharedRows(X[:6], LENGTHS, row_of))
    (spelt_out,), _ = model.predict(Sequences(X[row_of], LENGTHS))
    np.testing.assert_allclose(shared, spelt_out, atol=1e-12)


def test_the_block_shares_weights_and_changes_only_the_chosen_tokens(rng):
    model, X = ready(lambda: IteratedBlock([1, 3], repeats=2), rng)
    chosen, expected, states = np.array([0, 1, 4, 7, 21]), [], X.copy()
    for _ in range(2):
        for layer, d in zip(model.layers, [1, 3], strict=True):
            W, b = (layer.layers[0].get_param(name) for name in "Wb")
            padded = np.pad(states, [(d, d), (0, 0)])
            states[chosen] += [np.maximum(padded[[t, t + d, t + 2 * d]].ravel() @ W + b, 0) for t in chosen]
        expected.append(states[chosen])
    np.testing.assert_allclose(model.begin_update((Sequences(X, np.array([len(X)])), chosen))[0], expected)


def test_lstm_follows_the_papers_equations(rng):
    model, X = ready(lstm, rng)
    Wx, Wh, b, peepholes = (model.get_param(name) for name in ("Wx", "Wh", "b", "peepholes"))

    def run(rows, side):
        h = c = np.zeros(3)
        for x in rows:
            i, g, o = x @ Wx[:, side] + h @ Wh[:, side] + b[:, side, 0]
            i = 1 / (1 + np.exp(-i - peepholes[0, side, 0] * c))
            c = (1 - i) * c + i * np.tanh(g)
            h = np.tanh(c) / (1 + np.exp(-o - peepholes[1, side, 0] * c))
            yield h

    expected = np.hstack([list(run(X, 0)), list(run(X[::-1], 1))[::-1]])
    np.testing.assert_allclose(model.predict(Sequences(X, np.array([len(X)]))), expected)


@pytest.mark.parametrize("width", [6, None])
@pytest.mark.parametrize("head", ["softmax", "crf"])
@pytest.mark.parametrize("factory", FACTORIES)
def test_whole_model_gradients_with_dropout(factory, head, width, rng):
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("heroin", rng.normal(size=5).astype("float32"))
    factors = {
        "word": {**attribute_factor("LOWER"), "width": 3, "rows": 20, "forget": 0.3},
        "letters": {"@layers": "spacy-factors.CharacterFactor.v1", "width": 4, "character_width": 2},
        "vectors": {"@layers": "spacy-factors.VectorsFactor.v1", "forget": 0.2},
        "spacing": {"@layers": "spacy-factors.SpacingFactor.v1", "width": 2},
    }
    settings = {"tok2vec": {"factors": factors, "width": width}, "head": head, "pool_width": 5}
    pipe = nlp.add_pipe(factory, config={"model": settings})
    tags = {
        "Black  tar and heroin or\ntar": ["B-A", "I-A", "L-A", "O", "U-B", None, "O", "O"],
        "": [],
        "Heroin": ["U-B"],
    }
    data = [Example.from_dict(nlp.make_doc(text), {"entities": gold}) for text, gold in tags.items()]
    nlp.initialize(lambda: data)
    randomize(pipe.model, rng)
    set_dropout_rate(pipe.model, 0.2)
    check_model(pipe, data)


@pytest.mark.parametrize("combine", ["sum", "max"])
def test_gradients_of_the_other_combinations(combine, rng, tmp_path):
    (tmp_path / "paths").write_text("0110\ttar\t3\n10\tand\t9\n")
    factors = {
        "word": {**attribute_factor("LOWER"), "width": 3, "rows": 20},
        "cluster": {"@layers": "spacy-factors.ClusterFactor.v1", "width": 3, "prefixes": [2]},
    }
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe(
        "idcnn_ner", config={"model": {"tok2vec": {"factors": factors, "width": 4, "combine": combine}}}
    )
    data = [Example.from_dict(nlp.make_doc("tar and heroin"), {"entities": ["U-A", "O", "U-A"]})]
    pipe.initialize(lambda: data, factor_files={"cluster": str(tmp_path / "paths")})
    randomize(pipe.model, rng)
    check_model(pipe, data)


def check_model(pipe, data):
    def run():
        np.random.seed(1)
        scores, backprop = pipe.model.begin_update([example.predicted for example in data])
        return *pipe.get_loss(data, scores), backprop

    _, d_scores, backprop = run()
    backprop(d_scores)
    check_parameters(pipe.model, lambda: run()[0])


def test_the_adversarial_pass_raises_the_loss_and_leaves_nothing_behind():
    nlp = trained("idcnn_ner", {"model": {"tok2vec": {"factors": {"word": attribute_factor("LOWER")}}}})
    pipe, data = nlp.get_pipe("ner"), examples(nlp)
    saved = pipe.model.to_bytes()
    with attacking(pipe.model, 0.5):
        plain, attacked = (TrainablePipe.update(pipe, data)["ner"] for _ in range(2))
    assert attacked > 2 * plain
    pipe.adversarial, pipe.variation = 0.5, Variation()
    assert pipe.update(data)["ner"] == pytest.approx(plain)
    assert pipe.model.to_bytes() == saved
