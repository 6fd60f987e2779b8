"""DBSMOTE: new frauds along the paths that lead to the middle of each dense group."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from sklearn.cluster import DBSCAN
from sklearn.neighbors import radius_neighbors_graph

from ccfbench.base.errors import NotApplicable
from ccfbench.methods.neighbours.search import nearest
from ccfbench.methods.parameters import POSITIVE, SEVERAL
from ccfbench.methods.samplers.bases import Oversampler
from ccfbench.methods.samplers.counts import require_neighbours


class DBSMOTE(Oversampler):
    """Add frauds inside the clusters that DBSCAN finds among them (Bunkhumpornpat et al., 2012).

    Within a cluster, frauds no more than `eps` apart are joined if either is a core point. A new
    row lies on a random edge of the shortest path from a random member to the member nearest the
    cluster's mean. Frauds in no cluster stay in the data and have no offspring.

    Parameters
    ----------
    sampling_strategy : float, str or dict
        As in imbalanced-learn; a number is the ratio of frauds to legitimate rows afterwards.
    min_samples : int
        The frauds within `eps` of a core point, itself included.
    eps : float or None
        By default, the radius that makes three quarters of the frauds core points.
    random_state : int, RandomState or None

    Notes
    -----
    The survey only names the method. A fixed radius would suit one data set at most, so ours comes
    from the data. Equal frauds count once. Data without a cluster are refused.
    """

    _parameter_constraints = {
        **Oversampler._parameter_constraints,
        "min_samples": [SEVERAL],
        "eps": [POSITIVE, None],
    }

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        min_samples: int = 5,
        eps: float | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.min_samples = min_samples
        self.eps = eps
        self.random_state = random_state

    def _generate(
        self, X: np.ndarray, fraud: np.ndarray, count: int, rng: np.random.RandomState
    ) -> np.ndarray:
        frauds = np.unique(X[fraud].astype(float), axis=0)
        require_neighbours(
            len(frauds), self.min_samples, "min_samples", "distinct frauds", own=False
        )
        onward = self._next_steps(frauds)
        lengths = _path_lengths(onward)
        at = rng.choice(np.flatnonzero(lengths), count)
        steps = rng.randint(lengths[at])
        moving = np.flatnonzero(steps)
        while len(moving):
            at[moving] = onward[at[moving]]
            steps[moving] -= 1
            moving = moving[steps[moving] > 0]
        new = frauds[onward[at]] - frauds[at]
        new *= rng.uniform(size=(count, 1))
        new += frauds[at]
        return new

    def _next_steps(self, frauds: np.ndarray) -> np.ndarray:
        """Return the next fraud on each one's path; negative for middles and for noise."""
        eps = self.eps
        if eps is None:
            radii = nearest(frauds, frauds, self.min_samples)[0][:, -1]
            # The margin keeps rounding from deciding about frauds exactly this far apart.
            eps = np.percentile(radii, 75) * (1 + 1e-6)
        found = DBSCAN(eps=eps, min_samples=self.min_samples).fit(frauds)
        cluster = found.labels_
        if cluster.max() < 0:
            raise NotApplicable(
                f"No fraud has {self.min_samples} frauds within eps = {eps:.3g}, so there is no "
                "cluster to add to. Raise `eps`, lower `min_samples`, or use `smote`."
            )
        core = np.isin(np.arange(len(frauds)), found.core_sample_indices_)
        near = radius_neighbors_graph(frauds, eps, mode="distance").tocoo()
        joined = (cluster[near.row] == cluster[near.col]) & (core[near.row] | core[near.col])
        graph = sparse.csr_array(
            (near.data[joined], (near.row[joined], near.col[joined])), shape=near.shape
        )
        middles = []
        for number in range(cluster.max() + 1):
            members = np.flatnonzero(cluster == number)
            offsets = frauds[members] - frauds[members].mean(axis=0)
            middles.append(members[np.linalg.norm(offsets, axis=1).argmin()])
        return dijkstra(graph, indices=middles, return_predecessors=True, min_only=True)[1]


def _path_lengths(onward: np.ndarray) -> np.ndarray:
    lengths, at = np.zeros(len(onward), dtype=np.intp), onward.copy()
    while (going := at >= 0).any():
        lengths += going
        at[going] = onward[at[going]]
    return lengths
