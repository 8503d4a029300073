import pickle
import re

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_factors.pipeline.loading import blank_pipeline
from spacy_factors.pipeline.tokenizer import CACHED_WORDS, PLAIN_WORD, quicken

PIECES = [*"aAbIsx15  \n.,-/'\"($&:é", "km", "US", "Rp", "nya", "n't", "'s", "dont", "Mr", "com", "http://", "pm"]


def tokens(nlp, text):
    return [(token.text, token.whitespace_, token.norm_) for token in nlp(text)]


@pytest.mark.parametrize("language", ["en", "da", "de", "es", "fr", "id", "zh"])
def test_the_tokens_are_spacys(language):
    stock, quick = spacy.blank(language), quicken(spacy.blank(language))

    @settings(max_examples=200, derandomize=True, deadline=None)
    @given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
    def check(text):
        assert tokens(quick, text) == tokens(stock, text)

    check()


@pytest.mark.parametrize("language", ["en", "de", "zh"])
def test_the_words_attributes_are_spacys(language):
    stock, quick = (nlp.vocab.lex_attr_getters for nlp in (spacy.blank(language), quicken(spacy.blank(language))))

    @settings(max_examples=300, derandomize=True, deadline=None)
    @given(st.lists(st.sampled_from([*PIECES, "aaaaa", "@", "a" * 50, "ß"]), min_size=1, max_size=6).map("".join))
    def check(word):
        assert [getter(word) for getter in quick.values()] == [getter(word) for getter in stock.values()]

    check()


def test_plain_words_skip_the_rules_after_loading_too(tmp_path):
    blank_pipeline("en").to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert nlp.tokenizer.max_cache_size == CACHED_WORDS
    assert pickle.loads(pickle.dumps(nlp)).tokenizer.token_match.__self__ == PLAIN_WORD
    assert [rule for rule, _ in nlp.tokenizer.explain("Sold iPhones")] == ["TOKEN_MATCH", "TOKEN"]


def test_a_rule_added_later_takes_effect(tmp_path):
    blank_pipeline("en").to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert len(nlp("greenish")) == 1
    nlp.tokenizer.suffix_search = re.compile("(?<=[a-z]{3})ish$").search
    nlp.to_disk(tmp_path)
    for each in (nlp, spacy.load(tmp_path)):
        assert [token.text for token in each("greenish")] == ["green", "ish"]


def test_words_that_only_punctuation_joins_are_split():
    nlp, stock = blank_pipeline("en"), spacy.blank("en")
    for words in ["( Python ) and", "( Rust ) , Go", "Oslo ; Bergen", "C++ / Java", "Peru , 1990", "Java / Scala ,"]:
        assert [token.text for token in nlp(words.replace(" ", ""))] == words.split()
    text = "Don't (ever) pay $1,200.50 for ASP.NET, 1,4-dioxane or C++ :) See http://a.org/b?c=1;d, e.g. at 5pm!"
    assert tokens(nlp, text) == tokens(stock, text)


@pytest.mark.parametrize("rule", [re.compile("(?<=[a-z])ish$").search, lambda word: re.search("ish$", word)])
def test_a_rule_that_splits_plain_words_still_does(rule):
    nlp = spacy.blank("en")
    nlp.tokenizer.suffix_search = rule
    assert [token.text for token in quicken(nlp)("greenish")] == ["green", "ish"]
