"""The base of the neural classifiers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import validate_data

from ccfbench.methods.classifiers.scoring import FLOATS, LogOddsClassifier, MarginClassifier
from ccfbench.methods.compat import StrOptions
from ccfbench.methods.folds import held_out
from ccfbench.methods.neural.batches import Batch, shuffled, stratified
from ccfbench.methods.neural.denormals import flushed
from ccfbench.methods.neural.descent import Descent
from ccfbench.methods.neural.layers import Layer, Network, single
from ccfbench.methods.neural.learner import CrossEntropyLearner, Learner, margins
from ccfbench.methods.neural.loop import Schedule, train
from ccfbench.methods.parameters import COUNT, POSITIVE, SEVERAL, generator

VALIDATION_SHARE = 0.2


@dataclass(eq=False, repr=False, kw_only=True)
class NeuralClassifier(MarginClassifier, ABC):
    """A network trained for a budget of updates, and stopped early on validation rows.

    Parameters
    ----------
    max_updates
        The most gradient steps to take.
    patience
        Training ends after this many epochs without progress on the validation rows, though
        never after fewer than 200 updates.
    early_stopping
        Whether to stop early and restore the best weights. If not, the whole budget is spent.
    epochs
        If given, it replaces `max_updates`, and training is the textbook kind that papers
        describe. Otherwise two aids make a budget go further at rare fraud without changing
        the loss: weighted stratified batches, and an output that starts at the fraud rate.
    batch_size, learning_rate, optimizer
        Rows in an update, its step size, and ``"adam"`` or ``"rmsprop"``.
    standardise
        Whether to standardise the training rows as they arrive. It suits rows that were scaled
        to a range, or not at all. After resampling, the frauds' spread squeezes the other rows.
    """

    max_updates: int = 20_000
    patience: int = 10
    early_stopping: bool = True
    epochs: int | None = None
    batch_size: int = 256
    learning_rate: float = 0.001
    optimizer: str = "adam"
    standardise: bool = False
    random_state: Any = None

    _parameter_constraints = {
        "max_updates": [COUNT],
        "patience": [COUNT],
        "early_stopping": ["boolean"],
        "epochs": [COUNT, None],
        "batch_size": [SEVERAL],
        "learning_rate": [POSITIVE],
        "optimizer": [StrOptions({"adam", "rmsprop"})],
        "standardise": ["boolean"],
        "random_state": ["random_state"],
    }

    @abstractmethod
    def _learner(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Learner:
        """Return an untrained network with its training rule."""

    def _batches(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Iterator[Batch]:
        return (stratified if self.epochs is None else shuffled)(X, y, self.batch_size, rng)

    def _descent(self, network: Network, beta1: float = 0.9) -> Descent:
        return Descent(network.parameters, self.optimizer, self.learning_rate, beta1)

    def _start_at_base_rate(self, network: Network, y: np.ndarray, output: int = 0) -> None:
        """Set the fraud output's bias to the log-odds of fraud, which is slow to learn."""
        if self.epochs is None:
            network.parameters[-1][0, output] = logit(y.mean())

    def _updates_per_epoch(self, n_rows: int) -> int:
        return ceil(n_rows / self.batch_size)

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        if self.standardise:
            X = self.scaler_.transform(X)
        return single(X)

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        X_val: np.ndarray | None = None,
        y_val: np.ndarray | None = None,
    ) -> Self:
        """Train the network. Without `X_val`, early stopping holds out a fifth of `X`."""
        X, y = self._training_data(X, y)
        rng = generator(self.random_state)
        if X_val is not None:
            X_val, y_val = validate_data(self, X_val, y_val, dtype=FLOATS, reset=False)
            y_val = (y_val == self.classes_[1]).astype(np.int64)
        elif self.early_stopping:
            held = held_out(y, VALIDATION_SHARE, rng)
            X, y, X_val, y_val = X[~held], y[~held], X[held], y[held]
        if self.standardise:
            self.scaler_ = StandardScaler().fit(X)
        X = self._inputs(X)

        self.notes_ = []
        validation = None
        if X_val is not None and y_val is not None and 0 < y_val.sum() < len(y_val):
            validation = self._inputs(X_val), y_val
        elif self.early_stopping:
            self.notes_.append("Not stopped early, because the validation rows lack a class.")
        epoch = self._updates_per_epoch(len(y))
        updates = self.max_updates if self.epochs is None else self.epochs * epoch
        patience = self.patience * epoch if self.early_stopping else None
        # Overflow means divergence, which the training loop reports.
        with flushed(), np.errstate(over="ignore", invalid="ignore"):
            learner = self._learner(X, y, rng)
            schedule = Schedule(updates, patience, self.batch_size)
            outcome = train(learner, schedule, (X, y), validation, rng)
        self.network_ = learner.network
        self.history_ = outcome.history
        self.details_ = {"updates": outcome.updates, "kept_update": outcome.kept_update}
        return self

    def _margin(self, X: np.ndarray) -> np.ndarray:
        return margins(self.network_, self._inputs(X))


class CrossEntropyClassifier(NeuralClassifier, LogOddsClassifier):
    """A network with one logit, trained by cross-entropy."""

    @abstractmethod
    def _layers(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[Layer]:
        """Return untrained layers for these rows."""

    def _learner(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Learner:
        network = Network(*self._layers(X, y, rng))
        self._start_at_base_rate(network, y)
        return CrossEntropyLearner(network, self._batches(X, y, rng), self._descent(network))
