"""A convolutional network over a row's features."""

from dataclasses import dataclass

import numpy as np

from ccfbench.methods.neural.convolution import convolution
from ccfbench.methods.neural.layers import Dropout, Layer, perceptron
from ccfbench.methods.neural.positions import SequenceClassifier
from ccfbench.methods.parameters import COUNT, DROPOUT


@dataclass(eq=False, repr=False, kw_only=True)
class CNN(SequenceClassifier):
    """Two one-dimensional convolutions, dropout, and a dense layer.

    The convolutional network of the raa-gan study and the sampling survey. The convolutions
    have `filters` and twice as many; the dense layer has `hidden_units`. It also takes
    `dropout` and the training parameters of `NeuralClassifier`.

    Notes
    -----
    Neither source gives a design. A row is read as a one-channel sequence of its features, so
    the order of the columns affects the result. Past 64 columns, the one-hot columns of a category
    become one position, at which each level has a learnt value.
    """

    filters: int = 32
    hidden_units: int = 64
    dropout: float = 0.5
    max_updates: int = 12_000
    patience: int = 5
    batch_size: int = 64

    # Up to here a position for every column is affordable, and on BankSim it scores better.
    _most_unmerged_columns = 64
    _parameter_constraints = {
        **SequenceClassifier._parameter_constraints,
        "filters": [COUNT],
        "hidden_units": [COUNT],
        "dropout": [DROPOUT],
    }

    def _reader(self, n_features: int, rng: np.random.Generator) -> list[Layer]:
        return [
            *convolution(n_features, 1, self.filters, rng),
            *convolution(n_features, self.filters, 2 * self.filters, rng),
            Dropout(self.dropout, rng),
            *perceptron([2 * self.filters * n_features, self.hidden_units, 1], rng),
        ]
