"""A tagger that is fitted to the user's labelled texts. It reads the encoder's states, so it is too slow to ship."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from scipy.special import expit
from thinc.api import Model, set_dropout_rate

from spacy_factors.corpus.tokenized import TokenizedCorpus
from spacy_factors.decoding.ragged import batches, ranges
from spacy_factors.layers.convolution import Convolution
from spacy_factors.layers.dense import Dense, initialize_sized
from spacy_factors.layers.dropout import Dropout
from spacy_factors.layers.types import Backprop, Sequences
from spacy_factors.pipeline.optimizer import make_muon
from spacy_factors.teacher.brief import Known
from spacy_factors.teacher.rule.proposals import SpanScores
from spacy_factors.teacher.sample import Sample
from spacy_factors.teacher.settings import Fitting

BATCH_TOKENS = 512
# A token starts out this far from being in an entity, in log odds.
PRIOR = -4.0


def fit_tagger(
    sample: Sample, looks: np.ndarray, known: Known, labels: int, settings: Fitting
) -> list[SpanScores | None]:
    """Each label's scores for any span, or None if too few of its entities are labelled. looks: the `appearance`."""
    enough = np.bincount(known.spans.labels[known.labelled[known.spans.starts]], minlength=labels) >= settings.fewest
    if not enough.any():
        return [None] * labels
    # The layers draw from NumPy's global generator, which belongs to the caller.
    state = np.random.get_state()
    try:
        np.random.seed(0)
        log_odds = _fitted_log_odds(sample, looks, known, labels, settings)
    finally:
        np.random.set_state(state)
    return [SpanScores(sample, log_odds[:, [label, -1]]) if enough[label] else None for label in range(labels)]


def _fitted_log_odds(sample: Sample, looks: np.ndarray, known: Known, labels: int, settings: Fitting) -> np.ndarray:
    """(tokens, labels + 1) that the token has each label, and that it continues the name before it."""
    corpus, inputs = sample.corpus, _Inputs(sample, looks, settings)
    taggers = [_trained(corpus, inputs, known, labels, settings) for _ in range(settings.taggers)]
    log_odds = []
    for part in batches(corpus.lengths, 4 * BATCH_TOKENS):
        sequences = Sequences(inputs[ranges(corpus.starts[part], corpus.lengths[part])], corpus.lengths[part])
        log_odds.append(np.mean([tagger.predict(sequences) for tagger in taggers], axis=0))
    return np.vstack(log_odds)


def _trained(corpus: TokenizedCorpus, inputs: _Inputs, known: Known, labels: int, settings: Fitting) -> Model:
    targets, weights = _targets(known, labels)
    (passages,) = np.logical_or.reduceat(known.labelled, corpus.starts).nonzero()
    tagger = _tagger(inputs[:1].shape[1], settings.width, labels + 1)
    set_dropout_rate(tagger, settings.dropout)
    optimizer = make_muon(L2=settings.decay)
    steps = np.clip(settings.passes * known.labelled.sum() // BATCH_TOKENS, *settings.steps)
    for step, batch in enumerate(islice(_shuffled(passages, corpus.lengths), steps)):
        rows = ranges(corpus.starts[batch], corpus.lengths[batch])
        log_odds, backprop = tagger.begin_update(Sequences(inputs[rows], corpus.lengths[batch]))
        backprop((expit(log_odds) - targets[rows]) * weights[rows])
        optimizer.learn_rate = settings.learn_rate * (1 - step / steps)
        tagger.finish_update(optimizer)
    return tagger


def _shuffled(passages: np.ndarray, lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Endless batches of the passages."""
    while True:
        order = np.random.permutation(passages)
        yield from (order[part] for part in batches(lengths[order], BATCH_TOKENS))


class _Inputs:
    """Each token's state, its word's mean state and vector, and its looks. Rows are made when they are asked for."""

    def __init__(self, sample: Sample, looks: np.ndarray, settings: Fitting) -> None:
        self._sample, self._settings = sample, settings
        self._looks = ((looks - looks.mean(axis=0)) / (looks.std(axis=0) + 0.05)).clip(-4, 4)

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        forms, (own, mean, vector) = self._sample.forms, self._settings.scales
        words = forms.of_token[rows]
        parts = [own * self._sample.states[rows], mean * forms.states[words], vector * forms.vectors[words]]
        return np.hstack([*parts, self._looks[rows]], dtype=np.float32)


def _targets(known: Known, labels: int) -> tuple[np.ndarray, np.ndarray]:
    """Two (tokens, labels + 1) arrays: the right outputs, and which of them are known."""
    starts, ends, numbers = (column[known.labelled[known.spans.starts]] for column in known.spans)
    targets, weights = np.zeros((2, len(known.labelled) + 1, labels + 1), dtype=np.float32)
    targets[ranges(starts, ends - starts), numbers.repeat(ends - starts)] = 1
    targets[ranges(starts + 1, ends - starts - 1), labels] = 1
    weights[:-1, :labels] = known.labelled[:, None]
    # Only within an entity and at its edges is it known whether a token continues a name.
    weights[ranges(starts, ends - starts + 1), labels] = 1
    return targets, weights


def _tagger(inputs: int, width: int, outputs: int) -> Model[Sequences, np.ndarray]:
    projection, convolution, head = Dense(width=width), Convolution(), Dense(width=outputs)
    initialize_sized(projection, nI=inputs)
    initialize_sized(convolution, nI=width)
    initialize_sized(head, nI=width)
    bias: Any = head.get_param("b")
    bias[:-1] = PRIOR
    return Model("fitted_tagger", _forward, layers=[Dropout(), projection, convolution, head])


def _forward(model: Model, sequences: Sequences, is_train: bool) -> tuple[np.ndarray, Backprop]:
    dropout, projection, convolution, head = model.layers
    X, backprop_projection = projection(dropout(sequences.rows, is_train)[0], is_train)
    states, backprop_convolution = convolution(Sequences(X, sequences.lengths), is_train)
    log_odds, backprop_head = head(states, is_train)
    return log_odds, lambda d_log_odds: backprop_projection(backprop_convolution(backprop_head(d_log_odds)))
