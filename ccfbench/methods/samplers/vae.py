"""Oversampling with a variational autoencoder."""

from dataclasses import dataclass
from itertools import islice
from math import ceil

import numpy as np

from ccfbench.methods.neural.batches import epoch_rows
from ccfbench.methods.neural.descent import Descent
from ccfbench.methods.neural.layers import Network, perceptron
from ccfbench.methods.neural.oversampler import NeuralOversampler, Source
from ccfbench.methods.parameters import COUNT

# An outlying fraud can otherwise overflow the variance in the first updates.
MOST_LOG_VARIANCE = 10


@dataclass(eq=False, repr=False, kw_only=True)
class VAESampler(NeuralOversampler):
    """Decode random draws with a variational autoencoder that has learnt the frauds.

    After Tingfei et al. (2020). Training lasts `epochs` or `max_updates`, whichever is less;
    `latent_size` is the width of the code.

    Notes
    -----
    The raa-gan study gives only the label "VAE+GAN", which we read as this sampler followed by
    the `gan` classifier. The encoder has 64 and 32 units and the decoder mirrors it. Squared
    error is summed over features: averaged, it would yield to the KL term and every new row
    would be the mean fraud.
    """

    latent_size: int = 8
    epochs: int = 300
    max_updates: int = 6000

    _parameter_constraints = {
        **NeuralOversampler._parameter_constraints,
        "latent_size": [COUNT],
        "epochs": [COUNT],
        "max_updates": [COUNT],
    }

    def _train(self, frauds: np.ndarray, rng: np.random.Generator) -> Source:
        n_rows, n_features = frauds.shape
        encoder = Network(*perceptron([n_features, 64, 32, 2 * self.latent_size], rng))
        decoder = Network(*perceptron([self.latent_size, 32, 64, n_features], rng))
        descent = Descent(encoder.parameters + decoder.parameters, "adam", self.learning_rate)

        def noise(count: int) -> np.ndarray:
            return rng.standard_normal((count, self.latent_size), np.float32)

        updates = min(self.epochs * ceil(n_rows / self.batch_size), self.max_updates)
        for rows in islice(epoch_rows(n_rows, self.batch_size, rng), updates):
            descent.follow(gradients(encoder, decoder, frauds[rows], noise(len(rows))))
        return lambda count: decoder.outputs(noise(count))


def gradients(
    encoder: Network, decoder: Network, real: np.ndarray, noise: np.ndarray
) -> list[np.ndarray]:
    """Return the gradients of squared error plus KL divergence, the encoder's first."""
    mean, log_variance = np.hsplit(encoder.forward(real), 2)
    deviation = np.exp(np.minimum(log_variance, MOST_LOG_VARIANCE) / 2)
    errors = 2 * (decoder.forward(mean + deviation * noise) - real) / len(real)
    of_decoder = decoder.parameter_gradients(errors)
    d_code = decoder.layers[0].input_gradient()
    d_mean = d_code + mean / len(real)
    d_log_variance = (d_code * noise * deviation + (deviation**2 - 1) / len(real)) / 2
    d_log_variance *= log_variance <= MOST_LOG_VARIANCE
    return encoder.parameter_gradients(np.hstack([d_mean, d_log_variance])) + of_decoder
