"""A stack of three models under a logistic regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from ccfbench.methods.classifiers.forest import FastRandomForest
from ccfbench.methods.classifiers.gbm import GradientBoosting
from ccfbench.methods.classifiers.mlp import MLP
from ccfbench.methods.classifiers.scoring import LogOddsClassifier
from ccfbench.methods.folds import CV, Fold, inner_folds


def _scores(members: dict[str, Any], X: np.ndarray) -> np.ndarray:
    return np.column_stack([member.predict_proba(X)[:, 1] for member in members.values()])


@dataclass(eq=False, repr=False, kw_only=True)
class Stacking(LogOddsClassifier):
    """Logistic regression on the probabilities of `mlp`, `gbm` and `rf` (Wolpert, 1992).

    Notes
    -----
    The sampling survey names no members; these are the other models of the study that it
    reviews. The top model learns from `cv` folds' scores for real rows that the members did
    not train on. It therefore sees the true fraud rate, and undoes the shift in probabilities
    that resampling causes. The perceptron stops early on each fold's validation rows; on all
    the rows it trains for the median number of updates that the folds kept.
    """

    cv: float = 3
    random_state: Any = None

    _parameter_constraints = {"cv": CV, "random_state": ["random_state"]}

    def _trees(self, X: np.ndarray, y: np.ndarray) -> dict[str, Any]:
        return {
            "gbm": GradientBoosting(random_state=self.random_state).fit(X, y),
            "rf": FastRandomForest(random_state=self.random_state).fit(X, y),
        }

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        folds: Sequence[Fold] | None = None,
        members: Mapping[str, Any] | None = None,
    ) -> Self:
        """Fit the top model on out-of-fold scores, then the members on all the rows.

        `members` may hold `gbm` and `rf`, already fitted on all the rows.
        """
        X, y = self._training_data(X, y)
        folds = inner_folds(X, y, folds, self.cv, self.random_state)
        scores, updates = [], []
        for X_train, y_train, X_val, y_val in folds:
            mlp = MLP(random_state=self.random_state).fit(X_train, y_train, X_val, y_val)
            scores.append(_scores({"mlp": mlp, **self._trees(X_train, y_train)}, X_val))
            updates.append(mlp.details_["kept_update"])
        # The default tolerance is on the mean loss, which rare fraud makes tiny from the start.
        self.top_ = LogisticRegression(solver="newton-cholesky", tol=1e-8)
        self.top_.fit(np.vstack(scores), np.concatenate([fold[3] for fold in folds]))

        budget = int(np.median(updates))
        mlp = MLP(max_updates=budget, early_stopping=False, random_state=self.random_state)
        trees = members or self._trees(X, y)
        self.members_ = {"mlp": mlp.fit(X, y), "gbm": trees["gbm"], "rf": trees["rf"]}
        self.details_ = dict(zip(self.members_, self.top_.coef_[0].tolist(), strict=True))
        return self

    def _margin(self, X: np.ndarray) -> np.ndarray:
        return self.top_.decision_function(_scores(self.members_, X))
