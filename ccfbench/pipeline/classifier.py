"""A fitted classifier's scores and its own decisions, checked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ccfbench.pipeline.frames import as_input
from ccfbench.pipeline.matrix import Matrix

SCORED_AT_ONCE = 200_000


@dataclass(frozen=True)
class FittedClassifier:
    """An estimator with the form of rows that it `accepts`.

    Attributes
    ----------
    own_rule
        Whether to ask its `predict` for decisions. Someone else's classifier may decide by a
        rule of its own; ours would only score twice.
    """

    estimator: Any
    accepts: str
    own_rule: bool

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def _call(self, method: Any, matrix: Matrix) -> np.ndarray:
        results = []
        for start in range(0, len(matrix.X), SCORED_AT_ONCE):
            rows = as_input(matrix.take(slice(start, start + SCORED_AT_ONCE)), self.accepts)
            # In single precision, probabilities would round to 1 and tie where they should not.
            rows = np.asarray(rows, np.float64) if isinstance(rows, np.ndarray) else rows
            results.append(np.asarray(method(rows)))
        return np.concatenate(results)

    def scores(self, matrix: Matrix) -> np.ndarray | None:
        """Return each row's probability of fraud or other score; None if it has only labels."""
        if self.gives_probabilities:
            scores = self._call(self.estimator.predict_proba, matrix)
            scores = scores[:, -1] if scores.ndim == 2 else scores
        elif hasattr(self.estimator, "decision_function"):
            scores = self._call(self.estimator.decision_function, matrix)
        else:
            return None
        rows = len(matrix.X)
        if scores.shape != (rows,):
            raise ValueError(
                f"The classifier returned scores of shape {scores.shape} for {rows} rows."
            )
        if bad := np.count_nonzero(~np.isfinite(scores)):
            raise ValueError(
                f"The classifier returned NaN or infinite scores for {bad} of {rows} rows."
            )
        return scores.astype(np.float64)

    def decisions(self, matrix: Matrix, scores: np.ndarray | None) -> np.ndarray:
        if scores is not None and not (self.own_rule and hasattr(self.estimator, "predict")):
            return scores > (0.5 if self.gives_probabilities else 0.0)
        labels = self._call(self.estimator.predict, matrix)
        if labels.shape != (len(matrix.X),) or not ((labels == 0) | (labels == 1)).all():
            raise ValueError("The classifier's `predict` must return 0 or 1 (fraud) for each row.")
        return np.asarray(labels == 1)
