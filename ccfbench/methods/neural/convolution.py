"""One-dimensional convolutions, as dense layers over each position's neighbourhood."""

import numpy as np

from ccfbench.base.jit import cached_kernel
from ccfbench.methods.neural.layers import RELU, Dense, Layer, glorot

WIDTH = 3


def convolution(positions: int, inputs: int, outputs: int, rng: np.random.Generator) -> list[Layer]:
    """Return a rectified convolution that keeps the length. Rows hold channels by position."""
    weight = glorot(rng, WIDTH * (inputs + outputs), WIDTH * inputs, outputs)
    return [_Windows(positions), Dense(weight, RELU), _Rejoin(positions)]


class _Windows(Layer):
    """Gives each position a row of its own: its channels, between those of its two neighbours."""

    def __init__(self, positions: int) -> None:
        self.positions = positions

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        return _windows(x, self.positions)

    def input_gradient(self) -> np.ndarray:
        return _overlapped(self.gradient, self.positions)


class _Rejoin(_Windows):
    """Puts a row's positions side by side again."""

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        return x.reshape(len(x) // self.positions, -1)

    def input_gradient(self) -> np.ndarray:
        return self.gradient.reshape(len(self.gradient) * self.positions, -1)


@cached_kernel()
def _windows(x: np.ndarray, positions: int) -> np.ndarray:
    channels = x.shape[1] // positions
    padded = np.zeros(x.shape[1] + 2 * channels, np.float32)
    windows = np.empty((len(x) * positions, WIDTH * channels), np.float32)
    inner = padded[channels:-channels]
    for row in range(len(x)):
        for i in range(len(inner)):
            inner[i] = x[row, i]
        for position in range(positions):
            at, first = row * positions + position, np.uint64(position * channels)
            for i in range(np.uint64(WIDTH * channels)):
                windows[at, i] = padded[first + i]
    return windows


@cached_kernel()
def _overlapped(windows: np.ndarray, positions: int) -> np.ndarray:
    """Return, for each value that `_windows` copied, the sum over its copies."""
    channels = windows.shape[1] // WIDTH
    x = np.empty((len(windows) // positions, positions * channels), np.float32)
    padded = np.empty(x.shape[1] + 2 * channels, np.float32)
    inner = padded[channels:-channels]
    for row in range(len(x)):
        padded[:] = 0
        for position in range(positions):
            at, first = row * positions + position, np.uint64(position * channels)
            for i in range(np.uint64(WIDTH * channels)):
                padded[first + i] += windows[at, i]
        for i in range(len(inner)):
            x[row, i] = inner[i]
    return x
