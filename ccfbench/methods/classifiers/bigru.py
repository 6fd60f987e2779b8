"""A bidirectional recurrent network over a row's features."""

from dataclasses import dataclass

import numpy as np

from ccfbench.methods.neural.gru import SummedBiGRU
from ccfbench.methods.neural.hard_rows import by_error
from ccfbench.methods.neural.layers import Dropout, Layer, perceptron
from ccfbench.methods.neural.learner import CrossEntropyLearner, Learner
from ccfbench.methods.neural.positions import SequenceClassifier
from ccfbench.methods.parameters import COUNT, DROPOUT


@dataclass(eq=False, repr=False, kw_only=True)
class BiGRU(SequenceClassifier):
    """A bidirectional gated recurrent unit whose two final states are added.

    The classifier of the ocso-bigru study, with the cell equations that it prints. It takes
    `hidden_units`, `dropout` and the training parameters of `NeuralClassifier`.

    Notes
    -----
    The study does not say what the sequence is, and its data cannot link one card's
    transactions. Each row is therefore a sequence of its own features, one number a step.
    The one-hot columns of a category become one step, at which each level has a learnt value.
    The network is slow to learn the few hard rows of a large table, so unless
    `epochs` is given, rows are drawn by their current error and weighted back.
    """

    hidden_units: int = 32
    dropout: float = 0.2
    max_updates: int = 30_000
    batch_size: int = 32
    learning_rate: float = 0.003

    _parameter_constraints = {
        **SequenceClassifier._parameter_constraints,
        "hidden_units": [COUNT],
        "dropout": [DROPOUT],
    }

    def _reader(self, n_features: int, rng: np.random.Generator) -> list[Layer]:
        return [
            SummedBiGRU(self.hidden_units, rng),
            Dropout(self.dropout, rng),
            *perceptron([self.hidden_units, 1], rng),
        ]

    def _learner(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Learner:
        learner = super()._learner(X, y, rng)
        if self.epochs is None:
            assert isinstance(learner, CrossEntropyLearner)
            learner.batches = by_error(learner.network, X, y, self.batch_size, rng)
        return learner
