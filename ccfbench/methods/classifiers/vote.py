"""Two classifiers that vote."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.naive_bayes import GaussianNB

from ccfbench.methods.classifiers.forest import FastRandomForest
from ccfbench.methods.classifiers.gbm import GradientBoosting
from ccfbench.methods.classifiers.scoring import FLOATS
from ccfbench.methods.classifiers.tree import FastDecisionTree
from ccfbench.methods.classifiers.tree_bases import ShareClassifier
from ccfbench.methods.compat import StrOptions

MEMBERS: dict[str, Callable[[], Any]] = {
    "stump": partial(FastDecisionTree, max_depth=1),
    "dt": FastDecisionTree,
    "rf": FastRandomForest,
    "gbm": GradientBoosting,
    "nb": GaussianNB,
}


class VotePair(ShareClassifier):
    """Flag a row only when both of two classifiers do.

    The pairs appear to be the majority votes of Randhawa et al. (2018).

    Parameters
    ----------
    first, second : {"stump", "dt", "rf", "gbm", "nb"}
        The members: a tree of one split, or the classifier of that name with its defaults.
    voting : {"hard", "soft"}
        Score a row with the smaller of the two probabilities of fraud, or with their mean.
    n_jobs, random_state
        Passed to the members that take them.

    Notes
    -----
    The study that quotes these pairs gives only their initials. Two voters can tie; as in
    scikit-learn's ``VotingClassifier``, a tie is called legitimate.
    """

    # The library's members see the values that they would see alone.
    _dtype = FLOATS
    _parameter_constraints = {
        "first": [StrOptions(set(MEMBERS))],
        "second": [StrOptions(set(MEMBERS))],
        "voting": [StrOptions({"hard", "soft"})],
        "n_jobs": FastRandomForest._parameter_constraints["n_jobs"],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        first: str = "dt",
        second: str = "nb",
        *,
        voting: str = "hard",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.first = first
        self.second = second
        self.voting = voting
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, members: Mapping[str, Any] | None = None) -> Self:
        """Train both members on the same rows, but for those in `members`, which already are."""
        X, y = self._training_data(X, y)
        self.members_ = [
            members[name] if members and name in members else self._member(name).fit(X, y)
            for name in (self.first, self.second)
        ]
        return self

    def _member(self, name: str) -> Any:
        member = MEMBERS[name]()
        shared = member.get_params().keys() & {"n_jobs", "random_state"}
        return member.set_params(**{key: getattr(self, key) for key in shared})

    def _fraud_share(self, X: np.ndarray) -> np.ndarray:
        shares = np.array([member.predict_proba(X)[:, 1] for member in self.members_], np.float64)
        return shares.min(axis=0) if self.voting == "hard" else shares.mean(axis=0)
