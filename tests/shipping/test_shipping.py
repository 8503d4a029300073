"""Fitting into spaCy: adding to a pipeline, exports, the package's README and `init`."""

import json
import ntpath
import os
import subprocess
import sys
import zipfile
from importlib.util import find_spec

import numpy as np
import pytest
import spacy
from packaging.version import Version
from spacy.tokens import DocBin
from spacy.vectors import Vectors
from weasel.util import load_project_config

import spacy_factors
from spacy_factors.cli import main
from spacy_factors.errors import ConfigError
from spacy_factors.workflow.results.description import describe
from spacy_factors.workflow.results.versions import next_version
from spacy_factors.workflow.run import write_json
from spacy_factors.workflow.settings.seeds_file import read_settings
from tests.support.helpers import ci_only, run_until
from tests.support.runtime import trained
from tests.support.stories import stories, write_stories

TEXT = "She moved from Prague to Oslo and injected heroin for a high ."
TEXTS = [row["text"] for row in stories(100, seed=3)] + ["Mr. Lee's cos gonna colour U.S. e-mails.\n\nHe injected meth"]


def confidences(nlp):
    found = ((number, entity) for number, doc in enumerate(nlp.pipe(TEXTS)) for entity in doc.ents)
    return {(n, e.start_char, e.end_char, e.label_): e._.confidence for n, e in found if e.label_ in ("DRUG", "CITY")}


def unchanged(nlp, model):
    return confidences(nlp) == pytest.approx(confidences(spacy.load(model)), abs=1e-5)


def labels(spans):
    return [span.label_ for span in spans]


def ruled():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "to Oslo"}])
    return nlp


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_scores_do_not_depend_on_the_pipelines_vectors(learnt, rng):
    nlp = spacy.blank("en")
    data = rng.normal(size=(3, 7)).astype(np.float32)
    nlp.vocab.vectors = Vectors(data=data, keys=["heroin", "Oslo", "injected"], strings=nlp.vocab.strings)
    spacy_factors.add_to(nlp, learnt.model)
    assert unchanged(nlp, learnt.model)


@pytest.mark.skipif(not find_spec("en_core_web_sm") and not os.getenv("CI"), reason="en_core_web_sm is not installed")
@pytest.mark.filterwarnings("error::UserWarning")
def test_before_and_after_spacys_own_recogniser(learnt, tmp_path):
    assert main(["add", str(learnt.model), "en_core_web_sm", "--output", str(tmp_path / "both")]) == 0
    nlp = spacy.load(tmp_path / "both")
    assert nlp.pipe_names[-2:] == ["drug_city", "ner"] and unchanged(nlp, learnt.model)
    text = f"Barack Obama spoke three days ago . {TEXT}"
    assert {"DATE", "CITY", "DRUG"} <= set(labels(nlp(text).ents))
    assert nlp.meta["name"] == "core_web_sm_drug_city" and "ents_f" not in nlp.meta["performance"]

    nlp.remove_pipe("drug_city")
    stock = {(entity.text, entity.label_) for entity in nlp(text).ents}
    spacy_factors.add_to(nlp, learnt.model, after="ner")
    assert ("Oslo", "GPE") in stock and stock | {("heroin", "DRUG")} <= {(e.text, e.label_) for e in nlp(text).ents}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["CITY", "GPE", "DRUG"]),
        ({"before": "entity_ruler"}, ["CITY", "CITY", "DRUG"]),
        ({"overwrite": True}, ["CITY", "CITY", "DRUG"]),
    ],
)
def test_the_earlier_component_wins_an_overlap(learnt, options, expected):
    nlp = ruled()
    spacy_factors.add_to(nlp, learnt.model, **options)
    assert labels(nlp(TEXT).ents) == expected


def test_two_recognisers_share_a_pipeline_and_one_writes_to_spans(learnt, tmp_path):
    nlp = ruled()
    spacy_factors.add_to(nlp, learnt.model)
    with pytest.raises(ConfigError, match="already has a component called 'drug_city'"):
        spacy_factors.add_to(nlp, learnt.model)
    spacy_factors.add_to(nlp, spacy.load(learnt.model), name="second", spans_key="mine")
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(TEXT)
    assert labels(doc.ents) == ["CITY", "GPE", "DRUG"] and labels(doc.spans["mine"]) == ["CITY", "CITY", "DRUG"]


def test_adding_says_what_does_not_fit(learnt, tmp_path, capsys):
    with pytest.raises(ConfigError, match="no component 'ner'"):
        spacy_factors.add_to(ruled(), learnt.model, before="ner")
    with pytest.raises(ConfigError, match="has 0 recognisers"):
        spacy_factors.add_to(ruled(), ruled())
    nlp = ruled()
    nlp.tokenizer.infix_finditer = None
    with pytest.warns(UserWarning, match="does not split text"):
        spacy_factors.add_to(nlp, learnt.model)
    (tmp_path / "mine.txt").touch()
    assert main(["add", str(learnt.model), "blank:en", "--output", str(tmp_path)]) == 1
    assert "already exists" in capsys.readouterr().err


def test_adding_needs_none_of_the_workflows_libraries(learnt):
    code = "import spacy, spacy_factors as f, sys; f.add_to(spacy.blank('en'), sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, learnt.model], text=True).split()
    assert not {"filelock", "flask", "gensim", "nltk", "onnxruntime", "praw", "scipy"} & set(modules)


