"""Undersampling that gives each k-means cluster its own quota of legitimate rows."""

import warnings
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from ccfbench.base.errors import NotApplicable
from ccfbench.methods.neighbours.search import Search
from ccfbench.methods.parameters import COUNT
from ccfbench.methods.samplers.bases import Undersampler
from ccfbench.methods.samplers.counts import apportion, rarest, require_neighbours


class _ClusterSampler(Undersampler):
    _parameter_constraints = {
        **Undersampler._parameter_constraints,
        "n_clusters": [COUNT],
        "random_state": ["random_state"],
    }
    n_clusters: int
    random_state: Any

    def _clusters(self, X: np.ndarray, what: str) -> np.ndarray:
        require_neighbours(len(X), self.n_clusters, "n_clusters", what, own=False)
        # Fewer distinct rows than clusters only leaves some clusters empty.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return KMeans(self.n_clusters, random_state=self.random_state).fit_predict(X)

    def _draw(
        self, rows: np.ndarray, cluster: np.ndarray, weights: np.ndarray, count: int
    ) -> np.ndarray:
        """Draw from each cluster by its weight; what one cannot supply, the others share."""
        sizes = np.bincount(cluster, minlength=self.n_clusters)
        shares = np.zeros_like(sizes)
        while missing := count - shares.sum():
            shares = np.minimum(shares + apportion(missing, weights * (shares < sizes)), sizes)
        rng = check_random_state(self.random_state)
        drawn = [rng.permutation(rows[cluster == c])[:share] for c, share in enumerate(shares)]
        return np.sort(np.concatenate(drawn))


class ClusterUnderSampler(_ClusterSampler):
    """Draw legitimate rows mostly from the clusters that hold few frauds (Yen and Lee, 2009).

    All rows are clustered. A cluster's quota is in proportion to its legitimate rows per fraud.

    Parameters
    ----------
    sampling_strategy : float, str or dict
        As in imbalanced-learn; a number is the ratio of frauds to legitimate rows afterwards.
    n_clusters : int
    random_state : int, RandomState or None

    Notes
    -----
    The survey prints this formula under the heading of cluster centroids, and its legend swaps the
    two counts. We use eight clusters, count a cluster without frauds as holding one, round by
    largest remainder, and pass on the part of a quota that a cluster cannot fill.
    """

    def __init__(
        self, *, sampling_strategy: Any = "auto", n_clusters: int = 8, random_state: Any = None
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.n_clusters = n_clusters
        self.random_state = random_state

    def _choose(self, X: np.ndarray, y: np.ndarray, label: Any, count: int) -> np.ndarray:
        cluster, own = self._clusters(X, "rows"), y == label
        legitimate = np.bincount(cluster[own], minlength=self.n_clusters)
        frauds = np.bincount(cluster[~own], minlength=self.n_clusters)
        weights = legitimate / np.maximum(frauds, 1)
        return self._draw(np.flatnonzero(own), cluster[own], weights, count)


class BehaviourClusterSampler(_ClusterSampler):
    """Drop legitimate rows that lie among frauds, then sample each kind of behaviour evenly.

    Parameters
    ----------
    sampling_strategy : float, str or dict
        As in imbalanced-learn; a number is the ratio of frauds to legitimate rows afterwards.
    n_clusters : int
        The k-means clusters of legitimate rows.
    n_neighbors : int
        A legitimate row is noise if most of this many nearest rows are frauds.
    random_state : int, RandomState or None

    Notes
    -----
    The survey says no more than to cluster users' behaviour, remove noise and sample by level.
    Most tables name no user, so we cluster rows, and draw from each cluster in proportion to the
    rows it has left.
    """

    _parameter_constraints = {
        **_ClusterSampler._parameter_constraints,
        "n_neighbors": [COUNT],
    }

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        n_clusters: int = 10,
        n_neighbors: int = 5,
        random_state: Any = None,
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _choose(self, X: np.ndarray, y: np.ndarray, label: Any, count: int) -> np.ndarray:
        require_neighbours(len(X), self.n_neighbors, "n_neighbors", "rows")
        rows = np.flatnonzero(y == label)
        fraud = (y == rarest(y)).astype(np.intp)
        _, neighbours = Search(X, self.n_neighbors, fraud).among(rows)
        clean = 2 * fraud[neighbours].sum(axis=1) <= self.n_neighbors
        if clean.sum() < count:
            raise NotApplicable(
                f"Only {clean.sum():,} legitimate rows are left once those among frauds are "
                f"dropped, and {count:,} are wanted. Use `cluster-undersampling` or `rus`."
            )
        cluster = self._clusters(X[rows], "legitimate rows")[clean]
        sizes = np.bincount(cluster, minlength=self.n_clusters)
        return self._draw(rows[clean], cluster, sizes, count)
