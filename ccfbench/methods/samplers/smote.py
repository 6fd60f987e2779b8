"""SMOTE and its two relatives in imbalanced-learn, refusing clearly where they cannot work.

Those that look for legitimate neighbours use our search, in which ties do not go to whichever
class comes first in the table. SMOTE searches among the frauds alone, and keeps the library's.
"""

from numbers import Integral
from typing import Any, Literal

import numpy as np
from imblearn import over_sampling
from scipy import sparse
from sklearn.utils import check_random_state, gen_batches

from ccfbench.base.errors import NotApplicable
from ccfbench.methods.neighbours.search import Search
from ccfbench.methods.samplers.bases import OwnQuotas, Rows, dense
from ccfbench.methods.samplers.counts import OVER, require_neighbours

VALUES_AT_ONCE = 2**15


def no_legitimate_neighbours(k: int) -> NotApplicable:
    """Return the refusal of a sampler that shares its rows out by legitimate neighbours."""
    return NotApplicable(
        f"No fraud has a legitimate row among its {k} nearest neighbours, so none is due any new "
        "rows. Raise `n_neighbors`, or use `smote`, which does not need the classes to meet."
    )


class _Neighbours:
    """Our search, with the part of ``NearestNeighbors`` that imbalanced-learn calls."""

    def __init__(self, n_neighbors: int) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Any) -> None:
        self.search = Search(dense(X), self.n_neighbors)

    def kneighbors(self, X: Any, return_distance: Literal[False]) -> np.ndarray:
        return self.search.around(dense(X))[1]


def _search_for(k: Any, library_search: Any) -> Any:
    """Return our search for a row and its `k` neighbours, unless `k` is the caller's own search."""
    return _Neighbours(int(k) + 1) if isinstance(k, Integral) else library_search


class _Interpolator(OwnQuotas):
    _direction = OVER

    def _require_frauds(self, y: np.ndarray, parameter: str) -> None:
        k = getattr(self, parameter)
        for label, count in self.sampling_strategy_.items():
            # The library also takes a search object, which answers for its own size.
            if count and isinstance(k, Integral):
                require_neighbours(int(np.sum(y == label)), int(k), parameter, "frauds")


class SMOTE(_Interpolator, over_sampling.SMOTE):
    """Add frauds on the lines between each fraud and its nearest frauds (Chawla et al., 2002).

    imbalanced-learn's class of the same name, with its parameters and its rows.

    Notes
    -----
    A numeric `sampling_strategy` is the ratio of frauds to legitimate rows afterwards.
    `k_neighbors` is never lowered: too few frauds for it are refused with the reason.

    Examples
    --------
    >>> X, y = np.arange(128.0).reshape(-1, 1), np.repeat([0, 1], [100, 28])
    >>> np.bincount(SMOTE(sampling_strategy=0.29).fit_resample(X, y)[1]).tolist()
    [100, 29]
    """

    def _resample(self, X: Any, y: np.ndarray) -> Rows:
        """Make the library's draws, and write by blocks into the result, with no other copy."""
        self._require_frauds(y, "k_neighbors")
        if sparse.issparse(X):
            return super()._resample(X, y)
        self._validate_estimator()
        wanted = {label: count for label, count in self.sampling_strategy_.items() if count}
        result, filled = np.empty((len(X) + sum(wanted.values()), X.shape[1]), X.dtype), len(X)
        result[:filled] = X
        for label, count in wanted.items():
            frauds, rng = X[y == label], check_random_state(self.random_state)
            neighbours = self.nn_k_.fit(frauds).kneighbors(frauds, return_distance=False)[:, 1:]
            drawn, steps = rng.randint(neighbours.size, size=count), rng.uniform(size=(count, 1))
            starts, ends = drawn // neighbours.shape[1], neighbours.ravel()[drawn]
            new, filled = result[filled : filled + count], filled + count
            for at in gen_batches(count, 1 + VALUES_AT_ONCE // X.shape[1]):
                start = frauds[starts[at]]
                new[at] = start + steps[at] * (frauds[ends[at]] - start)
        labels = np.repeat(np.array(list(wanted), dtype=y.dtype), list(wanted.values()))
        return result, np.concatenate([y, labels])


class ADASYN(_Interpolator, over_sampling.ADASYN):
    """SMOTE that gives more offspring to frauds with legitimate neighbours (He et al., 2008).

    imbalanced-learn's class of the same name, with its parameters and its rows, unless
    neighbours are equally distant.

    Notes
    -----
    Each fraud's share is rounded on its own, so the classes end up only roughly level. Data on
    which every share is zero are refused with the reason.
    """

    def _validate_estimator(self) -> None:
        super()._validate_estimator()
        self.nn_: Any = _search_for(self.n_neighbors, self.nn_)

    def _resample(self, X: Any, y: np.ndarray) -> Rows:
        self._require_frauds(y, "n_neighbors")
        # The library tells these two cases apart from other errors by their text alone.
        try:
            return super()._resample(X, y)
        except (RuntimeError, ValueError) as error:
            if "belong to the majority" in str(error):
                raise no_legitimate_neighbours(self.nn_.n_neighbors - 1) from None
            if "No samples will be generated" in str(error):
                raise NotApplicable(
                    f"Only {sum(self.sampling_strategy_.values())} more frauds are wanted, and "
                    "each fraud's share of them rounds to zero, so there is nothing to add. "
                    "Use `smote` or `none`."
                ) from None
            raise


class BorderlineSMOTE(_Interpolator, over_sampling.BorderlineSMOTE):
    """SMOTE from the frauds near the class border only (Han et al., 2005).

    imbalanced-learn's class of the same name, with its parameters and its rows, unless
    neighbours are equally distant. A fraud is on the border when at least half of its
    `m_neighbors` nearest rows are legitimate, but not all.
    ``kind="borderline-2"`` also steps towards legitimate neighbours, half way at most.

    Notes
    -----
    With no fraud on the border the library returns its input; this class refuses instead.
    """

    def _validate_estimator(self) -> None:
        super()._validate_estimator()
        self.nn_k_: Any = _search_for(self.k_neighbors, self.nn_k_)
        self.nn_m_: Any = _search_for(self.m_neighbors, self.nn_m_)

    def _resample(self, X: Any, y: np.ndarray) -> Rows:
        if self.kind == "borderline-1":
            self._require_frauds(y, "k_neighbors")
        for parameter in ("k_neighbors", "m_neighbors"):
            if isinstance(k := getattr(self, parameter), Integral):
                require_neighbours(len(y), int(k), parameter, "rows")
        resampled = super()._resample(X, y)
        if not self.in_danger_indices:
            raise NotApplicable(
                "No fraud lies on the class border, with legitimate rows making up at least half "
                f"but not all of its {self.nn_m_.n_neighbors - 1} nearest neighbours, so there is "
                "nothing to add. Change `m_neighbors`, or use `smote`."
            )
        return resampled
