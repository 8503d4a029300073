"""The whole path, from a seeds file to a wheel."""

import json
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest
import spacy
from spacy.strings import get_string_id
from weasel.util import load_project_config

import spacy_factors
from spacy_factors.cli import main
from spacy_factors.cli.learning import STEP_NAMES
from spacy_factors.corpus.tokenized import TokenizedCorpus
from spacy_factors.errors import InputError, SpacyFactorsError
from spacy_factors.teacher.rule.weights import SHIPPED, Rule
from spacy_factors.teacher.settings import RULE_VARIABLE, TeacherSettings
from spacy_factors.workflow.learn import STEPS, load_settings
from spacy_factors.workflow.run import open_run, saved_settings
from tests.support.helpers import run_until, steps_run
from tests.support.stories import CITIES, DRUGS, NOUNS, PRIVATE, RARE_WORD, SEEDS, stories, write_jsonl, write_stories


def test_discovers_the_classes_and_explains_each_term(learnt):
    for label, members in [("DRUG", DRUGS), ("CITY", CITIES)]:
        found = {term.term for term in learnt.terms if term.label == label and term.decision == "keep"}
        assert len(found & set(members)) >= 0.9 * len(found | set(members))
    assert all(term.count and term.term.lower() in term.example.lower() for term in learnt.terms)
    assert all(term.reason for term in learnt.terms if term.decision != "keep")


def test_the_model_finds_listed_and_unseen_names(learnt):
    doc = spacy.load(learnt.model)("She moved from Prague to Tallinn and injected black tar for a high .")
    assert [(e.text, e.label_) for e in doc.ents] == [("Prague", "CITY"), ("Tallinn", "CITY"), ("black tar", "DRUG")]


def test_without_gold_no_score_is_advertised(learnt):
    with zipfile.ZipFile(learnt.wheel) as wheel:
        texts = {
            name: wheel.read(name).decode() for name in wheel.namelist() if name.endswith(("meta.json", "METADATA"))
        }
    assert learnt.accuracy is None and len(texts) == 3
    assert all("Accuracy is unknown" in text and "ents_f" not in text.lower() for text in texts.values())
    assert "Accuracy is unknown" in learnt.report.read_text()


def test_the_wheel_holds_nothing_of_this_machine_and_of_the_texts_only_kept_terms(learnt):
    with zipfile.ZipFile(learnt.wheel) as wheel:
        content = b"".join(wheel.read(name) for name in wheel.namelist())
    assert b"Requires-Dist: spacy-factors>=" in content
    for secret in [*PRIVATE, NOUNS[0], "an_author", learnt.model.parents[2].name]:
        assert secret.encode() not in content


def test_the_model_confirms_no_word_or_ending_from_only_a_few_texts(learnt):
    layers = list(spacy.load(learnt.model).pipeline[0][1].model.walk())
    slots = [layer.attrs["seen"] for layer in layers if len(layer.attrs.get("seen", ()))]
    tables = [
        keys for layer in layers for name in ("keys", "vocabulary") if (keys := layer.attrs.get(name)) is not None
    ]

    def is_confirmed(guess):
        key = get_string_id(guess)
        return any(seen[key % len(seen)] for seen in slots) or any(key in keys for keys in tables)

    assert is_confirmed("airport") and is_confirmed("ort")
    assert not is_confirmed(RARE_WORD) and not is_confirmed(RARE_WORD[-3:])


def test_a_packaged_pipeline_loads_without_the_workflow(learnt, tmp_path):
    zipfile.ZipFile(learnt.wheel).extractall(tmp_path)
    code = "import en_drug_city, sys; print(en_drug_city.load()('He injected heroin for a high .').ents, *sys.modules)"
    found, *modules = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert found == "(heroin,)"
    assert not {"gensim", "praw", "nltk", "onnxruntime", "spacy_factors.workflow"} & set(modules)


def test_a_second_run_skips_every_step_and_prints_the_result(project, log, capsys):
    assert main(["learn", str(project / "seeds.yml"), "--output", str(project / "out")]) == 0
    assert steps_run(log) == []
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("ketamine", " CITY]", "Accuracy is unknown", "pip install", ".whl"))


def test_a_change_reruns_only_the_steps_that_depend_on_it(project, log):
    seeds = project / "seeds.yml"
    run_until("annotate", project, random_seed=1)
    assert steps_run(log) == []
    seeds.write_text(seeds.read_text().replace("cocaine", "opium") + "# a comment\n")
    run_until("annotate", project, random_seed=1)
    assert steps_run(log) == ["candidates", "expand", "annotate"]
    run_until("annotate", project, texts=write_stories(project / "more.jsonl", 600))
    assert steps_run(log) == ["collect", "vectors", "read", "candidates", "expand", "annotate"]


