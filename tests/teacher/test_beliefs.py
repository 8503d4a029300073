"""How seeds, answers, lists and labelled texts change the rule's beliefs."""

import numpy as np
import pytest
import spacy
from scipy.special import expit, log_expit

from spacy_factors.corpus.lexicon import Lexicon
from spacy_factors.corpus.spaces import unit
from spacy_factors.corpus.tokenized import TokenizedCorpus
from spacy_factors.decoding.scheme import Spans
from spacy_factors.formats.spelling import fold
from spacy_factors.teacher.adaptation import fit
from spacy_factors.teacher.answers import Answer
from spacy_factors.teacher.brief import Brief, Known
from spacy_factors.teacher.candidates import Candidates
from spacy_factors.teacher.diagnostics import diagnose
from spacy_factors.teacher.known import find_known
from spacy_factors.teacher.list_evidence import list_evidence
from spacy_factors.teacher.questions import Questioner
from spacy_factors.teacher.sampling import Limits, choose_passages
from spacy_factors.teacher.settings import Adaptation, Listing, TeacherSettings
from spacy_factors.teacher.teacher import Teacher

CORPUS = TokenizedCorpus.tokenize(
    spacy.blank("en"), ["neon , hydrochloric acid , acid , Go , go , argon , oak , elm , AB12"]
)
# Each span's first token and end, its log odds, and a group of phrases that are alike.
SPANS = [(0, 1, 4, 0), (2, 4, 1, 1), (3, 4, -1, 1), (5, 6, 1, 1), (7, 8, -2, 2), (9, 10, -5, 3), (11, 12, 2, 0)]
SPANS += [(13, 14, -1.5, 4), (15, 16, -1.5, 4), (17, 18, -6, 5)]


def teacher_for(brief=None, known=None, sureness=1, fitted=(), **given):
    starts, ends, log_odds, groups = map(np.array, zip(*SPANS, strict=True))
    spellings, examples, phrases, counts = np.unique(
        list(map(CORPUS.text, starts, ends, strict=True)), return_index=True, return_inverse=True, return_counts=True
    )
    features = unit(np.hstack([np.eye(6)[groups[examples]], np.eye(len(examples))]))
    reasons = np.full(len(examples), "")
    spans = starts, ends, phrases, sureness * log_odds, np.ones(len(starts))
    candidates = Candidates(*spans, spellings, counts, features, reasons, np.array(fitted))
    brief = brief or Brief("X", ["neon"], **given)
    return Teacher([brief], [candidates], known or Known.nothing(len(CORPUS.tokens)), TeacherSettings())


def entities(teacher, **verdicts):
    answers = {fold(term): Answer(term, "X" if is_yes else None) for term, is_yes in verdicts.items()}
    return list(map(CORPUS.text, *teacher.label(answers).spans[:2], strict=True))


def test_a_no_to_a_word_leaves_a_longer_name_whole():
    assert entities(teacher_for()) == ["neon", "hydrochloric acid", "acid", "argon"]
    assert entities(teacher_for(), acid=False) == ["neon", "hydrochloric acid", "argon"]


def test_the_fitted_tagger_counts_by_the_number_of_labelled_entities():
    # Only it takes "oak" for an entity. The labelled entities lie beyond the tokens of the candidates.
    fitted, size = [0.99 if start == 13 else expit(log_odds) for start, _, log_odds, _ in SPANS], len(CORPUS.tokens)

    def with_labelled(count):
        places = size + np.arange(count)
        known = Known(Spans(places, places + 1, np.zeros(count, int)), np.arange(size + count) >= size)
        return entities(teacher_for(known=known, fitted=fitted))

    assert "oak" not in with_labelled(5)
    assert with_labelled(500) == [*entities(teacher_for()), "oak"]


def test_training_keeps_more_of_a_fitted_taggers_doubt():
    places = len(CORPUS.tokens) + np.arange(500)
    known = Known(Spans(places, places + 1, 0 * places), np.arange(places[-1] + 1) >= places[0])
    agreeing = [expit(log_odds) for _, _, log_odds, _ in SPANS]
    rules, both = (teacher_for(known=known, fitted=own).label({}).annotation for own in ((), agreeing))
    assert np.array_equal(rules.spans, both.spans)
    assert (np.sign(both.shares - 0.5) == np.sign(rules.shares - 0.5)).all()
    assert (abs(both.shares - 0.5) < abs(rules.shares - 0.5)).all()


def test_the_fitted_tagger_is_discounted_if_the_labelled_texts_are_rich_in_the_label():
    def oak(others):
        # "neon" alone is labelled. The more other tokens there are, the rarer the label is among them.
        labelled = np.arange(len(CORPUS.tokens) + others) == 0
        known = Known(Spans(*np.array([[0], [1], [0]])), labelled)
        return teacher_for(known=known, fitted=[0.9] * len(SPANS)).probabilities({})[0][7]

    assert oak(others=10_000) < 0.97 * oak(others=0)


