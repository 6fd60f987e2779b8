"""A generative adversarial network whose discriminator also tells fraud from legitimate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ccfbench.methods.classifiers.scoring import LogOddsClassifier
from ccfbench.methods.neural.batches import Batch
from ccfbench.methods.neural.classifier import NeuralClassifier
from ccfbench.methods.neural.descent import ADVERSARIAL_BETA1, Descent
from ccfbench.methods.neural.layers import ADVERSARIAL_LEAK, Network, perceptron
from ccfbench.methods.neural.learner import Learner
from ccfbench.methods.parameters import COUNT

GENERATED = 2


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)


@dataclass
class _Game(Learner):
    """`network` is the discriminator; its classes are legitimate, fraud and generated."""

    batches: Iterator[Batch]
    descent: Descent
    generator: Network
    generator_descent: Descent
    noise_size: int
    rng: np.random.Generator

    def update(self) -> None:
        X, y, weights = next(self.batches)
        n = len(X)
        generated = self.generator.forward(
            self.rng.standard_normal((n, self.noise_size), np.float32)
        )

        # The gradient of cross-entropy is each class's probability, less 1 for the true class.
        errors = _softmax(self._logits(np.vstack([X, generated])))
        errors[y.astype(np.intp), np.arange(n)] -= 1
        errors[GENERATED, n:] -= 1
        errors[:, :n] *= weights
        errors[:, n:] /= n
        self.descent.follow(self.network.parameter_gradients(errors.T))

        # The generator's loss is minus the log of the probability that its rows are real.
        logits = self._logits(generated)
        errors = _softmax(logits)
        errors[:GENERATED] -= _softmax(logits[:GENERATED])
        towards_real = self.network.input_gradient(errors.T / n)
        self.generator_descent.follow(self.generator.parameter_gradients(towards_real))

    def _logits(self, X: np.ndarray) -> np.ndarray:
        """Return a line for each class, since sums over so few are far quicker that way."""
        return self.network.forward(X).T.copy()


@dataclass(eq=False, repr=False, kw_only=True)
class GANClassifier(NeuralClassifier, LogOddsClassifier):
    """A discriminator with three classes, trained against a generator.

    The classifier of the raa-gan study. It takes `noise_size`, the generator's inputs, and the
    training parameters of `NeuralClassifier`; an update is one step of each network.

    Notes
    -----
    The study prints the ordinary adversarial game, whose discriminator knows nothing of fraud.
    This is the semi-supervised form: the discriminator (128 and 64 units) sorts
    rows into legitimate, fraud and generated, and the generator (64 and 128 units) tries to
    avoid the third class. The score is the probability of fraud given that a row is real.
    """

    noise_size: int = 32
    max_updates: int = 30_000
    batch_size: int = 128

    _parameter_constraints = {**NeuralClassifier._parameter_constraints, "noise_size": [COUNT]}

    def _learner(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Learner:
        discriminator = Network(*perceptron([X.shape[1], 128, 64, 3], rng, ADVERSARIAL_LEAK))
        generator = Network(*perceptron([self.noise_size, 64, 128, X.shape[1]], rng))
        self._start_at_base_rate(discriminator, y, output=1)
        return _Game(
            discriminator,
            self._batches(X, y, rng),
            self._descent(discriminator, ADVERSARIAL_BETA1),
            generator,
            self._descent(generator, ADVERSARIAL_BETA1),
            self.noise_size,
            rng,
        )
