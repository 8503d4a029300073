"""The tag scheme, the lattice and the losses, against brute force."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_factors.decoding.lattice import Lattice
from spacy_factors.decoding.losses import crf_loss, softmax_loss
from spacy_factors.decoding.ragged import neighbours_of
from spacy_factors.decoding.scheme import UNKNOWN, Spans, allowed_tags, spans_to_tags, tags_to_spans
from spacy_factors.decoding.search import decode, is_all_outside
from tests.support.gradients import check_gradient

LETTERS = "OBILUbilu"
lengths_of = st.lists(st.integers(0, 4), min_size=1, max_size=3).filter(any).map(np.array)
seeds = st.integers(0, 1000)


def is_legal(tags):
    return re.fullmatch("(O|U|BI*L|u|bi*l)*", "".join(LETTERS[tag] for tag in tags))


LEGAL = {length: [tags for tags in product(range(9), repeat=length) if is_legal(tags)] for length in range(5)}


def scored_sequences(emissions, transitions):
    return {
        tags: emissions[range(len(tags)), tags].sum() + transitions[(0, *tags), (*tags, 0)].sum()
        for tags in LEGAL[len(emissions)]
    }


def problem(lengths, seed):
    rng = np.random.default_rng(seed)
    emissions, transitions = rng.normal(size=(lengths.sum(), 9)), rng.normal(size=(9, 9))
    return emissions, transitions, [text for text in np.split(emissions, np.cumsum(lengths)) if len(text)]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4), st.integers(0, 1))))
def test_spans_survive_conversion_to_legal_tags(pieces):
    rows, end = [], 0
    for gap, size, label in pieces:
        rows.append((end + gap, end + gap + size, label))
        end += gap + size
    spans = Spans(*np.array(rows, dtype=int).reshape(-1, 3).T)
    tags = spans_to_tags(spans, end + 1)
    assert is_legal(tags)
    np.testing.assert_array_equal(tags_to_spans(tags), spans)


@given(lengths_of, seeds)
def test_lattice_agrees_with_brute_force(lengths, seed):
    emissions, transitions, texts = problem(lengths, seed)
    tables = [scored_sequences(text, transitions) for text in texts]
    lattice = Lattice(emissions, transitions, lengths)
    assert lattice.log_total == pytest.approx(sum(np.logaddexp.reduce(list(table.values())) for table in tables))
    assert lattice.best_tags().tolist() == [tag for table in tables for tag in max(table, key=table.get)]


@pytest.mark.parametrize("cost", [0, 1.5])
@given(lengths_of, seeds)
def test_confidence_is_the_spans_probability_whatever_the_outside_tag_costs(cost, lengths, seed):
    emissions, transitions, texts = problem(lengths, seed)
    breaks = np.isin(np.arange(len(emissions)), np.cumsum(lengths))
    spans, confidences = decode(
        emissions, transitions, places=np.arange(len(emissions)), breaks=breaks, outside_cost=cost
    )
    expected, offset = {}, 0
    for text in texts:
        table = scored_sequences(text, transitions)
        _, best = max((score - cost * tags.count(0), tags) for tags, score in table.items())
        total = np.logaddexp.reduce(list(table.values()))
        for start, end, label in zip(*tags_to_spans(np.array(best)), strict=True):
            agreeing = [score for tags, score in table.items() if tags[start:end] == best[start:end]]
            expected[offset + start, offset + end, label] = np.exp(np.logaddexp.reduce(agreeing) - total)
        offset += len(text)
    assert dict(zip(zip(*spans, strict=True), confidences, strict=True)) == pytest.approx(expected)


@given(lengths_of, seeds)
def test_crf_loss_sums_over_what_agrees_with_partial_labels(lengths, seed):
    emissions, transitions, texts = problem(lengths, seed)
    rng, expected, known = np.random.default_rng(seed), 0.0, []
    for text in texts:
        table = scored_sequences(text, transitions)
        gold = np.where(rng.random(len(text)) < 0.4, UNKNOWN, list(table)[rng.integers(len(table))])
        agreeing = [score for tags, score in table.items() if ((gold == tags) | (gold == UNKNOWN)).all()]
        expected += np.logaddexp.reduce(list(table.values())) - np.logaddexp.reduce(agreeing)
        known += gold.tolist()
    loss, _, _ = crf_loss(emissions, transitions, allowed_tags(np.array(known), 9), lengths)
    assert loss == pytest.approx(expected, abs=1e-9)


def test_loss_gradients():
    lengths = np.array([3, 0, 1, 4])
    emissions, transitions, _ = problem(lengths, 0)
    allowed = allowed_tags(np.array([1, 3, UNKNOWN, 8, UNKNOWN, 0, UNKNOWN, 4]), 9)
    _, d_emissions, d_transitions = crf_loss(emissions, transitions, allowed, lengths)
    for array, gradient in [(emissions, d_emissions), (transitions, d_transitions)]:
        check_gradient(lambda: crf_loss(emissions, transitions, allowed, lengths)[0], array, gradient, samples=40)
    gradient = softmax_loss(emissions, allowed)[1]
    check_gradient(lambda: softmax_loss(emissions, allowed)[0], emissions, gradient)
    assert not gradient[2].any()


@given(lengths_of, st.integers(1, 5))
def test_neighbours_stay_in_their_own_sequence(lengths, distance):
    texts = np.arange(len(lengths)).repeat(lengths).tolist()
    places = [[item - distance, item, item + distance] for item in range(len(texts))]
    expected = [[n if 0 <= n < len(texts) and texts[n] == texts[row[1]] else -1 for n in row] for row in places]
    assert neighbours_of(lengths, distance).tolist() == expected


def test_huge_scores_and_long_texts_stay_finite(rng):
    emissions = rng.normal(0, 500, (3000, 5)).astype("float32")
    results = crf_loss(emissions, rng.normal(size=(5, 5)), allowed_tags(np.zeros(3000), 5), np.array([3000]))
    assert all(np.isfinite(result).all() for result in results)


def test_skipping_certain_tokens_changes_no_span(rng):
    emissions = rng.normal(size=(500, 9))
    emissions[rng.random(500) < 0.6, 0] += 20
    transitions, none = rng.normal(0, 0.5, (9, 9)), np.zeros(500, bool)
    spans, _ = decode(emissions, transitions, places=np.arange(500), breaks=none)
    assert len(spans.starts) > 50
    np.testing.assert_array_equal(spans, tags_to_spans(Lattice(emissions, transitions, np.array([500])).best_tags()))


def test_the_search_is_skipped_only_where_it_would_find_nothing(rng):
    verdicts = []
    for _ in range(300):
        emissions, transitions = rng.normal(size=(3, 5)), rng.normal(0, 0.5, (5, 5))
        emissions[:, 0] += rng.uniform(0, 6)
        verdicts.append(is_all_outside(emissions, transitions))
        assert not (verdicts[-1] and Lattice(emissions, transitions, np.array([3])).best_tags().any())
    assert 30 < sum(verdicts) < 270
