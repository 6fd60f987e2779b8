"""Computing a stage's rows, once for all the fits on a machine that start with it."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ccfbench.base.errors import NotApplicable
from ccfbench.catalog.component import Component
from ccfbench.pipeline.cuts import cut, outer_rows
from ccfbench.pipeline.encoding import Encoding
from ccfbench.pipeline.facts import StepFacts
from ccfbench.pipeline.features import NO_FEATURES, NewFeatures, check_looks_only_back, new_features
from ccfbench.pipeline.frames import ARRAYS, as_input, needs_codes, with_codes
from ccfbench.pipeline.learning import learn
from ccfbench.pipeline.matrix import Matrix, class_counts, find, row_hashes
from ccfbench.pipeline.scratch import Scratch
from ccfbench.pipeline.steps import FittedStep, Selection, fit_step, resample, seed_globals
from ccfbench.plan.stages import AddFeatures, Apply, FitMember, LateCut, Stage, Start


@dataclass(frozen=True)
class Held:
    """Held-out rows. `rows` are their source rows, -1 if synthetic."""

    matrix: Matrix
    y: np.ndarray
    rows: np.ndarray


@dataclass(frozen=True)
class Prepared:
    """Training rows after one stage.

    Attributes
    ----------
    class_counts
        Legitimate and fraud training rows before any resampling.
    outer_counts
        Legitimate and fraud training rows of the outer split, before any inner split.
    encoding, held
        Only in the stage that encodes, and only in the one that cuts.
    fitted
        The selectors and transformers so far, which held-out rows must pass through.
    seconds
        CPU seconds of the feature step and the steps so far.
    """

    matrix: Matrix
    y: np.ndarray
    class_counts: tuple[int, int]
    outer_counts: tuple[int, int]
    encoding: Encoding | None = None
    held: dict[str, Held] = field(default_factory=dict)
    fitted: tuple[FittedStep, ...] = ()
    steps: tuple[StepFacts, ...] = ()
    notes: tuple[str, ...] = ()
    new_features: tuple[str, ...] = ()
    seconds: float = 0.0

    def through_steps(self, matrix: Matrix) -> Matrix:
        for step in self.fitted:
            matrix = step.apply(matrix)
        return matrix


def compute(stage: Stage, scratch: Scratch) -> Any:
    """Return a copy-on-write view of a stage's result, computing it if this machine has not."""

    def result() -> NewFeatures | Prepared | bytes:
        match stage.operation:
            case AddFeatures() as operation:
                return _add_features(operation, scratch)
            case Start() as operation:
                return _start(operation, stage.parent, scratch)
            case Apply() as operation:
                return _apply(operation, stage, scratch)
            case LateCut() as operation:
                return _late_cut(operation, stage, scratch)
            case FitMember(step=step, seed=seed):
                data = prepared(stage.parent, scratch, step.entry.accepts)
                return learn(step, seed, data.matrix, data.y, {}).packed()

    return scratch.get(stage.key, result) if stage.key else result()


def prepared(stage: Stage | None, scratch: Scratch, accepts: str = "dense") -> Prepared:
    """Return a stage's training rows, with what a component that `accepts` them so will need."""
    assert stage is not None
    data: Prepared = compute(stage, scratch)
    if accepts in ARRAYS or not needs_codes(data.matrix):
        return data
    real = prepared(stage.encoded, scratch)
    matrix = with_codes(data.matrix, data.y, data.through_steps(real.matrix), real.y)
    return replace(data, matrix=matrix)


def arguments_for(
    part: Component, stage: Stage, data: Prepared, folds: tuple[Stage, ...], scratch: Scratch
) -> dict[str, Any]:
    """Return the further arguments of `fit` that a component declares that it needs."""
    accepts = part.entry.accepts

    def validation(stage: Stage, data: Prepared) -> tuple[Any, np.ndarray]:
        held = (data.held or prepared(stage.cut, scratch).held)["validation"]
        return as_input(data.through_steps(held.matrix), accepts), held.y.astype(np.int64)

    def fold(stage: Stage) -> tuple[Any, ...]:
        data = prepared(stage, scratch, accepts)
        return as_input(data.matrix, accepts), np.asarray(data.y), *validation(stage, data)

    arguments: dict[str, Any] = {}
    if "class_counts" in part.needs:
        arguments["class_counts"] = data.class_counts
    if "column_groups" in part.needs:
        features: dict[str, int] = {}
        groups = [features.setdefault(c.feature, len(features)) for c in data.matrix.columns]
        arguments["column_groups"] = np.array(groups)
    if "validation" in part.needs and part.entry.kind == "classifiers":
        arguments["X_val"], arguments["y_val"] = validation(stage, data)
    if folds:
        arguments["folds"] = [fold(each) for each in folds]
    return arguments


