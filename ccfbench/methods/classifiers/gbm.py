"""Gradient-boosted trees."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from ccfbench.methods.classifiers.lightgbm import LightGBM
from ccfbench.methods.classifiers.scoring import LogOddsClassifier
from ccfbench.methods.compat import constraints_of
from ccfbench.methods.parameters import SEVERAL, generator


@dataclass(eq=False, repr=False, kw_only=True)
class GradientBoosting(LogOddsClassifier):
    """Histogram gradient boosting (Friedman, 2001), as scikit-learn sets it up.

    The parameters are those of ``HistGradientBoostingClassifier``. LightGBM, on which that class
    is modelled, grows the trees several times as fast.

    Notes
    -----
    There is no early stopping: scikit-learn would turn it on by table size, and judge it on
    resampled rows. ``l2_regularization`` is 1, which keeps leaves with few frauds from taking
    extreme values. Bin edges come from a class-balanced sample, as for `xgboost`. LightGBM
    estimates a leaf's rows from their curvature, so `min_samples_leaf` is approximate.
    """

    max_iter: int = 100
    learning_rate: float = 0.1
    max_leaf_nodes: int = 31
    max_depth: int | None = None
    min_samples_leaf: int = 20
    l2_regularization: float = 1.0
    max_features: float = 1.0
    random_state: Any = None

    _parameter_constraints = {
        "max_leaf_nodes": [SEVERAL],
        **constraints_of(
            HistGradientBoostingClassifier,
            *("max_iter", "learning_rate", "max_depth", "min_samples_leaf"),
            *("l2_regularization", "max_features", "random_state"),
        ),
    }

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Boost the trees."""
        X, y = self._training_data(X, y)
        self.model_ = LightGBM(
            n_estimators=self.max_iter,
            learning_rate=self.learning_rate,
            num_leaves=self.max_leaf_nodes,
            max_depth=self.max_depth or -1,
            min_child_samples=self.min_samples_leaf,
            reg_lambda=self.l2_regularization,
            feature_fraction_bynode=self.max_features,
            min_data_in_bin=1,
            n_jobs=1,
            random_state=int(generator(self.random_state).integers(2**31)),
        ).fit(X, y)
        return self

    def _margin(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(X, raw_score=True)
