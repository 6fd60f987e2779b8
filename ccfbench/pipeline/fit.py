"""Fitting a method on the last stage of its chain."""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ccfbench.base.errors import NotApplicable
from ccfbench.pipeline.classifier import FittedClassifier
from ccfbench.pipeline.facts import Facts
from ccfbench.pipeline.learning import Learnt, learn
from ccfbench.pipeline.matrix import class_counts
from ccfbench.pipeline.method import FittedMethod
from ccfbench.pipeline.scratch import Scratch
from ccfbench.pipeline.stages import Held, Prepared, arguments_for, compute, prepared
from ccfbench.plan.fits import Training
from ccfbench.plan.spaces import CLASSIFIER, Choice, for_classes
from ccfbench.plan.stages import FitMember


@dataclass(frozen=True)
class Trained:
    """A fitted method, the rows that were held out from it, and what is recorded of it."""

    method: FittedMethod
    held: dict[str, Held]
    facts: Facts


def _reordered(data: Prepared, rows: np.ndarray) -> Prepared:
    return replace(data, matrix=data.matrix.take(rows), y=data.y[rows])


def _thinned(data: Prepared, max_rows: int, seed: int) -> Prepared:
    """Return about `max_rows` rows, with at least as many frauds as were real, up to half."""
    legitimate, frauds = (np.flatnonzero(data.y == label) for label in (0, 1))
    at_least = min(len(frauds), data.class_counts[1], max_rows // 2)
    n_frauds = max(round(len(frauds) * max_rows / len(data.y)), at_least)
    rng = np.random.default_rng(seed)
    kept = [rng.permutation(legitimate)[: max_rows - n_frauds], rng.permutation(frauds)[:n_frauds]]
    return _reordered(data, np.sort(np.concatenate(kept)))


def plain(value: Any) -> Any:
    """Return a method's own facts as JSON values, whatever it put in them."""

    def convert(item: Any) -> Any:
        return item.tolist() if hasattr(item, "tolist") else str(item)

    return json.loads(json.dumps(value, default=convert, skipkeys=True))


def _reported(estimator: Any, name: str, kind: type) -> Any:
    value = getattr(estimator, f"{name}_", None)
    return plain(value) if isinstance(value, kind) else kind()


def _fitted_members(training: Training, scratch: Scratch) -> dict[str, Learnt]:
    """Return the classifiers that a training takes from stages, by name."""
    members = {}
    for stage in training.members:
        assert isinstance(stage.operation, FitMember)
        members[stage.operation.step.entry.name] = Learnt.unpacked(compute(stage, scratch))
    return members


def fit(
    training: Training,
    scratch: Scratch,
    choice: Choice | None = None,
    threads: int = 1,
    max_rows: int | None = None,
) -> Trained:
    """Fit a training's classifier, with a tuner's `choice` of parameters if there is one."""
    classifier, choice = training.learner.classifier, choice or {}
    assert classifier is not None
    stage, accepts = training.stage.varied(choice), classifier.entry.accepts
    data = prepared(stage, scratch, accepts)
    samplers = [step for step in data.steps if step.kind == "sampler"]
    if samplers and all(step.idle for step in samplers):
        raise NotApplicable(
            f"{samplers[0].name} found nothing to add or remove in the training rows."
        )
    n_resampled = len(data.y)
    if max_rows and n_resampled > max_rows:
        data = _thinned(data, max_rows, training.seed)
    is_others_code = classifier.entry.is_users or classifier.target.label == classifier.entry.stock
    if samplers and is_others_code:
        # Samplers return one class after the other, and others' code may break ties by order.
        data = _reordered(data, np.random.default_rng(training.seed).permutation(len(data.y)))
    chosen = for_classes(choice.get(CLASSIFIER, {}), *class_counts(data.y))
    classifier = classifier.with_params(chosen)
    folds = tuple(fold.varied(choice) for fold in training.folds)
    arguments = arguments_for(classifier, stage, data, folds, scratch)
    # A tuner's candidate has rows of its own, on which an ensemble fits its own members.
    on_shared_rows = stage is training.stage and len(data.y) == n_resampled
    members = _fitted_members(training, scratch) if on_shared_rows else {}
    if training.learner.shared:
        learnt = members[classifier.entry.name]
    else:
        if members:
            arguments["members"] = {name: member.estimator for name, member in members.items()}
        learnt = learn(classifier, training.seed, data.matrix, data.y, arguments, threads)
        members_seconds = sum(member.seconds for member in members.values())
        learnt = replace(learnt, seconds=learnt.seconds + members_seconds)
    estimator = learnt.estimator
    notes = [*data.notes, *map(str, _reported(estimator, "notes", list))]
    if not learnt.converged:
        notes.append("The solver stopped at its iteration limit")
    facts = Facts(
        sum(data.outer_counts),
        n_resampled,
        data.outer_counts[1],
        fit_seconds=data.seconds + learnt.seconds,
        new_features=list(data.new_features),
        steps=list(data.steps),
        notes=notes,
        history=_reported(estimator, "history", dict),
        details=_reported(estimator, "details", dict),
    )
    first = data if stage is stage.encoded else prepared(stage.encoded, scratch)
    assert first.encoding is not None
    method = FittedMethod(
        scratch.dataset(stage.start.data).rules,
        stage.features,
        first.encoding,
        data.fitted,
        FittedClassifier(estimator, accepts, own_rule=classifier.entry.is_users),
    )
    return Trained(method, data.held or first.held, facts)