def test_patterns_load_into_an_entity_ruler_and_obey_the_latest_answers(project, capsys):
    (project / "out/answers.csv").write_text("term,label,decision\nxanax,,drop\nSt. John's,CITY,keep\n")
    command = ["export", "patterns", str(project / "out"), "--output", str(project / "patterns.jsonl")]
    assert main(command) == 0
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").from_disk(project / "patterns.jsonl")
    doc = nlp("Something: xanax, BLACK TAR and meth in ST. JOHN’S or st. john's")
    assert [entity.ent_id_ for entity in doc.ents] == ["black tar", "meth", "St. John's", "St. John's"]
    assert main(command) == 1 and "already exists" in capsys.readouterr().err


def test_annotations_are_those_of_the_corpus(project):
    assert main(["export", "annotations", str(project / "out"), "--output", str(project / "tasks.jsonl")]) == 0
    tasks = rows(project / "tasks.jsonl")
    docs = DocBin().from_disk(project / "out/corpus/train.spacy").get_docs(spacy.blank("en").vocab)
    exported = {(t["text"], s["start"], s["end"], s["label"]) for t in tasks for s in t["spans"]}
    assert {(doc.text, e.start_char, e.end_char, e.label_) for doc in docs for e in doc.ents} < exported
    for task in tasks:
        for span in task["spans"]:
            first, last = (task["tokens"][span[key]] for key in ("token_start", "token_end"))
            assert (first["start"], last["end"]) == (span["start"], span["end"])


def test_the_packages_readme_names_the_seeds_and_only_counts_the_sources(learnt, project):
    with zipfile.ZipFile(learnt.wheel) as wheel:
        readme = next(wheel.read(name).decode() for name in wheel.namelist() if name.endswith("README.md"))
    assert all(part in readme for part in ("heroin, cocaine, black tar", "Files (", "Accuracy is unknown"))
    assert "### Accuracy" not in readme and "texts.jsonl" not in readme

    run = run_until("evaluate", project)
    sources = {"file:/home/me/<b>.txt": 3, "feed:https://me:key@news.example/rss?key=1": 2, "reddit:r/cooking": 1}
    write_json(run.work("collect") / "sources.json", sources)
    names = [source["name"] for source in describe(run, None)["sources"]]
    assert names == ["Files (3 texts)", "Feeds (2 texts)", "Reddit (1 text)"]


def test_each_version_is_public_and_higher_than_the_last(learnt):
    first = learnt.wheel.name.split("-")[1]
    versions = ["0.1.0+m0123abcd", first, second := next_version(first), next_version(second)]
    assert sorted(set(map(Version, versions))) == list(map(Version, versions))
    assert Version(first).local is None
    assert next_version("2999.101.7") == "2999.101.8"


def test_the_shipped_model_names_its_entities(learnt):
    assert [entity.id_ for entity in spacy.load(learnt.model)(TEXT).ents] == ["Prague", "Oslo", "heroin"]


def test_init_takes_texts_on_another_drive(tmp_path, monkeypatch):
    texts = write_stories(tmp_path / "texts.jsonl", 1)
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", lambda path, start: ntpath.relpath("D:/texts", "C:/project"))
        assert main(["init", str(tmp_path / "mine"), "--texts", str(texts)]) == 0
    assert read_settings(tmp_path / "mine/seeds.yml").texts == [texts]


def test_init_keeps_the_users_words_as_they_are_and_overwrites_nothing(tmp_path, capsys):
    texts, seeds = write_stories(tmp_path / "my: texts.jsonl", 1), ["no", "007", "a: b", "#1 ${x}", "it's", "1,4-寿司"]
    command = ["init", str(tmp_path / "mine"), "--label", "${A}: B", "--seeds", *seeds, "--texts", str(texts)]
    assert main(command) == 0
    settings = read_settings(tmp_path / "mine/seeds.yml")
    assert settings.seeds == {"${A}: B": seeds} and settings.texts[0].resolve() == texts
    assert load_project_config(tmp_path / "mine")["workflows"]["all"][0] == "collect"
    assert main(command) == 1 and "already has project.yml" in capsys.readouterr().err

    assert main(["init", str(tmp_path / "example")]) == 0
    assert load_project_config(tmp_path / "example")["workflows"]["all"][:2] == ["example-texts", "collect"]
    for options in (["--label", "X"], ["--label", "X", "--seeds", " "], ["--texts", "absent"], ["--language", "?"]):
        assert main(["init", str(tmp_path / "bad"), *options]) == 1 and not (tmp_path / "bad").exists()


@ci_only("trains a model in a process for each step")
def test_the_project_that_init_writes_runs(tmp_path):
    texts = write_stories(tmp_path / "texts.jsonl")
    assert (
        main(["init", str(tmp_path / "p"), "--label", "DRUG", "--seeds", "heroin", "opium", "--texts", str(texts)]) == 0
    )
    with (tmp_path / "p/seeds.yml").open("a") as seeds:
        seeds.write("encoder: none\n")
    subprocess.run([sys.executable, "-m", "spacy", "project", "run", "all", tmp_path / "p"], check=True)
    assert len(list((tmp_path / "p/packages").glob("en_drug-*.whl"))) == 1


def test_adding_keeps_the_confidences_of_a_model_with_a_temperature():
    source, nlp = trained("idcnn_ner", {"temperature": 3.0}), spacy.blank("en")
    spacy_factors.add_to(nlp, source)
    before, after = ([entity._.confidence for entity in each("They sold heroin.").ents] for each in (source, nlp))
    assert before == after != []
