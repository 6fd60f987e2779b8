"""A support vector machine that stays affordable on large tables."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from ccfbench.methods import newton
from ccfbench.methods.classifiers.scoring import MarginClassifier
from ccfbench.methods.compat import StrOptions
from ccfbench.methods.kernel import GAMMA, kernel_sums, resolve_gamma
from ccfbench.methods.parameters import COUNT, POSITIVE, SEVERAL, generator
from ccfbench.methods.thinning import thin

# With 300 components, this many rows take 1.2 GB.
MOST_APPROXIMATED_ROWS = 1_000_000
# When a fraud weighs this many legitimate rows, thousands of those shape the boundary.
LOPSIDED = 100
EASY_PRIORITY = 0.01  # Rows that the approximation gets right by a full margin are still drawn.


@dataclass(eq=False, repr=False, kw_only=True)
class SVM(MarginClassifier):
    """A support vector machine with a Gaussian kernel: exact if small, approximated if large.

    `C`, `gamma` and `class_weight` are those of scikit-learn's ``SVC``, which trains on up to
    `max_exact_rows` rows. Its time grows at least with the square of the rows, so on more the
    kernel is approximated from `n_components` of them (Williams and Seeger, 2001).

    Notes
    -----
    The approximation keeps the kernel and `C`, rounds the corner of the hinge loss, and is
    solved by Newton's method. Frauds make up as much as half of the components, since a plain
    draw at a realistic fraud rate would hold none. Past a million rows it trains on a weighted
    sample. A note records each of these departures from the exact machine.

    Balanced weights at rare fraud need more support vectors than there are components. There the
    approximation only picks the rows near the boundary, and the exact machine trains on those.
    """

    C: float = 1.0
    gamma: Any = "scale"
    class_weight: str | None = None
    max_exact_rows: int = 20_000
    n_components: int = 300
    random_state: Any = None

    _parameter_constraints = {
        "C": [POSITIVE],
        "gamma": GAMMA,
        "class_weight": [StrOptions({"balanced"}), None],
        "max_exact_rows": [COUNT],
        "n_components": [SEVERAL],
        "random_state": ["random_state"],
    }

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Fit the exact machine or its approximation, according to the number of rows."""
        X, y = self._training_data(X, y)
        self.gamma_ = resolve_gamma(self.gamma, X)
        self.notes_: list[str] = []
        weights = compute_sample_weight(self.class_weight, y)
        if len(y) > self.max_exact_rows:
            self._approximate(X, y, self.C * weights)
            if weights.max() < LOPSIDED * weights.min() or 2 * y.sum() > self.max_exact_rows:
                return self
            rows, stands_for = self._hard_rows(X, y)
            X, y, weights = X[rows], y[rows], weights[rows] * stands_for
            self.notes_ = [
                f"The exact machine was trained on {len(y):,} rows: every fraud, and a weighted "
                "sample of the rest that favours those near the boundary."
            ]
        exact = SVC(C=self.C, gamma=self.gamma_, random_state=0).fit(X, y, weights)
        self.centres_, self.weights_ = exact.support_vectors_, exact.dual_coef_[0]
        self.intercept_ = exact.intercept_[0]
        return self

    def _hard_rows(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Draw rows by the loss that the approximation leaves, and say how many each stands for."""
        priority = np.where(y == 1, np.inf, np.maximum(1 + self._margin(X), 0) + EASY_PRIORITY)
        # Priority sampling (Duffield, Lund and Thorup, 2007) keeps weighted sums unbiased.
        keys = priority / (1 - generator(self.random_state).random(len(y)))
        order = np.argsort(-keys, kind="stable")
        rows = np.sort(order[: self.max_exact_rows])
        return rows, np.maximum(1, keys[order[self.max_exact_rows]] / priority[rows])

    def _approximate(self, X: np.ndarray, y: np.ndarray, costs: np.ndarray) -> None:
        rng = generator(self.random_state)
        centres = X[thin(y, self.n_components, rng)[0]].astype(np.float64)
        basis = Nystroem(gamma=self.gamma_, n_components=len(centres), random_state=0).fit(centres)
        self.centres_, to_features = basis.components_, basis.normalization_.T
        self.notes_.append(
            f"The kernel was approximated with {len(centres)} components, because the exact "
            f"machine is limited to {self.max_exact_rows:,} rows."
        )
        rows, weights = thin(y, MOST_APPROXIMATED_ROWS, rng)
        weights *= costs[rows]
        if len(rows) < len(y):
            self.notes_.append(f"Trained on a weighted sample of {len(rows):,} rows.")
            X, y = X[rows], y[rows]
        design = np.ones((len(y), len(centres) + 1), dtype=np.float32)
        kernel_sums(X, self.centres_, self.gamma_, to_features, out=design[:, :-1])
        coefficients = newton.solve(design, y, weights, newton.hinge)
        self.weights_, self.intercept_ = to_features @ coefficients[:-1], coefficients[-1]

    def _margin(self, X: np.ndarray) -> np.ndarray:
        return kernel_sums(X, self.centres_, self.gamma_, self.weights_) + self.intercept_