def test_other_weights_or_settings_of_the_teacher_rerun_it(project, log, monkeypatch):
    rule = Rule.load(SHIPPED)
    rule._replace(extent=rule.extent + 0.1).save(project / "rule.npz")
    monkeypatch.setenv(RULE_VARIABLE, str(project / "rule.npz"))
    run_until("expand", project)
    assert steps_run(log) == ["candidates", "expand"]
    monkeypatch.setattr("spacy_factors.workflow.steps.candidates.TEACHER", TeacherSettings(entity=0.5))
    run_until("expand", project)
    assert steps_run(log) == ["candidates", "expand"]


def test_the_saved_settings_repeat_the_last_run_from_any_folder(tmp_path, monkeypatch, log):
    monkeypatch.chdir(tmp_path)
    Path("seeds.yml").write_text(SEEDS.replace("cocaine", "cocaine, 'a, b', 007") + "name: mine\npackages: wheels")
    Path("few.vec").write_text("heroin 1 2\nOslo 2 1\n")
    run_until("expand", Path(), texts=write_stories(Path("texts.jsonl"), 300), vectors="few.vec", random_seed=3)
    monkeypatch.chdir(tmp_path / "out")
    log.clear()
    with open_run(saved_settings(Path()), Path()) as run:
        for name in ("collect", "vectors", "read", "expand"):
            STEPS[name](run)
    assert (steps_run(log), run.settings.name, run.packages) == ([], "mine", tmp_path / "wheels")


