"""Gradient steps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ccfbench.base.jit import cached_kernel

# Less momentum than usual keeps two opposed networks from circling each other.
ADVERSARIAL_BETA1 = 0.5
ADAM_BETA2 = 0.999
RMSPROP_DECAY = 0.9
EPSILON = np.float32(1e-8)


class Descent:
    """Adam or RMSprop, which change the arrays of `parameters` in place."""

    def __init__(
        self,
        parameters: Sequence[np.ndarray],
        optimizer: str,
        learning_rate: float,
        beta1: float = 0.9,
    ) -> None:
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.beta1 = beta1
        self.values = [values.reshape(-1) for values in parameters]
        self.means = [np.zeros_like(values) for values in self.values]
        self.squares = [np.zeros_like(values) for values in self.values]
        self.steps = 0

    def follow(self, gradients: Sequence[np.ndarray]) -> None:
        """Take one step, given the gradient of each parameter."""
        self.steps += 1
        if self.optimizer == "adam":
            rate = self.learning_rate / (1 - self.beta1**self.steps)
            settings = (rate, self.beta1, ADAM_BETA2, 1 / (1 - ADAM_BETA2**self.steps))
        else:
            settings = (self.learning_rate, 0, RMSPROP_DECAY, 1)
        single = np.array(settings, dtype=np.float32)
        for values, gradient, means, squares in zip(
            self.values, gradients, self.means, self.squares, strict=True
        ):
            _move(values, gradient.ravel(), means, squares, single)


@cached_kernel(error_model="numpy")
def _move(
    values: np.ndarray, gradient: np.ndarray, means: np.ndarray, squares: np.ndarray, settings: Any
) -> None:
    """Adam's step. RMSprop is the case without momentum or corrections for the start."""
    rate, beta1, beta2, correction = settings
    one = np.float32(1)
    for i in range(len(values)):
        mean = beta1 * means[i] + (one - beta1) * gradient[i]
        square = beta2 * squares[i] + (one - beta2) * gradient[i] * gradient[i]
        means[i], squares[i] = mean, square
        values[i] -= rate * mean / (np.sqrt(square * correction) + EPSILON)
