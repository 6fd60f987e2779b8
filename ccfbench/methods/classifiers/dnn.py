"""A small deep network."""

from dataclasses import dataclass

import numpy as np

from ccfbench.methods.neural.classifier import CrossEntropyClassifier
from ccfbench.methods.neural.layers import RELU, Dropout, Layer, perceptron
from ccfbench.methods.parameters import DROPOUT


@dataclass(eq=False, repr=False, kw_only=True)
class DNN(CrossEntropyClassifier):
    """Four dense ReLU layers of 16, 24, 20 and 24 units, with dropout after the second.

    The deep network of the resampling-drl study. It takes `dropout` and the training
    parameters of `NeuralClassifier`.

    Notes
    -----
    The study names only the activations. The layer sizes are those of a much-copied tutorial
    network that goes with the same data, preparation and split. That network's own regime is
    ``epochs=5, batch_size=15, early_stopping=False``. One logit stands for the two-way softmax.
    """

    dropout: float = 0.5

    _parameter_constraints = {**CrossEntropyClassifier._parameter_constraints, "dropout": [DROPOUT]}

    def _layers(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[Layer]:
        return [
            *perceptron([X.shape[1], 16, 24], rng, last=RELU),
            Dropout(self.dropout, rng),
            *perceptron([24, 20, 24, 1], rng),
        ]
