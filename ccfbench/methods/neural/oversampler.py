"""The base of samplers that train a network on the frauds and let it write new ones."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ccfbench.base.errors import NotApplicable
from ccfbench.methods.neural.denormals import flushed
from ccfbench.methods.neural.layers import single
from ccfbench.methods.parameters import COUNT, POSITIVE, generator
from ccfbench.methods.samplers.bases import Oversampler

ROWS_AT_ONCE = 4096

Source = Callable[[int], np.ndarray]


def pairs(frauds: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return rows that each hold two different frauds side by side."""
    first = rng.integers(len(frauds), size=count)
    second = (first + rng.integers(1, len(frauds), size=count)) % len(frauds)
    return np.hstack([frauds[first], frauds[second]])


def pair_widths(n_inputs: int, n_features: int) -> list[int]:
    """Return the layers of a network that makes a row from a pair of rows."""
    # Narrower layers, which one or two features would give, can lose every ReLU.
    return [n_inputs, max(4 * n_features, 32), max(2 * n_features, 16), n_features]


@dataclass(eq=False, repr=False, kw_only=True)
class NeuralOversampler(Oversampler):
    """Standardises the frauds for `_train`, and returns new rows in the original units."""

    sampling_strategy: Any = "auto"
    batch_size: int = 64
    learning_rate: float = 0.001
    random_state: Any = None

    _parameter_constraints = {
        **Oversampler._parameter_constraints,
        "batch_size": [COUNT],
        "learning_rate": [POSITIVE],
    }

    @abstractmethod
    def _train(self, frauds: np.ndarray, rng: np.random.Generator) -> Source:
        """Learn from the frauds, and return a function that makes a given number more."""

    def _generate(
        self, X: np.ndarray, fraud: np.ndarray, count: int, rng: np.random.RandomState
    ) -> np.ndarray:
        frauds = X[fraud].astype(np.float64)
        if not np.ptp(frauds, axis=0).any():
            raise NotApplicable(
                "Training holds only one distinct fraud, and a generator needs two or more to "
                "learn from. Use more data, or `ros`."
            )
        mean, spread = frauds.mean(axis=0), frauds.std(axis=0)
        new = np.empty((count, X.shape[1]))
        # Overflow means divergence, which is reported below.
        with flushed(), np.errstate(over="ignore", invalid="ignore"):
            standard = (frauds - mean) / np.where(spread > 0, spread, 1)
            source = self._train(single(standard), generator(rng))
            for start in range(0, count, ROWS_AT_ONCE):
                part = new[start : start + ROWS_AT_ONCE]
                part[:] = source(len(part)) * spread + mean
        if not np.isfinite(new).all():
            raise RuntimeError("The generator's training diverged. Lower `learning_rate`.")
        return new
