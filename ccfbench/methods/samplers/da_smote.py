"""Oversampling with a generator that turns pairs of frauds into ones that pass for real."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ccfbench.methods.neural.descent import ADVERSARIAL_BETA1, Descent
from ccfbench.methods.neural.layers import ADVERSARIAL_LEAK, Network, perceptron
from ccfbench.methods.neural.oversampler import NeuralOversampler, Source, pair_widths, pairs
from ccfbench.methods.parameters import COUNT


@dataclass(eq=False, repr=False, kw_only=True)
class DASMOTE(NeuralOversampler):
    """Train `deep-smote`'s network against a discriminator instead of on interpolated targets.

    Deep adversarial SMOTE as the sampling survey describes it. Each of `max_updates` rounds
    takes `discriminator_steps` steps for the discriminator and then one for the generator.

    Notes
    -----
    The survey gives no sizes: the discriminator has 64 and 32 units. The generator minimises
    −log D in place of the printed log(1 − D), whose gradient vanishes while its rows are poor.
    """

    max_updates: int = 2000
    discriminator_steps: int = 1
    learning_rate: float = 0.0002

    _parameter_constraints = {
        **NeuralOversampler._parameter_constraints,
        "max_updates": [COUNT],
        "discriminator_steps": [COUNT],
    }

    def _train(self, frauds: np.ndarray, rng: np.random.Generator) -> Source:
        (n_rows, n_features), size = frauds.shape, self.batch_size
        generator = Network(*perceptron(pair_widths(2 * n_features, n_features), rng))
        discriminator = Network(*perceptron([n_features, 64, 32, 1], rng, ADVERSARIAL_LEAK))
        generating, discriminating = (
            Descent(network.parameters, "adam", self.learning_rate, ADVERSARIAL_BETA1)
            for network in (generator, discriminator)
        )
        # The gradient of cross-entropy is the probability that a row is real, less 1 if it is.
        is_real = np.array([[1], [0]], np.float32).repeat(size, axis=0)
        for _ in range(self.max_updates):
            for _ in range(self.discriminator_steps):
                real = frauds[rng.integers(n_rows, size=size)]
                made = generator.forward(pairs(frauds, size, rng))
                errors = expit(discriminator.forward(np.vstack([real, made]))) - is_real
                discriminating.follow(discriminator.parameter_gradients(errors / size))
            errors = expit(discriminator.forward(made)) - 1
            towards_real = discriminator.input_gradient(errors / size)
            generating.follow(generator.parameter_gradients(towards_real))
        return lambda count: generator.outputs(pairs(frauds, count, rng))
