"""The training loop, its learning curves and its rule for stopping early."""

from dataclasses import dataclass, field
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from scipy.stats import entropy

from ccfbench.methods.history import MOST_POINTS, curves
from ccfbench.methods.neural.learner import Learner, margins
from ccfbench.methods.thinning import thin

Rows = tuple[np.ndarray, np.ndarray]

VALIDATION_ROWS = 50_000
TRAINING_CURVE_ROWS = 512
LEAST_UPDATES_BETWEEN_CHECKS = 50
LEAST_CHECKS_OF_PATIENCE = 4
LEAST_PRECISION_GAIN = 0.001
# As a share of the loss of predicting the fraud rate for every row.
LEAST_LOSS_GAIN = 0.01


class Schedule(NamedTuple):
    """The budget and the patience (None never stops early), both in updates."""

    updates: int
    patience: int | None
    batch_size: int


class Outcome(NamedTuple):
    """Updates taken, the update whose weights were kept, and the learning curves."""

    updates: int
    kept_update: int
    history: dict[str, list[float]]


@dataclass
class EarlyStopping:
    """Decides from validation scores which weights to keep and when to stop.

    Average precision picks the weights, since after resampling the loss on real rows can rise
    from the first check while the ranking still improves. It moves in jumps when frauds are
    few, so scores within `tolerance` of the best tie, and the longest-trained weights win.
    Either a better ranking or a lower loss counts as progress, so that a network which ranks
    well but has yet to find its cutoff trains on.
    """

    patience: int
    tolerance: float
    least_loss_gain: float
    best_precision: float = -inf
    best_loss: float = inf
    last_progress: int = 0
    _precision_to_beat: float = field(default=-inf, repr=False)

    def keeps(self, update: int, precision: float, loss: float) -> bool:
        """Record a check, and return whether its weights are the ones to keep."""
        if precision > self._precision_to_beat:
            self._precision_to_beat, self.last_progress = precision + LEAST_PRECISION_GAIN, update
        if loss < self.best_loss - self.least_loss_gain:
            self.best_loss, self.last_progress = loss, update
        self.best_precision = max(self.best_precision, precision)
        return precision >= self.best_precision - self.tolerance

    def stops(self, update: int) -> bool:
        """Return whether to stop. A network that was slow to get here is given longer."""
        return update - self.last_progress >= max(self.patience, self.last_progress // 2)


class _Sample:
    """Some of a table's rows, weighted so that scores estimate those of the whole."""

    def __init__(self, table: Rows, max_rows: int, rng: np.random.Generator) -> None:
        rows, self.weights = thin(table[1], max_rows, rng)
        self.X, self.y = table[0][rows], table[1][rows]

    def scores(self, learner: Learner, ranked: bool) -> dict[str, float]:
        margin = margins(learner.network, self.X)
        if not np.isfinite(margin).all():
            raise RuntimeError("Training diverged. Lower `learning_rate` or scale the features.")
        scores = {
            "loss": np.average(learner.losses(margin, self.y), weights=self.weights),
            "accuracy": np.average((margin > 0) == self.y, weights=self.weights),
        }
        if ranked:
            scores["average_precision"] = self._average_precision(margin)
        return scores

    def _average_precision(self, margin: np.ndarray) -> float:
        """The rows of a class all weigh the same, so sorting each class's margins is enough."""
        classes = [self.y == label for label in (0, 1)]
        ordered = [np.sort(margin[rows]) for rows in classes]
        false, true = (
            (len(each) - np.searchsorted(each, ordered[1])) * self.weights[rows.argmax()]
            for each, rows in zip(ordered, classes, strict=True)
        )
        return float(np.mean(true / (true + false)))


def train(
    learner: Learner,
    schedule: Schedule,
    training: Rows,
    validation: Rows | None,
    rng: np.random.Generator,
) -> Outcome:
    """Update a learner until its budget or patience runs out, and restore its best weights.

    Between checks the network trains on at least as many rows as a check scores, which keeps
    validation to about a fifth of the cost. Without validation rows the last weights are kept.
    """
    # A stream of its own, so that watching a network never changes how it trains.
    sampling = rng.spawn(1)[0]
    samples = {"training": _Sample(training, TRAINING_CURVE_ROWS, sampling)}
    interval = max(LEAST_UPDATES_BETWEEN_CHECKS, schedule.updates // MOST_POINTS)
    stopping = None
    if validation is not None:
        sample = samples["validation"] = _Sample(validation, VALIDATION_ROWS, sampling)
        interval = max(LEAST_UPDATES_BETWEEN_CHECKS, ceil(len(sample.y) / schedule.batch_size))
        if schedule.patience is not None:
            stopping = EarlyStopping(
                patience=max(schedule.patience, LEAST_CHECKS_OF_PATIENCE * interval),
                tolerance=0.5 / sample.y.sum(),
                least_loss_gain=LEAST_LOSS_GAIN * entropy(np.bincount(training[1])),
            )

    checks: list[dict[str, float]] = []
    kept: tuple[int, list[np.ndarray]] | None = None
    update = 0
    while update < schedule.updates and not (stopping and stopping.stops(update)):
        steps = min(interval, schedule.updates - update)
        for _ in range(steps):
            learner.update()
        update += steps
        check = {"update": float(update)}
        for part, sample in samples.items():
            scores = sample.scores(learner, ranked=part == "validation")
            check |= {f"{part}_{name}": float(score) for name, score in scores.items()}
        checks.append(check)
        if stopping and stopping.keeps(
            update, check["validation_average_precision"], check["validation_loss"]
        ):
            kept = update, [values.copy() for values in learner.network.parameters]

    if kept:
        for values, best in zip(learner.network.parameters, kept[1], strict=True):
            values[:] = best
    history = curves(**{name: [check[name] for check in checks] for name in checks[0]})
    return Outcome(update, kept[0] if kept else update, history)
