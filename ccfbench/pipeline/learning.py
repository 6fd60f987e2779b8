"""Running a classifier's own `fit`, timed and seeded."""

import pickle
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ccfbench.catalog.component import Component
from ccfbench.pipeline.frames import as_input
from ccfbench.pipeline.matrix import Matrix
from ccfbench.pipeline.steps import seed_globals


@dataclass(frozen=True)
class Learnt:
    """A fitted estimator, its CPU seconds, and whether its solver converged."""

    estimator: Any
    seconds: float
    converged: bool

    def packed(self) -> bytes:
        """Return it as bytes, so that a model made from it refers to no temporary file."""
        return pickle.dumps(self, protocol=pickle.HIGHEST_PROTOCOL)

    @staticmethod
    def unpacked(packed: bytes) -> "Learnt":
        learnt: Learnt = pickle.loads(packed)
        return learnt


def learn(
    classifier: Component,
    seed: int,
    matrix: Matrix,
    y: np.ndarray,
    arguments: dict[str, Any],
    threads: int = 1,
) -> Learnt:
    """Fit a classifier. `arguments` are those that its entry needs."""
    estimator = classifier.build(seed, threads)
    seed_globals(seed)
    began = time.process_time()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        estimator.fit(as_input(matrix, classifier.entry.accepts), np.asarray(y), **arguments)
    stopped = any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
    return Learnt(estimator, time.process_time() - began, converged=not stopped)