def test_another_process_gets_the_same_terms_and_annotations(learnt, tmp_path):
    (tmp_path / "seeds.yml").write_text(SEEDS + "texts: texts.jsonl")
    lines = write_stories(tmp_path / "texts.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "texts.jsonl").write_text("".join(lines[::-1] + lines[:50]))
    code = "import sys, pathlib, tests.support.helpers as h; h.run_until('annotate', pathlib.Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    for name in ("terms.csv", "corpus/train.spacy", "corpus/dev.spacy"):
        assert (tmp_path / "out" / name).read_bytes() == (learnt.model.parent / name).read_bytes()


def test_gold_is_kept_out_of_training_and_gives_real_scores(project):
    gold = list(stories(100))
    gold[0]["text"] = gold[0]["text"].upper()
    for row in gold[:20]:
        row["spans"] = []
    copied = {"text": f"Somebody else once wrote these very words. {gold[50]['text']}"}
    texts = [write_stories(project / "texts.jsonl"), write_jsonl(project / "quotes.jsonl", [copied])]
    learnt = spacy_factors.learn(
        project / "seeds.yml", texts, project / "out", gold=write_jsonl(project / "gold.jsonl", gold)
    )

    corpus = TokenizedCorpus.load(project / "out" / "work" / "collect" / "corpus.npz")
    everything = corpus.text(0, len(corpus.tokens)).lower()
    assert not any(row["text"].lower() in everything for row in gold)
    nlp = spacy.load(learnt.model)
    wanted = {(n, s["start"], s["end"], s["label"]) for n, row in enumerate(gold) for s in row["spans"]}
    found = {(n, e.start_char, e.end_char, e.label_) for n, row in enumerate(gold) for e in nlp(row["text"]).ents}
    f1 = 2 * len(wanted & found) / (len(wanted) + len(found))
    assert 0.7 < f1 < 1
    confidences = [entity._.confidence for row in gold for entity in nlp(row["text"]).ents]
    assert sum(confidences) / len(found) == pytest.approx(len(wanted & found) / len(found), abs=0.03)
    assert [learnt.accuracy["f"], nlp.meta["performance"]["ents_f"]] == pytest.approx([f1, f1])
    scores = json.loads((project / "out" / "scores.json").read_text())
    on_gold = {name: result["gold"]["f"] for name, result in scores["recognizers"].items()}
    assert len(on_gold) == 2 and learnt.accuracy["f"] == on_gold[scores["shipped"]]
    # The faster recogniser may ship with a lower score, where the paired test finds no difference. The slower may not.
    assert scores["shipped"] == "idcnn_ner" or on_gold["factored_ner"] > on_gold["idcnn_ner"]
    assert list(learnt.wheel.parent.iterdir()) == [learnt.wheel]


def test_failed_training_leaves_the_previous_model(project):
    run = run_until("annotate", project)
    before = (run.model / "meta.json").read_text()
    (run.corpus / "dev.spacy").write_bytes(b"damaged")
    with pytest.raises(SpacyFactorsError, match=r"Training .* stopped"):
        run_until("package", project)
    assert (run.model / "meta.json").read_text() == before


def test_the_report_shows_text_as_text(project):
    seeds = project / "seeds.yml"
    seeds.write_text(seeds.read_text().replace("cocaine", "cocaine, <script>x</script>"))
    page = run_until("evaluate", project).report.read_text()
    assert "&lt;script&gt;x" in page and "<script" not in page


def test_a_folder_is_neither_taken_over_nor_shared(project):
    settings = load_settings(project / "seeds.yml")
    (project / "mine" / "model").mkdir(parents=True)
    with pytest.raises(InputError, match="already has model"), open_run(settings, project / "mine"):
        pass
    with open_run(settings, project / "out"), pytest.raises(InputError, match="Another run"):
        run_until("collect", project)


@pytest.mark.parametrize(
    ("seeds", "arguments", "message"),
    [
        (SEEDS, [], "Pass --texts"),
        (SEEDS, ["--texts", "absent.txt"], "absent.txt do not exist. Check the path"),
        (SEEDS, ["--texts", "short.txt"], "too little text: 3 tokens. Add more"),
        (SEEDS, ["--texts", "empty.txt"], "too little text: 0 tokens"),
        (SEEDS, ["--texts", "texts.jsonl", "--gold", "absent.jsonl"], "Cannot read absent.jsonl"),
        (SEEDS, ["--texts", "texts.jsonl", "--vectors", "absent.vec"], "neither a file nor a spaCy pipeline"),
        (
            SEEDS.replace("DRUG", "A").replace("CITY", "B"),
            ["--texts", "texts.jsonl", "--gold", "gold.jsonl"],
            "Name the seeds' labels",
        ),
        (SEEDS.replace(": en", ": english"), ["--texts", "texts.jsonl"], "Use a code such as en"),
        ("labels: {X: [herion]}", ["--texts", "texts.jsonl"], "occurs nowhere in the texts. Did you mean heroin?"),
    ],
)
def test_a_users_mistake_gets_one_message(tmp_path, monkeypatch, capsys, seeds, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name, content in {"seeds.yml": seeds, "short.txt": "heroin and Oslo", "empty.txt": ""}.items():
        (tmp_path / name).write_text(content)
    write_stories(tmp_path / "texts.jsonl", 200)
    write_jsonl(tmp_path / "gold.jsonl", stories(5))
    assert main(["learn", "seeds.yml", *arguments]) == 1
    assert message in capsys.readouterr().err


def test_the_project_runs_the_same_steps_as_learn():
    project = load_project_config(Path(__file__).parents[2])
    assert project["workflows"]["all"][1:] == [*STEP_NAMES, "summary"] == [*STEPS, "summary"]
    scripts = {command["name"]: command["script"][0] for command in project["commands"]}
    assert all(scripts[name].startswith(f"python -m spacy_factors step {name} ") for name in STEP_NAMES)


def test_a_corpus_past_the_limit_is_sampled(tmp_path, monkeypatch, log):
    monkeypatch.setattr("spacy_factors.workflow.collection.corpus_builder.MOST_CHARACTERS", 20_000)
    (tmp_path / "seeds.yml").write_text(SEEDS)
    run = run_until("collect", tmp_path, texts=write_stories(tmp_path / "texts.jsonl"))
    corpus = TokenizedCorpus.load(run.work("collect") / "corpus.npz")
    assert 19_000 < len(corpus.text(0, len(corpus.tokens))) < 20_000
    assert "Using a random 20,000 characters" in log.text


def test_tag_writes_one_line_for_each_text(learnt, tmp_path, capsys):
    lines = ['{"text": "He injected heroin for a high ."}', "", "{broken", '{"text": "\\ud83d"}', '{"text": ""}']
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    command = ["tag", str(learnt.model), str(tmp_path / "in.jsonl"), "--output"]
    assert main([*command, str(tmp_path / "out.jsonl")]) == 0
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    span = {"start": 12, "end": 18, "label": "DRUG", "name": "heroin", "confidence": pytest.approx(1, abs=0.1)}
    assert rows[0]["spans"] == [span]
    assert [(row["text"], "error" in row) for row in rows[1:]] == [("", True), ("\ud83d", True), ("", False)]
    assert "in.jsonl, line 3" in capsys.readouterr().err
    assert main([*command, str(tmp_path / "in.jsonl")]) == 1
    assert (tmp_path / "in.jsonl").read_text() == "\n".join(lines)


@pytest.mark.parametrize("space", ["  ", " \t ", "\xa0"])
def test_extra_spaces_change_no_entity(learnt, space):
    nlp = spacy.load(learnt.model)
    for row in stories(40, seed=3):
        plain, spaced = nlp(row["text"]).ents, nlp(space + row["text"].replace(" ", space) + space).ents
        assert [(e.text, e.label_) for e in plain] == [(e.text.replace(space, " "), e.label_) for e in spaced]


def test_wrapping_a_paragraph_changes_no_entity(learnt):
    nlp, text = spacy.load(learnt.model), " ".join(row["text"] for row in stories(40, seed=3))
    wrapped = nlp(textwrap.fill(text, 40)).ents
    assert [entity.text for entity in nlp(text).ents] == [entity.text.replace("\n", " ") for entity in wrapped]
