"""The local outlier factor as a fraud classifier."""

from typing import Any, Self

import numpy as np

from ccfbench.methods.classifiers.detector import Detector
from ccfbench.methods.neighbours.search import Search
from ccfbench.methods.parameters import COUNT
from ccfbench.methods.samplers.counts import require_neighbours


class LocalOutlierDetector(Detector):
    """Flag rows in thinner surroundings than their legitimate neighbours (Breunig et al., 2000).

    The factor is that of scikit-learn's ``LocalOutlierFactor(novelty=True)``, on our search.

    Parameters
    ----------
    n_neighbors : int
    max_rows : int or None
        The most legitimate rows to learn from; more are sampled at random.
    random_state : int, RandomState or None

    Notes
    -----
    It learns from legitimate rows only, and flags as large a share of the training rows as frauds
    had before resampling. Rows with over `n_neighbors` copies count as extremely dense, which
    gives the rows near them enormous factors.
    """

    _parameter_constraints = {
        **Detector._parameter_constraints,
        "n_neighbors": [COUNT],
    }

    def __init__(
        self, n_neighbors: int = 20, *, max_rows: int | None = 20_000, random_state: Any = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.max_rows = max_rows
        self.random_state = random_state

    def _detector(self, X: np.ndarray) -> "_OutlierFactor":
        require_neighbours(len(X), self.n_neighbors, "n_neighbors", "legitimate rows")
        return _OutlierFactor(self.n_neighbors)


class _OutlierFactor:
    def __init__(self, k: int) -> None:
        self.k = k

    def fit(self, X: np.ndarray) -> Self:
        self.search = Search(X, self.k)
        distances, neighbours = self.search.among(np.arange(len(X)))
        self.radius = distances[:, -1].copy()
        self.density = self._density(distances, neighbours)
        return self

    def score_samples(self, X: np.ndarray) -> np.ndarray:
        distances, neighbours = self.search.around(X)
        return -self.density[neighbours].mean(axis=1) / self._density(distances, neighbours)

    def _density(self, distances: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        # The constant, which is scikit-learn's, keeps the density of equal rows finite.
        return 1 / (np.maximum(distances, self.radius[neighbours]).mean(axis=1) + 1e-10)
