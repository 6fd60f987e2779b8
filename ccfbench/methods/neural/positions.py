"""One position for each feature, for the networks that read a row as a sequence."""

from abc import abstractmethod
from typing import Self

import numpy as np

from ccfbench.methods.neural.classifier import CrossEntropyClassifier
from ccfbench.methods.neural.layers import Layer, single, times


class Positions(Layer):
    """Merges each feature's columns into one number, so that a category's levels are learnt values.

    `features` numbers each column's feature from 0. A level starts at its risk: how much more
    often the frauds have it than the other rows do.
    """

    def __init__(self, features: np.ndarray, X: np.ndarray, y: np.ndarray) -> None:
        alone = np.bincount(features)[features] == 1
        self.features = features
        self.member = single(features[:, None] == np.arange(features.max() + 1))
        self.parameters = [single(np.where(alone, 1, _risks(X, y)))]

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        if training:
            self.seen = x
        return times(x * self.parameters[0], self.member)

    def parameter_gradients(self) -> list[np.ndarray]:
        return [(self.seen * self.gradient[:, self.features]).sum(axis=0)]

    def input_gradient(self) -> np.ndarray:
        return self.gradient[:, self.features] * self.parameters[0]


def _risks(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the gap between the classes' means over the mean square: −2 to 2 for a level."""
    legitimate, fraud = X[y == 0], X[y == 1]
    size = (np.square(legitimate).mean(axis=0) + np.square(fraud).mean(axis=0)) / 2
    return (fraud.mean(axis=0) - legitimate.mean(axis=0)) / (size + 0.01)


class SequenceClassifier(CrossEntropyClassifier):
    """A network that reads a row's features in order."""

    # In a table with more columns than this, each category takes one position.
    _most_unmerged_columns = 0

    @abstractmethod
    def _reader(self, n_features: int, rng: np.random.Generator) -> list[Layer]:
        """Return the untrained layers for sequences of this length."""

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        X_val: np.ndarray | None = None,
        y_val: np.ndarray | None = None,
        column_groups: np.ndarray | None = None,
    ) -> Self:
        """Train the network. Columns with the same number in `column_groups` are one feature."""
        self.column_groups_ = column_groups
        return super().fit(X, y, X_val, y_val)

    def _layers(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[Layer]:
        if self.column_groups_ is not None and X.shape[1] > self._most_unmerged_columns:
            names, features = np.unique(self.column_groups_, return_inverse=True)
            if len(names) < len(features):
                return [Positions(features, X, y), *self._reader(len(names), rng)]
        return self._reader(X.shape[1], rng)
