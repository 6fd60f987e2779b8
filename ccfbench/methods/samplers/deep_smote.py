"""Oversampling with a network that has learnt to interpolate."""

from dataclasses import dataclass
from itertools import islice
from math import ceil

import numpy as np

from ccfbench.methods.neural.batches import epoch_rows
from ccfbench.methods.neural.descent import Descent
from ccfbench.methods.neural.layers import Network, perceptron, single
from ccfbench.methods.neural.oversampler import NeuralOversampler, Source, pair_widths, pairs
from ccfbench.methods.parameters import COUNT


@dataclass(eq=False, repr=False, kw_only=True)
class DeepSMOTE(NeuralOversampler):
    """Train a network to map two frauds to a point between them, then feed it new pairs.

    Deep SMOTE as the sampling survey describes it. The network trains for `epochs` on
    `n_pairs` random pairs, which need not be neighbours.

    Notes
    -----
    The survey gives no sizes: for d features the hidden layers have 4d and 2d units. The
    network is not told where on the segment its target lies, so it learns the midpoint, and
    new rows have about half the variance of real ones. ``give_position=True`` tells it.
    """

    n_pairs: int = 20_000
    epochs: int = 30
    give_position: bool = False
    batch_size: int = 256

    _parameter_constraints = {
        **NeuralOversampler._parameter_constraints,
        "n_pairs": [COUNT],
        "epochs": [COUNT],
        "give_position": ["boolean"],
    }

    def _train(self, frauds: np.ndarray, rng: np.random.Generator) -> Source:
        def examples(count: int) -> tuple[np.ndarray, np.ndarray]:
            ends, position = pairs(frauds, count, rng), single(rng.random((count, 1)))
            start, end = np.hsplit(ends, 2)
            inputs = np.hstack([ends, position]) if self.give_position else ends
            return inputs, start + position * (end - start)

        inputs, targets = examples(self.n_pairs)
        network = Network(*perceptron(pair_widths(inputs.shape[1], frauds.shape[1]), rng))
        descent = Descent(network.parameters, "adam", self.learning_rate)
        updates = self.epochs * ceil(self.n_pairs / self.batch_size)
        for rows in islice(epoch_rows(self.n_pairs, self.batch_size, rng), updates):
            errors = network.forward(inputs[rows]) - targets[rows]
            descent.follow(network.parameter_gradients(2 * errors / errors.size))
        return lambda count: network.outputs(examples(count)[0])
