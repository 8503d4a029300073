"""Platt scaling with a ceiling: confidence = ceiling * sigmoid(slope * logit(probability) + shift + label's shift).

Where labels are noisy, even the surest entities are often counted as wrong. Without a ceiling, that flattens the curve.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spacy_factors.decoding.arrays import Bools1d, Floats1d, Floats2d, Ints1d

# The weight of the prior that the probabilities are right as they are. It steadies a fit to a few entities.
PRIOR_WEIGHT = 1.0
# How far that prior expects a label's own shift to lie from zero, beside the shared one.
LABEL_SPREAD = 0.7
# The slope stays positive, so that calibration never reverses the order of two entities of a label.
LOWEST_SLOPE = 0.01
CEILINGS = (1.0, 0.99, 0.98, 0.96, 0.94, 0.92, 0.9, 0.87, 0.84, 0.8, 0.75, 0.7)
MARGIN = 1e-9
STEPS = 30


class Calibration(NamedTuple):
    """label_shifts: by the label's number. A label that was added since has none. The defaults change nothing."""

    slope: float = 1.0
    shift: float = 0.0
    ceiling: float = 1.0
    label_shifts: Sequence[float] = ()

    def apply(self, probabilities: Floats1d, labels: Ints1d) -> Floats1d:
        shifts = np.array([*self.label_shifts, 0.0]).take(labels, mode="clip")
        return self.ceiling * _sigmoid(self.slope * _logit(probabilities) + self.shift + shifts)


def fit_calibration(probabilities: Sequence[float], labels: Sequence[int], correct: Sequence[bool]) -> Calibration:
    """The calibration under which the entities' being correct or wrong is most likely."""
    of_labels = LABEL_SPREAD * np.eye(max(labels) + 1)[np.array(labels)]
    features = np.column_stack([_logit(np.array(probabilities)), np.ones(len(labels)), of_labels])
    fits = {ceiling: _fit(features, np.array(correct, dtype=bool), ceiling) for ceiling in CEILINGS}
    # By Akaike's criterion, one more parameter has to lower the loss by 1.
    ceiling = min(fits, key=lambda ceiling: fits[ceiling][0] + (ceiling < 1))
    slope, shift, *own = fits[ceiling][1].tolist()
    return Calibration(slope, shift, ceiling, [LABEL_SPREAD * value for value in own])


def _fit(features: Floats2d, correct: Bools1d, ceiling: float) -> tuple[float, Floats1d]:
    """The least loss under this ceiling, and the slope and the shifts that give it, by Fisher scoring."""
    identity = np.eye(features.shape[1])
    weights = unchanged = identity[0]
    lowest = np.where(unchanged, LOWEST_SLOPE, -np.inf)

    def loss(weights: Floats1d) -> float:
        predicted = (ceiling * _sigmoid(features @ weights)).clip(MARGIN, 1 - MARGIN)
        prior = PRIOR_WEIGHT * np.square(weights - unchanged).sum() / 2
        return prior - np.log(np.where(correct, predicted, 1 - predicted)).sum()

    for _ in range(STEPS):
        rising = _sigmoid(features @ weights)
        predicted = ceiling * rising
        damping = (1 - rising + MARGIN) / (1 - predicted + MARGIN)
        gradient = features.T @ ((predicted - correct) * damping) + PRIOR_WEIGHT * (weights - unchanged)
        curvature = (features.T * predicted * (1 - rising) * damping) @ features + PRIOR_WEIGHT * identity
        step = np.linalg.solve(curvature, gradient)
        if weights[0] <= LOWEST_SLOPE and step[0] > 0:
            step = np.r_[0, np.linalg.solve(curvature[1:, 1:], gradient[1:])]
        if np.abs(step).max() < 1e-4:
            break
        # A whole step overshoots where the probabilities are near 0 or 1.
        candidates = (np.maximum(weights - step / 2**halvings, lowest) for halvings in range(16))
        weights = min(candidates, key=loss)
    return loss(weights), weights


def _logit(probabilities: Floats1d) -> Floats1d:
    return np.log((probabilities + MARGIN) / (1 + MARGIN - probabilities))


def _sigmoid(scores: Floats1d) -> Floats1d:
    return 0.5 + 0.5 * np.tanh(scores / 2)
