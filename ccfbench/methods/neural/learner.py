"""A network together with the rule that trains it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ccfbench.methods.neural.batches import Batch
from ccfbench.methods.neural.descent import Descent
from ccfbench.methods.neural.layers import Network


def margins(network: Network, X: np.ndarray) -> np.ndarray:
    """Score single-precision rows: by a network's only output, or its second less its first."""
    values = network.outputs(X).astype(np.float64)
    return values[:, 0] if values.shape[1] == 1 else values[:, 1] - values[:, 0]


@dataclass
class Learner(ABC):
    """What the training loop drives: `network` scores rows, and `update` improves it."""

    network: Network

    @abstractmethod
    def update(self) -> None:
        """Take one gradient step."""

    def losses(self, margin: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each row's loss, for the learning curves: by default its cross-entropy."""
        # Several times as quick as np.logaddexp.
        return np.maximum(margin * (1 - 2 * y), 0) + np.log1p(np.exp(-np.abs(margin)))


@dataclass
class CrossEntropyLearner(Learner):
    """Trains a network that has one logit."""

    batches: Iterator[Batch]
    descent: Descent

    def update(self) -> None:
        X, y, weights = next(self.batches)
        errors = weights * (expit(self.network.forward(X)[:, 0]) - y)
        self.descent.follow(self.network.parameter_gradients(errors[:, None]))
