"""The linear models that the teacher is made of."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

STEPS = 30


@dataclass(frozen=True)
class Classifier:
    """Logistic regression over some labels and an implied "none", fitted to soft targets."""

    weights: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, targets: np.ndarray, importance: np.ndarray, *, penalty: float) -> "Classifier":
        """features: (rows, width). targets: (rows, labels), each row summing to at most 1. importance: (rows,)."""
        shape = (features.shape[1] + 1, targets.shape[1])

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = cls(flat.reshape(shape).astype(features.dtype)).loss(
                features, targets, importance, penalty
            )
            return loss, gradient.ravel().astype(np.float64)

        best = minimize(objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
        return cls(best.x.reshape(shape).astype(features.dtype))

    def loss(
        self, features: np.ndarray, targets: np.ndarray, importance: np.ndarray, penalty: float
    ) -> tuple[float, np.ndarray]:
        logits, totals = self._logits(features)
        errors = ((np.exp(logits - totals) - targets) * importance[:, None]).astype(features.dtype)
        slopes = self.weights[1:]
        loss = importance @ (totals[:, 0] - (targets * logits).sum(axis=1)) + penalty / 2 * (slopes**2).sum()
        return float(loss), np.vstack([errors.sum(axis=0), features.T @ errors + penalty * slopes])

    def predict(self, features: np.ndarray) -> np.ndarray:
        """(rows, labels): the probability of each label."""
        logits, totals = self._logits(features)
        return np.exp(logits - totals)

    def _logits(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logits = features @ self.weights[1:] + self.weights[0]
        return logits, np.logaddexp.reduce(logits, axis=1, keepdims=True, initial=0.0)


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variances and (width, width) directions of centred rows, largest first."""
    variances, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64) / len(rows))
    return variances[::-1].clip(0).astype(np.float32), axes[:, ::-1].astype(np.float32)


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Kept within about 4.6 either way, so that no one piece of evidence can overrule all others."""
    return np.log((probabilities + 0.01) / (1.01 - probabilities))
