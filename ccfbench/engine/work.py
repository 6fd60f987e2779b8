"""What a worker does with one job."""

import contextlib
import gc
import json
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ccfbench.base.errors import NotApplicable
from ccfbench.base.files import DISK_FULL
from ccfbench.catalog.component import Component
from ccfbench.engine import evaluate
from ccfbench.engine.fit import fit
from ccfbench.engine.jobs import CellJob, Done, Failure, Job, Members, Outcome, StageJob
from ccfbench.engine.scratch import Scratch
from ccfbench.engine.stages import stage_data
from ccfbench.plan.fits import Training
from ccfbench.store.cell import narrow

_warm: set[str] = set()


def _warm_up(component: Component) -> None:
    """Import and compile before the clock starts, so that neither counts as a method's time."""
    if component.target.label in _warm:
        return
    component.target.load()
    if "torch" in component.target.libraries:
        import torch  # noqa: F401  # Now, so that it is seeded even if `fit` imports it.
    _warm.add(component.target.label)
    if "numba" in component.target.libraries and component.entry.status != "user":
        X, y = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 4 // 3
        with contextlib.suppress(ValueError):
            estimator = component.build(0)
            if component.entry.kind == "samplers":
                estimator.fit_resample(X, y)
            else:
                estimator.fit(X, y).predict(X)


def _plain(value: Any) -> Any:
    """Return a method's own facts as JSON values, whatever it put in them."""
    return json.loads(
        json.dumps(
            value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v), skipkeys=True
        )
    )


def _train(job: CellJob, training: Training, scratch: Scratch) -> Done:
    """Fit, and return the cell file with the new scores and no metrics yet."""
    keys = {"test": training.test, "validation": training.validation}
    wanted = [name for name, key in keys.items() if key and not (job.stored and name == "test")]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        fitted = fit(training, scratch, wanted, job.threads)
    data, facts = fitted.data, _plain(fitted.facts)
    seconds = fitted.seconds + sum(step["seconds"] for step in data.steps)
    if job.stored:
        members = job.stored | {"record": job.stored["record"] | {"tuning_seconds": seconds}}
    else:
        notes = [*data.notes, *facts.pop("notes", [])]
        if any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
            notes.append("The solver stopped at its iteration limit")
        sizes = {
            "n_train": data.n_train,
            "n_resampled": len(data.y),
            "n_test": len(fitted.held["test"].y),
        }
        record = {"status": "ok", "probabilities": fitted.probabilities, "seconds": seconds}
        members = {"record": record | facts | {"sizes": sizes, "steps": data.steps, "notes": notes}}
        if fitted.flagged is not None:
            members["flagged"] = fitted.flagged
    splits = dict(job.splits)
    for name in wanted:
        held, scores = fitted.held[name], fitted.scores[name]
        members["record"][name] = keys[name]
        splits[members["record"][name]] = {"rows": np.array(held.rows), "labels": np.array(held.y)}
        if scores is not None:
            members["scores" if name == "test" else "validation_scores"] = narrow(scores)
    return Done(members, splits)


def _evaluate(
    job: CellJob, members: Members, splits: dict[str, Members], scratch: Scratch
) -> Members:
    """Return the cell file with the metrics of every threshold that its scores allow."""
    record, scoring, table = members["record"], job.scoring, scratch.table(job.data)
    test = evaluate.arguments_for(splits[record["test"]], members.get("scores"), table, scoring)
    test["y_proba"] = test["y_score"] if record["probabilities"] else None
    shared = {"status": "ok", "message": "", **evaluate.ranking_values(test, scoring, job.leaky)}

    def cell(flagged: np.ndarray | None, seconds: float) -> dict[str, Any]:
        values = evaluate.decision_values(test, flagged, scoring, job.leaky)
        return shared | values | {"seconds": round(seconds, 4)}

    cells = dict(record["cells"]) if record.get("scoring") == scoring.key else {}
    cells["default"] = cell(members.get("flagged"), record["seconds"])
    if scoring.tuned and record.get("validation") in splits:
        rows, scores = splits[record["validation"]], members.get("validation_scores")
        validation = evaluate.arguments_for(rows, scores, table, scoring)
        for threshold in (name for name in scoring.thresholds if name != "default"):
            cutoff = evaluate.choose_cutoff(threshold, validation)
            if isinstance(cutoff, str):
                cells[threshold] = {"status": "skipped", "message": cutoff}
            else:
                seconds = record["seconds"] + record.get("tuning_seconds", 0)
                cells[threshold] = cell(test["y_score"] > cutoff, seconds) | {"cutoff": cutoff}
    evaluated = record | {"scoring": scoring.key, "cells": cells}
    return members | {"record": evaluated, "curves": evaluate.thinned_curves(test)}


def perform(job: Job, scratch: Scratch, started: Callable[[], None]) -> Outcome:
    """Do one job. Whatever a method raises becomes that job's failure, with its traceback."""
    try:
        # Imports make many objects and no garbage, so the collector is kept off them.
        gc.disable()
        for component in job.components:
            _warm_up(component)
        gc.enable()
        started()
        if isinstance(job, StageJob):
            stage_data(job.stage, scratch)
            return Done()
        done = (
            _train(job, job.training, scratch)
            if job.training
            else Done(job.stored or {}, job.splits)
        )
        return Done(_evaluate(job, done.members, done.splits, scratch), done.splits)
    except NotApplicable as reason:
        return Failure("skipped", str(reason))
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            return Failure("fatal", scratch.full_message(error))
        return Failure("failed", f"{type(error).__name__}: {error}", traceback.format_exc())
