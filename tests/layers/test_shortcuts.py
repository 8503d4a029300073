"""The cache, the pieces of a long text and the screen change no result that they should not."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from thinc.api import SGD, Model

from spacy_factors.decoding.tokens import Tokens
from spacy_factors.layers import entity_tagger, row_cache
from spacy_factors.layers.dense import initialize_sized
from spacy_factors.layers.screened import Screened
from spacy_factors.layers.types import Screening, Sequences, TagScores
from spacy_factors.pipeline.architectures import build_factored_embed
from spacy_factors.pipeline.loss import tagger_loss
from tests.support.runtime import entities, examples, trained

WORDS = ["heroin", "Oslo", "sold", "in", *(f"word{number}" for number in range(300))]


@pytest.fixture(scope="module")
def nlp():
    return trained("idcnn_ner", {"model": {"pool_width": None, "encoder": {"text_mean": False}}})


def cached_factor(nlp):
    return nlp.get_pipe("ner").model.get_ref("tok2vec").get_ref("factor")


def tokens_of(nlp, words):
    return Tokens.read([nlp.make_doc(" ".join(words))], cached_factor(nlp).attrs["columns"])


def test_the_cache_is_bounded_and_gives_the_same_bits_from_any_thread(rng, monkeypatch):
    nlp = trained("idcnn_ner")
    monkeypatch.setattr(row_cache, "MOST_ROWS", 100)
    factor, batches = cached_factor(nlp), [tokens_of(nlp, rng.choice(WORDS, size)) for size in [1, 40, 90, 3, 250] * 8]
    with ThreadPoolExecutor(4) as pool:
        for tokens, rows in zip(batches, pool.map(factor.predict, batches), strict=True):
            np.testing.assert_array_equal(rows, factor.layers[0].predict(tokens))
    factor.predict(batches[0])
    assert len(factor.attrs["cache"].index) <= 100


def test_a_prediction_between_the_gradient_and_the_step_leaves_nothing_stale():
    nlp = trained("idcnn_ner")
    factor, tokens = cached_factor(nlp), tokens_of(nlp, WORDS[:4])
    nlp.update(examples(nlp, []), sgd=False)
    before = factor.predict(tokens)
    nlp.get_pipe("ner").model.finish_update(SGD(0.1, use_averages=False))
    assert not np.array_equal(factor.predict(tokens), before)
    np.testing.assert_array_equal(factor.predict(tokens), factor.layers[0].predict(tokens))


def test_cutting_a_long_text_changes_nothing_but_pooling(nlp, rng, monkeypatch):
    texts = [" ".join(rng.choice([example.text for example in examples(nlp)], size)) for size in (1, 60, 2)]
    whole = list(nlp.pipe(texts))
    monkeypatch.setattr(entity_tagger, "PIECE", 50)
    for expected, doc in zip(whole, nlp.pipe(texts), strict=True):
        assert entities(doc) == entities(expected) != []
        assert [e._.confidence for e in doc.ents] == pytest.approx([e._.confidence for e in expected.ents], abs=1e-4)


def test_a_span_that_the_screen_cuts_teaches_only_the_screen(nlp, rng):
    tokens = Tokens.read([nlp.make_doc("a b c d")], ["IS_SPACE"])
    screening = Screening(np.array([1, 3]), np.array([-9.0, 2.0, -9.0, 2.0]))
    scores = TagScores([rng.normal(size=(2, 5))], rng.normal(size=(5, 5)), screening, tokens, *tokens.without_spaces())
    loss, gradient = tagger_loss(nlp.get_pipe("ner").model.ops, scores, np.array([1, 3, 0, 4]))
    assert np.isfinite(loss) and gradient.screening.log_odds[0] < -0.1
    assert np.abs(gradient.emissions[0]).max(axis=1).astype("float16").astype(bool).tolist() == [False, True]


def test_a_users_own_encoder_gets_a_row_for_each_token(nlp):
    def forward(model, sequences, is_train):
        rows, lengths = sequences
        assert len(rows) == lengths.sum()
        return rows, None

    reader = Model("own", forward, dims={"nI": None, "nO": 96})
    tagger = entity_tagger.EntityTagger(build_factored_embed(), Screened(reader, None, threshold=0))
    tagger.set_dim("nO", 5)
    docs = [nlp.make_doc("sold in Oslo " * entity_tagger.MANY)]
    assert tagger.initialize(X=docs).predict(docs).emissions[0].shape == (3 * entity_tagger.MANY, 5)


def test_a_doubtful_token_passes_the_screen_only_beside_a_likely_one_of_its_own_text():
    identity = Model("identity", lambda model, sequences, is_train: (sequences.rows, None), dims={"nI": 1, "nO": 1})
    encoder = Screened(identity, None, threshold=0.001, alone=0.1)
    initialize_sized(encoder, nI=1)
    encoder.get_ref("screen").set_param("W", np.ones((1, 1)))
    sequences = Sequences(np.array([[-4.0], [-4], [1], [-9], [-4], [0], [-4], [-4]]), np.array([6, 2]))
    assert encoder.predict(sequences)[1].kept.tolist() == [1, 2, 4, 5]
    encoder.attrs["leniency"] = 2.0
    assert encoder.predict(sequences)[1].kept.tolist() == [0, 1, 2, 4, 5, 6, 7]
