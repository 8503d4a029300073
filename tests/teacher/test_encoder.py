"""The encoder against BERT's equations, and the folders that it refuses."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from spacy_factors.cli import main
from spacy_factors.corpus.spaces import unit
from spacy_factors.errors import InputError
from spacy_factors.factors.lookup import hashes
from spacy_factors.factors.vectors import read_table
from spacy_factors.teacher.encoder import Encoder
from spacy_factors.teacher.guesses import Guesser, name_words
from spacy_factors.teacher.models import encoder_folder
from tests.support.helpers import ci_only

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a", "b", "##b", "c"]


def write_bert(folder, rng, width=16):
    weights = {
        f"embeddings.{kind}_embeddings.weight": rng.normal(size=(20, width))
        for kind in ("word", "position", "token_type")
    }
    parts = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for name in (f"encoder.layer.0.{part}" for part in [*parts, "intermediate.dense", "output.dense"]):
        weights |= {f"{name}.weight": rng.normal(0, 0.25, (width, width)), f"{name}.bias": rng.normal(0, 0.3, width)}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        weights |= {
            f"{name}.LayerNorm.weight": rng.normal(1, 0.2, width),
            f"{name}.LayerNorm.bias": rng.normal(0, 0.2, width),
        }
    save_file(
        {f"bert.{name}": value.astype("float32") for name, value in weights.items()}, folder / "model.safetensors"
    )
    (folder / "config.json").write_text(
        json.dumps({"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2})
    )
    model = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {**model, "vocab": {piece: number for number, piece in enumerate(PIECES)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return weights


def test_the_pieces_command_writes_a_table_without_the_encoders_marks(tmp_path, rng):
    write_bert(tmp_path, rng)
    assert main(["pieces", str(tmp_path / "pieces.npz"), "--encoder", str(tmp_path), "--width", "3"]) == 0
    table = read_table(tmp_path / "pieces.npz")
    assert set(table["keys"]) == set(hashes(PIECES[4:]))
    assert table["table"].shape == (4, 3) and np.abs(table["table"]).max() == 127


@pytest.mark.filterwarnings("ignore:Duplicate provider")
@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_the_encoder_agrees_with_berts_equations(tmp_path, rng, monkeypatch, as_on_a_gpu):
    if as_on_a_gpu:
        monkeypatch.setattr("spacy_factors.teacher.encoder.GPU", "CPUExecutionProvider")
    weights = write_bert(tmp_path, rng)

    def dense(x, name):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    first = norm(word[[2, 4, 6, 7, 3]] + position[:5] + kind[0], "embeddings")
    q, k, v = (
        dense(first, f"attention.self.{part}").reshape(5, 2, 8).swapaxes(0, 1) for part in ("query", "key", "value")
    )
    mixed = (softmax(q @ k.swapaxes(1, 2) / 8**0.5, axis=2) @ v).swapaxes(0, 1).reshape(5, 16)
    x = norm(first + dense(mixed, "attention.output.dense"), "encoder.layer.0.attention.output")
    hidden = dense(x, "intermediate.dense")
    x = norm(x + dense(hidden * (1 + erf(hidden / 2**0.5)) / 2, "output.dense"), "encoder.layer.0.output")
    states = (first + x) / 2

    found = dict(Encoder(encoder_folder(str(tmp_path), "en")).encode([["b"] * 9, ["ab", "c"]]))
    np.testing.assert_allclose(found[1], [states[1:3].mean(axis=0), states[3]], atol=0.05)


def test_an_incomplete_encoder_folder_is_explained(tmp_path):
    with pytest.raises(InputError, match=r"lacks config\.json"):
        encoder_folder(str(tmp_path), "en")


@ci_only("downloads the default encoder")
def test_the_default_encoder_tells_senses_apart():
    texts = ["i ate an apple and a pear", "apple sells phones , as does samsung", "he picked a ripe apple"]
    states = dict(Encoder(encoder_folder("auto", "en")).encode([text.split() for text in texts]))
    fruit, firm, ripe = unit(np.array([states[0][3], states[1][0], states[2][4]]))
    assert fruit @ ripe > fruit @ firm + 0.05


@pytest.mark.parametrize(
    ("setting", "value"), [("hidden_act", "relu"), ("position_embedding_type", "relative_key"), ("is_decoder", True)]
)
def test_a_model_that_the_graph_would_get_wrong_is_refused(tmp_path, rng, setting, value):
    write_bert(tmp_path, rng)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {setting: value}))
    with pytest.raises(InputError, match=setting):
        Encoder(tmp_path)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_file_that_is_cut_short_is_explained(tmp_path, rng, name):
    write_bert(tmp_path, rng)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short"):
        Encoder(tmp_path)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("X1", []),
        ("BODY_OF_WATER", ["body", "water"]),
        ("carModel", ["car", "model"]),
        ("a kind of tree", ["kind", "tree"]),
    ],
)
def test_the_words_of_a_name(name, words):
    assert name_words(name) == words


@ci_only("downloads the default encoder")
def test_the_default_encoder_guesses_a_names_class_and_completes_an_abbreviation():
    guesser = Guesser.of(Encoder(encoder_folder("auto", "en"), with_head=True))
    guesses = guesser.guess([("Sanskrit",), ("malaria",)])
    assert guesser.log_probabilities(guesses, ["language", "disease"]).argmax(axis=1).tolist() == [0, 1]
    assert guesser.completed("ingred", guesser.guess([("garlic",), ("olive", "oil")])).startswith("ingredient")