def test_a_counter_example_trims_its_own_part_of_the_class():
    assert entities(teacher_for(counter_examples=["acid"])) == ["neon", "hydrochloric acid", "argon"]


def test_a_yes_holds_for_its_capitals_and_moves_phrases_that_are_alike():
    found = entities(teacher_for(), Go=True, oak=True)
    assert {"Go", "oak", "elm"} <= set(found) and "go" not in found


def test_listed_terms_are_evidence_and_no_more():
    found = entities(teacher_for(terms=["Go", "go", "oak"]))
    assert {"Go", "oak", "argon"} <= set(found) and "go" not in found


def test_a_list_counts_against_a_group_of_phrases_that_it_lacks(rng):
    groups = np.arange(200) // 100
    features = unit(np.eye(2, 20)[groups] + rng.normal(size=(200, 20)) / 8)
    given = features, np.where(np.arange(200) < 40, 3.0, 0.5), np.ones(200)

    def beliefs(listed):
        return given[1] + sum(list_evidence(*given, listed, settings=Listing(), adaptation=Adaptation()))

    half, few = beliefs((groups == 0) & (np.arange(200) % 2 == 0)), beliefs(np.arange(200) < 2)
    unlisted = (groups == 0) & (np.arange(200) % 2 == 1)
    assert half[unlisted].mean() > 0 and half[groups == 1].max() < -1 and few[groups == 1].mean() > -0.5


def test_without_growth_only_the_given_names_are_found():
    assert entities(teacher_for(terms=["argon"], grow=False), elm=True) == ["neon", "argon", "elm"]


def test_a_patterns_matches_and_labelled_texts_overrule_the_rule():
    brief = Brief("X", ["neon"], patterns=[r"[A-Z]{2}\d+"])
    assert entities(teacher_for(brief, find_known(CORPUS, [brief], [])))[-1] == "AB12"
    passage = tuple(CORPUS.words(0, 18)), [(3, 4, "X"), (9, 10, "X")], [True] * 18
    assert entities(teacher_for(brief, find_known(CORPUS, [brief], [passage]))) == ["acid", "go"]


def test_questions_are_whole_names_and_start_with_the_doubtful():
    questions = list(Questioner(teacher_for(), CORPUS).refit({}).questions(answered={"oak"}))
    terms = [question.term for question in questions]
    assert terms[:2] == ["acid", "hydrochloric acid"] and not {"neon", "oak", "go"} & set(terms)
    assert questions[1].contexts[0][:2] == ("neon , ", "hydrochloric acid")


def test_the_warning_about_a_classs_extent_ends_when_answers_settle_it():
    teacher = teacher_for(sureness=0.35)
    settled = {fold(term): Answer(term, None) for term in ("acid", "hydrochloric acid", "Go", "oak", "elm")} | {
        "argon": Answer("argon", "X")
    }
    notes = [[note for note in diagnose(teacher, teacher.label(own)) if "unsure" in note] for own in ({}, settled)]
    assert "spacy-factors review" in notes[0][0] and not notes[1]


def test_the_regression_ends_where_its_gradient_is_zero(rng):
    rows = rng.normal(size=(30, 5))
    kernel, offsets, targets, weights = rows @ rows.T + np.eye(30), rng.normal(size=30), rng.random(30), rng.random(30)

    def loss(coefficients):
        log_odds = offsets + kernel @ coefficients
        misfit = -weights @ (targets * log_expit(log_odds) + (1 - targets) * log_expit(-log_odds))
        return misfit + coefficients @ kernel @ coefficients / 2

    best = fit(kernel, offsets, targets, weights)
    slopes = [(loss(best + step) - loss(best - step)) / 2e-5 for step in 1e-5 * np.eye(30)]
    assert slopes == pytest.approx(np.zeros(30), abs=1e-3)
    assert best == pytest.approx(weights * (targets - expit(offsets + kernel @ best)), abs=1e-3)


def test_the_sample_keeps_to_its_limit_and_prefers_seeds_and_new_words(rng):
    texts = ["same old words"] * 2000 + [f"new w{number} here" for number in range(50)] * 2 + ["a seed"]
    lexicon = Lexicon(TokenizedCorpus.tokenize(spacy.blank("en"), texts))
    space = rng.normal(size=(len(lexicon.words), 8)).astype("float32")
    chosen = choose_passages(lexicon, [space], [Brief("X", ["seed"])], limits=Limits(sample=1000, whole=2000))
    assert lexicon.corpus.select(chosen).lengths.sum() < 1000
    assert len(set(lexicon.ids[lexicon.corpus.positions(chosen)])) == len(lexicon.words)
