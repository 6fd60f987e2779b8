"""Fitting one learner and scoring its held-out rows."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ccfbench.base.errors import NotApplicable
from ccfbench.engine.scratch import Scratch
from ccfbench.engine.stages import stage_data
from ccfbench.engine.steps import Data, Held, seed_globals
from ccfbench.plan.fits import Training
from ccfbench.plan.stages import Stage

SCORED_AT_ONCE = 200_000


@dataclass
class Fitted:
    """Scores and decisions for each set of held-out rows, and what a report says of the fit."""

    scores: dict[str, np.ndarray | None]
    flagged: np.ndarray | None
    probabilities: bool
    held: dict[str, Held]
    data: Data
    seconds: float = 0.0
    facts: dict[str, Any] = field(default_factory=dict)


def _held(stage: Stage, data: Data, scratch: Scratch) -> dict[str, Held]:
    """Return the held-out rows with the columns that the steps kept."""
    held = data.held or stage_data(stage.cut, scratch).held
    return {
        name: Held(
            np.asarray(rows.X)
            if len(data.picked) == rows.X.shape[1]
            else rows.X.take(data.picked, axis=1),
            rows.y,
            rows.rows,
        )
        for name, rows in held.items()
    }


def _fold(stage: Stage, scratch: Scratch) -> tuple[np.ndarray, ...]:
    data = stage_data(stage, scratch)
    validation = _held(stage, data, scratch)["validation"]
    return np.asarray(data.X), np.asarray(data.y), validation.X, validation.y.astype(np.int64)


def _predict(method: Any, X: np.ndarray) -> np.ndarray:
    if X.dtype == np.float64:
        return np.asarray(method(X))
    # In single precision, probabilities would round to 1 and tie where they should not.
    blocks = (X[start : start + SCORED_AT_ONCE] for start in range(0, len(X), SCORED_AT_ONCE))
    return np.concatenate([method(block.astype(np.float64)) for block in blocks])


def _scores(estimator: Any, X: np.ndarray) -> np.ndarray | None:
    if hasattr(estimator, "predict_proba"):
        scores = _predict(estimator.predict_proba, X)
        scores = scores[:, -1] if scores.ndim == 2 else scores
    elif hasattr(estimator, "decision_function"):
        scores = _predict(estimator.decision_function, X)
    else:
        return None
    if scores.shape != (len(X),):
        raise ValueError(
            f"The classifier returned scores of shape {scores.shape} for {len(X)} rows."
        )
    if bad := np.count_nonzero(~np.isfinite(scores)):
        raise ValueError(
            f"The classifier returned NaN or infinite scores for {bad} of {len(X)} rows."
        )
    return scores.astype(np.float64)


def _decisions(estimator: Any, X: np.ndarray) -> np.ndarray:
    labels = _predict(estimator.predict, X)
    if labels.shape != (len(X),) or not ((labels == 0) | (labels == 1)).all():
        raise ValueError("The classifier's `predict` must return 0 or 1 (fraud) for each row.")
    return np.asarray(labels == 1)


def _from_column(
    column: str, training: Training, held: dict[str, Held], data: Data, scratch: Scratch
) -> Fitted:
    table = scratch.table(training.stage.start.data)
    if column not in table.scores:
        raise NotApplicable(f"This data set has no column of scores called {column!r}.")
    given = table.scores[column]
    scores = {name: given[np.searchsorted(table.rows, rows.rows)] for name, rows in held.items()}
    probabilities = bool(given.min() >= 0 and given.max() <= 1)
    notes = ["These scores are not probabilities, so they have no default threshold"] * (
        not probabilities
    )
    flagged = scores["test"] > 0.5 if probabilities else None
    return Fitted(dict(scores), flagged, probabilities, held, data, facts={"notes": notes})


def fit(training: Training, scratch: Scratch, wanted: Sequence[str], threads: int = 1) -> Fitted:
    """Train a learner, and score the `wanted` sets of held-out rows."""
    learner, data = training.learner, stage_data(training.stage, scratch)
    samplers = [step for step in data.steps if step["kind"] == "sampler"]
    if samplers and all(step["idle"] for step in samplers):
        raise NotApplicable(
            f"{samplers[0]['name']} found nothing to add or remove in the training rows."
        )
    held = _held(training.stage, data, scratch)
    if learner.classifier is None:
        return _from_column(learner.column or "", training, held, data, scratch)

    arguments = data.offers([need for part in learner.components for need in part.entry.needs])
    if learner.needs("validation"):
        arguments |= {"X_val": held["validation"].X, "y_val": held["validation"].y.astype(np.int64)}
    if training.folds:
        arguments["folds"] = [_fold(stage, scratch) for stage in training.folds]
    estimator = learner.classifier.build(training.seed, threads)
    if learner.tuner:
        estimator = learner.tuner.build(training.seed, estimator=estimator)
    seed_globals(training.seed)

    began = time.process_time()
    estimator.fit(np.asarray(data.X), np.asarray(data.y), **arguments)
    scores = {name: _scores(estimator, held[name].X) for name in wanted}
    probabilities, flagged = hasattr(estimator, "predict_proba"), None
    if "test" in scores:
        # Someone else's classifier may decide by a rule of its own; ours would only score twice.
        own_rule = learner.classifier.entry.status == "user" and hasattr(estimator, "predict")
        if own_rule or scores["test"] is None:
            flagged = _decisions(estimator, held["test"].X)
        else:
            flagged = scores["test"] > (0.5 if probabilities else 0.0)
    seconds = time.process_time() - began
    facts = {
        name: getattr(estimator, f"{name}_")
        for name, kind in (("notes", list), ("history", dict), ("details", dict))
        if isinstance(getattr(estimator, f"{name}_", None), kind)
    }
    return Fitted(scores, flagged, probabilities, held, data, seconds, facts)
