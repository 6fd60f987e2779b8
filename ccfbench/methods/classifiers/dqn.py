"""A deep Q-network that learns to label rows from rewards."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from math import ceil

import numpy as np

from ccfbench.methods.neural.classifier import NeuralClassifier
from ccfbench.methods.neural.layers import Network, perceptron
from ccfbench.methods.neural.learner import Learner
from ccfbench.methods.parameters import COUNT, SHARE

WARM_UP_STEPS = 1000
LEAST_EXPLORATION = 0.01
# The agent acts this many updates' worth of steps at once, which costs little more than one.
UPDATES_PER_TURN = 8

TRANSITION = np.dtype(
    [("row", "i8"), ("action", "i8"), ("reward", "f4"), ("next_row", "i8"), ("ends", "?")]
)


def respond(
    y: np.ndarray, actions: np.ndarray, legitimate_reward: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the reward for each answer, and whether it ends the episode.

    >>> respond(np.array([1, 1, 0, 0]), np.array([1, 0, 0, 1]), 0.25)
    (array([ 1.  , -1.  ,  0.25, -0.25]), array([False,  True, False, False]))
    """
    stakes = np.where(y == 1, 1.0, legitimate_reward)
    return np.where(actions == y, stakes, -stakes), (y == 1) & (actions == 0)


def deal(n_rows: int, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield blank transitions through shuffled rows, `count` at a time; a last row ends."""
    waiting = np.zeros(0, dtype=TRANSITION)
    while True:
        while len(waiting) < count:
            deck = np.zeros(n_rows, dtype=TRANSITION)
            deck["row"] = rng.permutation(n_rows)
            deck["next_row"] = np.roll(deck["row"], -1)
            deck["ends"][-1] = True
            waiting = np.concatenate([waiting, deck])
        yield waiting[:count]
        waiting = waiting[count:]


class _Agent(Learner):
    def __init__(self, dqn: "DQN", X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> None:
        super().__init__(Network(*perceptron([X.shape[1], dqn.hidden_units, 2], rng)))
        # Random starting values would drown the tiny rewards of legitimate rows.
        *_, output_weights, _ = self.network.parameters
        output_weights[:] = 0
        self.dqn, self.X, self.y, self.rng = dqn, X, y, rng
        self.descent = dqn._descent(self.network)
        given, even = dqn.legitimate_reward, min(y.sum() / (len(y) - y.sum()), 1.0)
        self.legitimate_reward: float = even if given is None else given
        self.turns = deal(len(y), UPDATES_PER_TURN * dqn.steps_per_update, rng)
        self.memory = np.zeros(dqn.memory_size, dtype=TRANSITION)
        self.steps = self.updates = 0
        while self.steps < WARM_UP_STEPS:
            self._act()

    def _act(self) -> None:
        turn = next(self.turns)
        steps = self.steps + np.arange(len(turn))
        exploration = np.interp(steps, [0, self.dqn.exploration_steps], [1, LEAST_EXPLORATION])
        passing, flagging = self.network.outputs(self.X.take(turn["row"], axis=0)).T
        turn["action"] = np.where(
            self.rng.random(len(turn)) < exploration,
            self.rng.integers(2, size=len(turn)),
            flagging > passing,
        )
        turn["reward"], missed = respond(
            self.y[turn["row"]], turn["action"], self.legitimate_reward
        )
        turn["ends"] |= missed
        self.memory[steps % len(self.memory)] = turn
        self.steps += len(turn)

    def update(self) -> None:
        if self.updates % UPDATES_PER_TURN == 0:
            self._act()
        if self.updates % self.dqn.refresh_updates == 0:
            self.earlier = deepcopy(self.network)
        self.updates += 1

        stored = min(self.steps, len(self.memory))
        batch = self.memory.take(self.rng.integers(stored, size=self.dqn.batch_size))
        future = np.maximum(*self.earlier.outputs(self.X.take(batch["next_row"], axis=0)).T)
        targets = batch["reward"] + np.float32(self.dqn.discount) * future * ~batch["ends"]
        values = self.network.forward(self.X.take(batch["row"], axis=0))
        # The gradient of the mean squared error of the actions that were taken.
        taken, errors = (np.arange(len(batch)), batch["action"]), np.zeros_like(values)
        errors[taken] = 2 * (values[taken] - targets) / len(batch)
        self.descent.follow(self.network.parameter_gradients(errors))

    def losses(self, margin: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the squared error of the margin as an estimate of what flagging earns."""
        flagging, _ = respond(y, np.ones_like(y), self.legitimate_reward)
        return (margin - 2 * flagging) ** 2


@dataclass(eq=False, repr=False, kw_only=True)
class DQN(NeuralClassifier):
    """A deep Q-network on the imbalanced-classification decision process.

    From Lin, Chen and Qi (2019), as used in the resampling-drl study. The agent sees one row
    at a time and answers with a label. It wins or loses 1 on a fraud and `legitimate_reward`
    on any other row, and a missed fraud ends the episode. The score is the value of flagging
    less the value of passing. It also takes the training parameters of `NeuralClassifier`.

    Parameters
    ----------
    legitimate_reward
        By default frauds over legitimate rows, so that both classes are worth the same.
    discount
        The weight of the next row's value.
    memory_size
        Transitions kept for replay.
    exploration_steps
        Steps over which the share of random answers falls from 1 to 0.01.
    steps_per_update, refresh_updates
        Rows answered for each update, and updates between copies to the target network.
    hidden_units
        Width of the one hidden layer.

    Notes
    -----
    The study gives no settings. The rewards, discount, memory and exploration follow Lin et
    al.; the network and the pace of updates are ours. A new episode carries on through the
    shuffled rows, whose order is still random, and they are shuffled again once they run out.
    """

    legitimate_reward: float | None = None
    discount: float = 0.1
    memory_size: int = 50_000
    exploration_steps: int = 100_000
    steps_per_update: int = 64
    refresh_updates: int = 250
    hidden_units: int = 256
    max_updates: int = 15_000

    _parameter_constraints = {
        **NeuralClassifier._parameter_constraints,
        "legitimate_reward": [SHARE, None],
        "discount": [SHARE],
        "memory_size": [COUNT],
        "exploration_steps": [COUNT],
        "steps_per_update": [COUNT],
        "refresh_updates": [COUNT],
        "hidden_units": [COUNT],
    }

    def _updates_per_epoch(self, n_rows: int) -> int:
        return ceil(n_rows / self.steps_per_update)

    def _learner(self, X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Learner:
        return _Agent(self, X, y, rng)
