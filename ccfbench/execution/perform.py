"""What a worker does with one job."""

import contextlib
import gc
import platform
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from ccfbench.base.errors import NotApplicable
from ccfbench.base.files import DISK_FULL, without_folders
from ccfbench.base.version import __version__
from ccfbench.catalog.component import Component
from ccfbench.execution.evaluate import evaluate
from ccfbench.execution.jobs import CellJob, Done, Failure, Job, Outcome, Scored, StageJob, TrainJob
from ccfbench.pipeline.decision import Scores
from ccfbench.pipeline.facts import Facts
from ccfbench.pipeline.fit import Trained
from ccfbench.pipeline.importance import importances
from ccfbench.pipeline.scratch import Scratch
from ccfbench.pipeline.stages import Held, compute, prepared
from ccfbench.pipeline.tuning import train
from ccfbench.plan.fits import Training
from ccfbench.store.records import HeldOut, Prediction, Provenance

Predicted = tuple[Facts, dict[str, Held], dict[str, Scores]]

_warm: set[str] = set()


def _warm_up(component: Component) -> None:
    """Import and compile before the clock starts, so that neither counts as a method's time."""
    if component.target.label in _warm:
        return
    component.target.load()
    if "torch" in component.target.libraries:
        import torch  # noqa: F401  # Now, so that it is seeded even if `fit` imports it.
    _warm.add(component.target.label)
    if "numba" not in component.target.libraries or component.entry.is_users:
        return
    X, y = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 4 // 3
    with contextlib.suppress(ValueError):
        if component.entry.kind == "samplers":
            component.build(0).fit_resample(X, y)
        elif component.entry.kind == "classifiers":
            component.build(0).fit(X, y).predict(X)


def _from_column(training: Training, scratch: Scratch) -> Predicted:
    """Take an existing model's scores from the table."""
    dataset, column = scratch.dataset(training.stage.start.data), training.learner.column
    if column not in dataset.scores:
        raise NotApplicable(f"This data set has no column of scores called {column!r}.")
    given, data = dataset.scores[column], prepared(training.stage, scratch)
    probabilities = bool(given.min() >= 0 and given.max() <= 1)
    scores = {}
    for name in training.scored:
        values = given[np.searchsorted(dataset.rows, data.held[name].rows)]
        scores[name] = Scores(values, values > 0.5 if probabilities else None, probabilities)
    notes = []
    if not probabilities:
        notes.append("These scores are not probabilities, so they have no default threshold")
    facts = Facts(sum(data.outer_counts), len(data.y), data.outer_counts[1], notes=notes)
    return facts, data.held, scores


def _from_classifier(job: TrainJob, trained: Trained) -> Predicted:
    began, method = time.process_time(), trained.method
    scores = {name: method.score_encoded(trained.held[name].matrix) for name in job.training.scored}
    return replace(trained.facts, score_seconds=time.process_time() - began), trained.held, scores


def _narrowed(scores: np.ndarray) -> np.ndarray:
    """Return scores in single precision if that loses nothing."""
    with np.errstate(over="ignore"):
        single = scores.astype(np.float32)
    return single if np.array_equal(single, scores) else scores


def _predict(job: TrainJob, scratch: Scratch) -> tuple[Scored, Trained | None]:
    trained = None
    if job.training.learner.classifier:
        trained = train(job.training, scratch, job.threads)
        facts, held, scores = _from_classifier(job, trained)
    else:
        facts, held, scores = _from_column(job.training, scratch)
    rows = {
        name: HeldOut(arrays={"rows": np.array(held[name].rows), "labels": np.array(held[name].y)})
        for name in scores
    }
    arrays = {name: _narrowed(s.values) for name, s in scores.items() if s.values is not None}
    if "test" in scores and scores["test"].flagged is not None:
        arrays["flagged"] = scores["test"].flagged
    prediction = Prediction(
        identity=job.identity,
        provenance=Provenance(
            version=__version__,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            python=platform.python_version(),
            system=f"{platform.system()} {platform.machine()}",
        ),
        facts=facts,
        probabilities=next(iter(scores.values())).probabilities,
        held={name: each.key for name, each in rows.items()},
        arrays=arrays,
    )
    return Scored(prediction, rows), trained


def _evaluated(job: CellJob, scratch: Scratch) -> Done:
    if isinstance(job.main, Scored):
        return Done(None, evaluate(job, job.main, scratch.dataset(job.data)))
    main, trained = _predict(job.main, scratch)
    evaluation = evaluate(job, main, scratch.dataset(job.data))
    if job.explained and trained:
        test = trained.held["test"]
        found = importances(trained.method, test.matrix, test.y, job.main.training.seed)
        evaluation = evaluation.model_copy(update={"importances": found})
    return Done(main, evaluation)


def _done(job: Job, scratch: Scratch) -> Done:
    if isinstance(job, StageJob):
        compute(job.stage, scratch)
        return Done()
    if isinstance(job, TrainJob):
        return Done(_predict(job, scratch)[0])
    return _evaluated(job, scratch)


def perform(job: Job, scratch: Scratch, started: Callable[[], None]) -> Outcome:
    """Do one job. Whatever a method raises becomes that job's failure, with its traceback."""
    try:
        # Imports make many objects and no garbage, so the collector is kept off them.
        gc.disable()
        known = len(_warm)
        for component in job.components:
            _warm_up(component)
        if len(_warm) > known:
            gc.freeze()
        gc.enable()
        started()
        return _done(job, scratch)
    except NotApplicable as reason:
        return Failure("skipped", str(reason))
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            return Failure("fatal", scratch.full_message(error))
        message = f"{type(error).__name__}: {error}"
        return Failure("failed", without_folders(message), without_folders(traceback.format_exc()))
