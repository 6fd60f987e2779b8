"""Layers that run forwards and backwards on single-precision rows.

These networks are so small that a framework takes longer to record a pass than to compute it.
Arrays that pass between layers belong to the network, so a layer may change them in place.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ccfbench.base.jit import cached_kernel
from ccfbench.methods.neural.product import product

ADVERSARIAL_LEAK = 0.2
RELU, LINEAR = 0.0, 1.0
# Small enough for a recurrent or convolutional layer's activations to stay in the cache.
SCORING_ROWS = 128


def single(values: np.ndarray) -> np.ndarray:
    """Return contiguous values in single precision."""
    return np.ascontiguousarray(values, dtype=np.float32)


def glorot(rng: np.random.Generator, fans: int, *shape: int) -> np.ndarray:
    """Return Glorot-uniform weights for a layer whose inputs and outputs number `fans`."""
    limit = np.sqrt(6 / fans)
    return single(rng.uniform(-limit, limit, shape))


class Layer(ABC):
    """A step of a network. What a training pass must keep for the way back goes in `seen`."""

    parameters: Sequence[np.ndarray] = ()
    seen: Any = None

    @abstractmethod
    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        """Return the outputs."""

    def settle(self, gradient: np.ndarray) -> None:
        """Take the outputs' gradient, and do what the next two methods both need."""
        self.gradient = gradient

    def parameter_gradients(self) -> list[np.ndarray]:
        return []

    @abstractmethod
    def input_gradient(self) -> np.ndarray:
        """Return the gradient of the last inputs."""

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the last batch, so that a saved model holds no rows."""
        return {name: v for name, v in vars(self).items() if name not in ("seen", "gradient")}


class Network:
    """Layers, one after another."""

    def __init__(self, *layers: Layer) -> None:
        self.layers = layers
        self.parameters = [values for layer in layers for values in layer.parameters]

    def forward(self, x: np.ndarray, training: bool = True) -> np.ndarray:
        """Return the outputs for a batch. Only a training pass has dropout, and a way back."""
        for layer in self.layers:
            x = layer.forward(x, training)
        return x

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Return the outputs for any number of rows, with dropout off."""
        starts = range(0, len(X), SCORING_ROWS)
        return np.concatenate([self.forward(X[at : at + SCORING_ROWS], False) for at in starts])

    def parameter_gradients(self, gradient: np.ndarray) -> list[np.ndarray]:
        """Return the loss's gradient for each parameter, given that for the last outputs."""
        gradients: list[np.ndarray] = []
        for layer in reversed(self.layers):
            layer.settle(gradient)
            gradients = layer.parameter_gradients() + gradients
            if len(gradients) == len(self.parameters):
                break
            gradient = layer.input_gradient()
        return gradients

    def input_gradient(self, gradient: np.ndarray) -> np.ndarray:
        """Return the loss's gradient for the last inputs, given that for the last outputs."""
        for layer in reversed(self.layers):
            layer.settle(gradient)
            gradient = layer.input_gradient()
        return gradient


class Dense(Layer):
    """A fully connected layer, whose negative outputs are multiplied by `leak`."""

    def __init__(self, weight: np.ndarray, leak: float) -> None:
        self.leak = float(leak)
        self.parameters = [weight, np.zeros((1, weight.shape[1]), np.float32)]

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        weight, bias = self.parameters
        output = np.empty((len(x), bias.size), np.float32)
        product(x, weight, bias, output, self.leak)
        if training:
            self.seen = x, output
        return output

    def settle(self, gradient: np.ndarray) -> None:
        self.gradient = single(gradient)
        if self.leak != LINEAR:
            _rectify_gradient(self.gradient, self.seen[1], self.leak)

    def parameter_gradients(self) -> list[np.ndarray]:
        return [times(self.seen[0].T, self.gradient), _column_sums(self.gradient)]

    def input_gradient(self) -> np.ndarray:
        return times(self.gradient, transposed(self.parameters[0]))


class Dropout(Layer):
    """Inverted dropout. A mask is a hash of one random number, so that it need not be stored."""

    def __init__(self, rate: float, rng: np.random.Generator) -> None:
        self.rate, self.rng = float(rate), rng

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        if training:
            self.seen = self.rng.bit_generator.random_raw() >> 32
            _drop(x, self.rate, self.seen)
        return x

    def input_gradient(self) -> np.ndarray:
        _drop(self.gradient, self.rate, self.seen)
        return self.gradient


def perceptron(
    widths: Sequence[int], rng: np.random.Generator, leak: float = RELU, last: float = LINEAR
) -> list[Layer]:
    """Return dense layers of these widths, input first. `last` is the output layer's leak."""
    leaks = [leak] * (len(widths) - 2) + [last]
    return [
        Dense(glorot(rng, inputs + outputs, inputs, outputs), each)
        for (inputs, outputs), each in zip(pairwise(widths), leaks, strict=True)
    ]


@cached_kernel()
def times(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return ``a @ b``."""
    out = np.empty((len(a), b.shape[1]), np.float32)
    product(a, b, np.zeros((1, b.shape[1]), np.float32), out, LINEAR)
    return out


@cached_kernel()
def transposed(matrix: np.ndarray) -> np.ndarray:
    """Return a transposed copy. Going by bands of rows keeps both in the cache."""
    height, width = matrix.shape
    out = np.empty((width, height), np.float32)
    for top in range(0, height, 64):
        band = matrix[top : top + 64]
        for column in range(width):
            line = out[column, top : top + 64]
            for row in range(len(band)):
                line[row] = band[row, column]
    return out


@cached_kernel()
def _column_sums(matrix: np.ndarray) -> np.ndarray:
    sums = np.zeros(matrix.shape[1], np.float32)
    for row in range(len(matrix)):
        for column in range(len(sums)):
            sums[column] += matrix[row, column]
    return sums.reshape(1, -1)


@cached_kernel()
def _rectify_gradient(gradient: np.ndarray, output: np.ndarray, leak: float) -> None:
    slopes, values, single_leak = gradient.ravel(), output.ravel(), np.float32(leak)
    for i in range(len(slopes)):
        slopes[i] = slopes[i] if values[i] > 0 else single_leak * slopes[i]


@cached_kernel()
def _drop(matrix: np.ndarray, rate: float, seed: int) -> None:
    word: Any = np.uint32
    values, least, scale = matrix.ravel(), word(rate * 2**32), np.float32(1 / (1 - rate))
    for i in range(len(values)):
        # The constants are those of MurmurHash3's final mix.
        mixed = word(seed + i)
        mixed = word(word(mixed ^ (mixed >> 16)) * word(0x85EBCA6B))
        mixed = word(word(mixed ^ (mixed >> 13)) * word(0xC2B2AE35))
        values[i] = values[i] * scale if mixed >= least else np.float32(0)
