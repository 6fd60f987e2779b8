"""A perceptron with one hidden layer."""

from dataclasses import dataclass

import numpy as np

from ccfbench.methods.neural.classifier import CrossEntropyClassifier
from ccfbench.methods.neural.layers import Layer, perceptron
from ccfbench.methods.parameters import COUNT


@dataclass(eq=False, repr=False, kw_only=True)
class MLP(CrossEntropyClassifier):
    """One hidden layer of ReLU units, the artificial neural network of the sampling survey.

    It takes `hidden_units` and the training parameters of `NeuralClassifier`.

    Notes
    -----
    The size, optimiser and step follow scikit-learn's ``MLPClassifier``, without its
    slight weight penalty. That class can stop early only on rows cut from its own training
    set, which after oversampling are synthetic, so this one uses the shared training loop.
    """

    hidden_units: int = 100

    _parameter_constraints = {
        **CrossEntropyClassifier._parameter_constraints,
        "hidden_units": [COUNT],
    }

    def _layers(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[Layer]:
        return perceptron([X.shape[1], self.hidden_units, 1], rng)