def _add_features(operation: AddFeatures, scratch: Scratch) -> NewFeatures:
    began, dataset = time.process_time(), scratch.dataset(operation.data)
    if operation.noisy:
        dataset = replace(dataset, y=outer_rows(operation.noisy, dataset.y, dataset).labels)
    seed_globals(0)
    made = new_features(operation.step, operation.delay, dataset)
    made = replace(made, seconds=time.process_time() - began)
    if operation.step.entry.is_users:
        check_looks_only_back(operation.step, operation.delay, dataset)
    return made


def _start(start: Start, parent: Stage | None, scratch: Scratch) -> Prepared:
    added: NewFeatures = compute(parent, scratch) if parent else NO_FEATURES
    dataset = scratch.dataset(start.data)
    features, rows = added.with_those_of(dataset), cut(start.cuts, dataset.y, dataset)
    encoding = Encoding.learn(features, rows.train, start.prepare)
    truth, y = {"test": dataset.y, "validation": rows.labels}, rows.labels[rows.train]
    single = encoding.dtype == np.float32
    return Prepared(
        encoding.apply(features, rows.train),
        y.astype(np.int64),
        class_counts(y),
        class_counts(rows.labels[rows.outer]),
        encoding,
        held={
            name: Held(encoding.apply(features, at), truth[name][at], dataset.rows[at])
            for name, at in rows.held.items()
            if start.with_test or name != "test"
        },
        notes=("Features were held in single precision to save memory",) if single else (),
        new_features=tuple(added.columns),
        seconds=added.seconds,
    )


def _same_rows(matrix: Matrix, y: np.ndarray, other: Prepared) -> bool:
    ours, theirs = row_hashes(matrix.X, y), row_hashes(other.matrix.X, other.y)
    return np.array_equal(np.sort(ours), np.sort(theirs))


def _apply(operation: Apply, stage: Stage, scratch: Scratch) -> Prepared:
    step = operation.step
    data = prepared(stage.parent, scratch, step.entry.accepts)
    arguments = arguments_for(step, stage, data, operation.folds, scratch)
    estimator, before = step.build(operation.seed), class_counts(data.y)
    seed_globals(operation.seed)
    y, fitted = data.y, data.fitted
    idle, kept, notes = False, None, []
    began = time.process_time()
    if step.entry.kind == "samplers":
        matrix, y = resample(estimator, step, data.matrix, np.asarray(y), arguments)
        # A second view of the rows, which the sampler cannot have altered.
        idle = class_counts(y) == before and _same_rows(matrix, y, prepared(stage.parent, scratch))
        if idle and step.entry.grows != "same":
            raise NotApplicable(f"{step.name} found nothing to add or remove in the training rows.")
        if idle:
            notes.append(f"{step.name} changed no row")
    else:
        fitted += (fit_step(estimator, step, data.matrix, np.asarray(y), arguments),)
        matrix = fitted[-1].apply(data.matrix)
        if isinstance(fitted[-1], Selection):
            kept = list(dict.fromkeys(column.feature for column in matrix.columns))
            if len(matrix.columns) == len(data.matrix.columns):
                notes.append(f"{step.name} removed no feature")
    seconds = time.process_time() - began
    facts = StepFacts(step.name, step.entry.kind[:-1], before, class_counts(y), idle, kept, seconds)
    return replace(
        data,
        matrix=matrix,
        y=y,
        encoding=None,
        held={},
        fitted=fitted,
        steps=(*data.steps, facts),
        notes=(*data.notes, *getattr(estimator, "notes_", []), *notes),
        seconds=data.seconds + seconds,
    )


def _source_rows(data: Prepared, whole: Prepared, rows: np.ndarray) -> np.ndarray:
    """Return each resampled row's source row; -1 for a synthetic row or an added copy."""

    def identities(matrix: Matrix, y: np.ndarray) -> np.ndarray:
        hashes = row_hashes(matrix.X, y)
        order = np.argsort(hashes, kind="stable")
        occurrence = np.empty(len(y), dtype=np.uint64)
        occurrence[order] = np.arange(len(y)) - np.searchsorted(hashes[order], hashes[order])
        return hashes + 2 * occurrence

    real = identities(data.through_steps(whole.matrix), whole.y)
    twin = find(identities(data.matrix, data.y), real)
    return np.where(twin >= 0, rows[twin], -1)


def _late_cut(late: LateCut, stage: Stage, scratch: Scratch) -> Prepared:
    data, source = prepared(stage.parent, scratch, "frame"), scratch.dataset(stage.start.data).rows
    if data.steps:
        source = _source_rows(data, prepared(stage.encoded, scratch), source)
    rows = cut(late.cuts, data.y)
    return replace(
        data,
        matrix=data.matrix.take(rows.train),
        y=data.y[rows.train],
        outer_counts=class_counts(data.y[rows.outer][source[rows.outer] >= 0]),
        fitted=(),
        held={
            name: Held(data.matrix.take(at), data.y[at].astype(np.int8), source[at])
            for name, at in rows.held.items()
        },
    )
