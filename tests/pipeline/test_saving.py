"""Registration, the shipped configs, vectors, and models in other processes."""

import json
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.cli.package import get_third_party_dependencies
from spacy.tokens import DocBin

from spacy_factors.decoding.tokens import Tokens
from spacy_factors.errors import ConfigError
from spacy_factors.factors.vectors import save_table
from tests.support.runtime import FACTORIES, entities, examples, factors_of, fit, trained

CONFIGS = Path(__file__).parents[2] / "configs"
TEXT = "They sold heroin near New York ."
FOUND = [("heroin", "DRUG"), ("New York", "CITY")]
IN_TWO_PROCESSES = """
import json, multiprocessing, sys
import spacy
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    docs = spacy.load(sys.argv[1]).pipe([sys.argv[2]] * 4, n_process=2, batch_size=1)
    print(json.dumps([[(e.text, e._.confidence) for e in doc.ents] for doc in docs]))
"""


def python(*arguments):
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_every_entry_point_resolves():
    points = [point for point in distribution("spacy-factors").entry_points if point.group != "console_scripts"]
    assert len(points) > 5
    # spaCy reads the factories' entry points when it makes its first pipeline.
    spacy.blank("en")
    for point in points:
        assert callable(spacy.registry.get(point.group.partition("_")[2], point.name))


def test_other_pipelines_load_little_of_the_package():
    code = "import spacy, sys; spacy.blank('en'); print(*sys.modules, spacy.tokens.Span.has_extension('confidence'))"
    *modules, has_extension = python("-c", code).split()
    assert "spacy_factors.pipeline.factories" in modules
    assert not {"gensim", "praw", "nltk", "scipy", "onnxruntime", "spacy_factors.workflow"} & set(modules)
    assert has_extension == "False"


@pytest.mark.parametrize("factory", FACTORIES)
def test_loads_in_spawned_processes_without_its_training_files(factory, tmp_path, rng):
    table = tmp_path / "words.npz"
    save_table(table, ["heroin", "york"], rng.normal(size=(2, 8)))
    nlp = spacy.blank("en")
    nlp.add_pipe(factory).initialize(lambda: examples(nlp), factor_files={"vectors": str(table)})
    fit(nlp, examples(nlp))
    nlp.to_disk(tmp_path / "model")
    table.unlink()
    (tmp_path / "run.py").write_text(IN_TWO_PROCESSES)
    expected = [[entity.text, pytest.approx(entity._.confidence)] for entity in nlp(TEXT).ents]
    assert len(expected) == 2
    assert json.loads(python(tmp_path / "run.py", tmp_path / "model", TEXT)) == [expected] * 4


def test_confidence_survives_a_docbin():
    nlp = trained("idcnn_ner")
    doc = nlp(TEXT)
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    assert copy.ents[0]._.confidence == doc.ents[0]._.confidence > 0.5


def test_a_later_format_is_refused(tmp_path):
    nlp = trained("idcnn_ner")
    nlp.get_pipe("ner").cfg["format"] = 99
    nlp.to_disk(tmp_path)
    with pytest.raises(ConfigError, match=r"format 99.*Upgrade"):
        spacy.load(tmp_path)


def with_vectors(width):
    nlp = spacy.blank("en")
    for number, word in enumerate(["heroin", "York", "sold"]):
        nlp.vocab.set_vector(word, np.eye(width, dtype="float32")[number] * (number + 1))
    return nlp


def test_pipeline_vectors_fall_back_to_other_cases_and_must_stay_the_same():
    nlp = with_vectors(4)
    pipe = nlp.add_pipe("idcnn_ner")
    nlp.initialize(lambda: examples(nlp))
    factor = factors_of(pipe)["vectors"]
    rows = factor.predict(Tokens.read([nlp.make_doc("HEROIN york unknown")], ["ORTH", "LOWER"]))
    np.testing.assert_allclose(rows, [[12, 0, 0, 0], [0, 12, 0, 0], [0, 0, 0, 0]], atol=1e-5)
    with pytest.raises(ConfigError, match="same vectors"):
        pipe(with_vectors(5).make_doc(TEXT))


@pytest.mark.parametrize(
    ("name", "factory", "vectors"), [("idcnn", "idcnn_ner", True), ("bilstm", "factored_ner", False)]
)
def test_configs_work_with_spacy_train(name, factory, vectors, tmp_path):
    data = tmp_path / "data.spacy"
    DocBin(docs=[example.reference for example in examples(spacy.blank("en"))]).to_disk(data)
    options = ["--paths.train", data, "--paths.dev", data, "--training.max_steps", 100, "--output", tmp_path]
    if vectors:
        with_vectors(4).to_disk(tmp_path / "vectors")
        options += ["--paths.vectors", tmp_path / "vectors"]
    python("-m", "spacy", "train", CONFIGS / f"{name}.cfg", *options)
    assert entities(spacy.load(tmp_path / "model-last")(TEXT)) == FOUND


@pytest.mark.parametrize(("name", "factory"), [("idcnn", "idcnn_ner"), ("bilstm", "factored_ner")])
def test_configs_hold_the_default_models(name, factory):
    def outline(pipe):
        plain = (int, float, str, list)
        return [
            (
                node.name,
                [node.maybe_get_dim(dim) for dim in node.dim_names],
                [v for v in node.attrs.values() if isinstance(v, plain)],
            )
            for node in pipe.model.walk()
        ]

    config = spacy.util.load_config(CONFIGS / f"{name}.cfg")
    # This factor has no width unless it is given a file.
    del config["components"][factory]["model"]["tok2vec"]["factors"]["pieces"]
    configured = spacy.util.load_model_from_config(config, auto_fill=True)
    assert outline(configured.get_pipe(factory)) == outline(spacy.blank("en").add_pipe(factory))


def test_spacy_package_finds_the_requirement():
    nlp = spacy.blank("en")
    nlp.add_pipe("factored_ner")
    (requirement,) = get_third_party_dependencies(nlp.config)
    assert requirement.replace("_", "-").startswith("spacy-factors>=")
