"""The tagger that is fitted to labelled texts."""

import numpy as np
import spacy

from spacy_factors.corpus.lexicon import Lexicon
from spacy_factors.corpus.tokenized import TokenizedCorpus
from spacy_factors.decoding.scheme import Spans
from spacy_factors.layers.types import Sequences
from spacy_factors.teacher import fitting
from spacy_factors.teacher.brief import Known
from spacy_factors.teacher.reading import read_passages
from spacy_factors.teacher.rule.tokens import appearance
from spacy_factors.teacher.settings import Fitting
from tests.support.gradients import check_parameters, randomize

NAMES = ["oak", "red maple", "elm", "horse chestnut tree"]
FRAMES = ["We planted {} there", "The {} fell", "A red tree is no {}", "{} grows here"]


def test_it_labels_the_other_texts_and_leaves_a_rare_label_to_the_rule(rng):
    texts = [FRAMES[frame].format(NAMES[name]) for frame, name in rng.integers(4, size=(200, 2))]
    lexicon = Lexicon(TokenizedCorpus.tokenize(spacy.blank("en"), texts))
    space = rng.normal(size=(len(lexicon.words), 16)).astype("float32")
    sample = read_passages(lexicon, np.arange(len(texts)), [space], None)
    starts, ends, _ = sample.finder.find(NAMES)
    labelled = np.arange(len(sample.ids)) < sample.corpus.starts[100]
    known = Known(Spans(*np.array([starts, ends, 0 * starts])[:, labelled[starts]]), labelled)
    state = np.random.get_state()[1].copy()

    trees, rare = fitting.fit_tagger(sample, appearance(sample, []), known, 2, Fitting())
    assert set(zip(*trees.above(0.5), strict=True)) == set(zip(starts, ends, strict=True))
    assert rare is None
    assert (np.random.get_state()[1] == state).all()


def test_gradients(rng):
    tagger, sequences = fitting._tagger(5, 4, 3), Sequences(rng.normal(size=(7, 5)), np.array([3, 4]))
    randomize(tagger, rng)
    direction = rng.normal(size=(7, 3))
    tagger.begin_update(sequences)[1](direction)
    check_parameters(tagger, lambda: np.vdot(tagger.predict(sequences), direction))
