"""What a learnt model is compared with: term lists used as matchers, and spaCy's `ner`."""

import random
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import filter_spans, fix_random_seed, minibatch
from training import without_blis

from spacy_factors.corpus.lexicon import Lexicon
from spacy_factors.corpus.pretrained import load_space
from spacy_factors.corpus.spaces import look_up, unit
from spacy_factors.evaluation.scores import Score, score
from spacy_factors.formats.gold import GoldText, to_doc
from spacy_factors.workflow.run import Run, saved_settings
from spacy_factors.workflow.steps.vectors import load_spaces, teaching_corpus

NEIGHBOURS = [0, 30, 100, 300, 1000, 3000]


class ListMatcher:
    """Scores term lists on one set of texts, by longest match in any letter case."""

    def __init__(self, language: str, gold: list[GoldText]) -> None:
        self.nlp: Language = spacy.blank(language)
        self.gold = gold
        self.docs: list[Doc] = list(self.nlp.pipe(text.text for text in gold))

    def score(self, terms: dict[str, list[str]]) -> Score:
        matcher = PhraseMatcher(self.nlp.vocab, attr="LOWER")
        for label, phrases in terms.items():
            matcher.add(label, list(self.nlp.tokenizer.pipe(phrases)))
        spans = (filter_spans(matcher(doc, as_spans=True)) for doc in self.docs)
        return score(self.gold, [[(s.start_char, s.end_char, s.label_) for s in found] for found in spans])


def fastent(output: Path, matcher: ListMatcher, pretrained: str | None) -> float:
    """The Fastent recipe's best F1: the seeds and their nearest words, with the space and the number of words chosen
    on the very texts that it is scored on."""
    run = Run(output, settings=saved_settings(output))
    lexicon, seeds = Lexicon(teaching_corpus(run)), run.settings.seeds
    spaces = [load_spaces(run)[0]]
    if pretrained and run.settings.language == "en":
        spaces.append(look_up(load_space(pretrained), lexicon.spellings))
    best = 0.0
    for rows in map(unit, spaces):
        ranked = {}
        for label, terms in seeds.items():
            words = [lexicon.index[word] for term in terms for word in term.lower().split() if word in lexicon.index]
            ranked[label] = [lexicon.words[word] for word in np.argsort(-(rows @ rows[words].mean(axis=0)))]
        for count in NEIGHBOURS:
            best = max(best, matcher.score({label: seeds[label] + ranked[label][:count] for label in seeds}).f1)
    return best


def spacy_ner(texts: list[GoldText], passes: int = 30) -> Language:
    """spaCy's English `ner` with its default model, trained on a few labelled texts."""
    fix_random_seed(0)
    with without_blis():
        nlp = spacy.blank("en")
        nlp.add_pipe("ner")
        examples = [Example(nlp.make_doc(text.text), to_doc(nlp, text)[0]) for text in texts]
        optimizer = nlp.initialize(lambda: examples)
    for _ in range(passes):
        for batch in minibatch(random.sample(examples, len(examples)), 8):
            nlp.update(batch, drop=0.1, sgd=optimizer)
    return nlp
