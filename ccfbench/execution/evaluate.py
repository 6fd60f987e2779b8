"""Calibration, thresholds, metrics and curves, from stored scores alone."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ccfbench.base.errors import NotApplicable
from ccfbench.catalog.metrics import Metric
from ccfbench.data.dataset import Dataset
from ccfbench.execution.jobs import CellJob, Failure, Scored
from ccfbench.execution.left_out import left_out
from ccfbench.metrics import confusion, curves
from ccfbench.metrics.net_savings import net_savings
from ccfbench.metrics.ranking import Ranking, average_precision, roc_auc
from ccfbench.pipeline.calibration import Calibration
from ccfbench.pipeline.decision import Decision, Scores, choose_decision, learn_calibration
from ccfbench.pipeline.measuring import (
    Arguments,
    decision_arguments,
    measure,
    review_arguments,
    score_arguments,
)
from ccfbench.plan.scoring import Scoring
from ccfbench.store.records import AtCapacity, Cell, Evaluation, alerts_array

# A capacity curve tries these multiples of the daily cap.
OTHER_CAPS = (0.1, 0.2, 0.5, 1, 2, 5, 10)


def failed_cell(failure: Failure) -> Cell:
    return Cell(status=failure.status, message=failure.message)  # type: ignore[arg-type]


def _measured(metrics: Iterable[Metric], known: Arguments) -> tuple[dict[str, float], list[str]]:
    """Return the metrics that are defined, and a sentence for each that raised."""
    values, errors = {}, []
    for metric in metrics:
        try:
            values[metric.name] = measure(metric, known)
        except Exception as error:  # It may be anyone's code, and must not cost the fit.
            errors.append(f"The metric {metric.name} failed. {type(error).__name__}: {error}")
    return {name: value for name, value in values.items() if not math.isnan(value)}, errors


def _on_real_rows(y: np.ndarray, real: np.ndarray, scores: Scores) -> dict[str, float]:
    values: dict[str, float] = {}
    if scores.values is not None:
        ranking = Ranking(y[real], scores.values[real])
        values |= {
            "real_average_precision": average_precision(ranking),
            "real_roc_auc": roc_auc(ranking),
        }
    if scores.flagged is not None:
        values["real_f1"] = float(confusion.f1(**confusion.counts(y[real], scores.flagged[real])))
    return values


def _of_decisions(
    known: Arguments, flagged: np.ndarray | None, scoring: Scoring
) -> tuple[dict[str, float], list[str]]:
    if flagged is None:
        return {}, []
    decided = decision_arguments(known["y_true"], flagged)
    counts = {name: value for name, value in decided.items() if name != "y_pred"}
    values, errors = _measured((m for m in scoring.metrics if m.uses_threshold), known | decided)
    values["baseline_accuracy"] = float(confusion.baseline_accuracy(**counts))
    values["imbalance_ratio"] = float(confusion.imbalance_ratio(**counts))
    return counts | values, errors


def _curves(known: Arguments) -> dict[str, np.ndarray]:
    ranking = known["ranking"]
    if ranking is None or not ranking.has_both_classes:
        return {}
    found = {"pr": curves.precision_recall(ranking).round(4), "roc": curves.roc(ranking).round(4)}
    if known["y_proba"] is not None:
        found["reliability"] = np.array(list(curves.reliability(ranking).values()))
    return found


def _capacity_curve(decision: Decision, scores: Scores, known: Arguments) -> list[AtCapacity]:
    """Return what the same ranking and cutoff would give under other daily caps."""
    assert decision.cap is not None
    y, days, points = known["y_true"], known["review_days"], []
    places = decision.places(decision.calibrated(scores), days)
    for cap in sorted({max(1, round(decision.cap * times)) for times in OTHER_CAPS}):
        flagged = places < days.allowance(cap)
        saved = net_savings(y, flagged, days.amounts, known["alert_cost"], days.count)
        points.append(AtCapacity(cap, saved, int(y[flagged].sum())))
    return points


def _with_cutoff(decision: Decision, raw: float) -> Decision:
    """Return a decision that cuts at a score as it was before any calibration."""
    cutoff = decision.calibration.apply(np.array([raw]))[0] if decision.calibration else raw
    return replace(decision, cutoff=float(cutoff))


def evaluate(job: CellJob, main: Scored, dataset: Dataset) -> Evaluation:
    """Return the cells of a job's fit, given the scores of its main training."""
    second, scoring, leaky = job.validation, job.scoring, job.leaky

    def arguments(scored: Scored, name: str, calibration: Calibration | None) -> Arguments:
        held = scored.held[name].arrays
        scores = Decision(calibration).calibrated(scored.prediction.scores(name))
        known = score_arguments(held["rows"], held["labels"], scores, dataset, scoring.options)
        return known | review_arguments(held["rows"], dataset, scoring.options)

    validated = second or main
    calibration, validation = None, {}
    if scoring.validated and isinstance(validated, Scored):
        labels = validated.held["validation"].arrays["labels"]
        scores = validated.prediction.scores("validation")
        calibration = learn_calibration(scoring.calibrate, labels, scores)
        validation = arguments(validated, "validation", calibration)

    facts, test = main.prediction.facts, arguments(main, "test", calibration)
    shared, shared_errors = _measured((m for m in scoring.metrics if not m.uses_threshold), test)
    shared |= {
        "n_train": facts.n_train,
        "n_resampled": facts.n_resampled,
        "n_test": len(test["y_true"]),
    }

    def on_parts(uses_threshold: bool, known: Arguments) -> dict[str, list[float]]:
        metrics = [m for m in scoring.metrics if m.uses_threshold == uses_threshold and not leaky]
        return left_out(metrics, known, main.held["test"].arrays["rows"], dataset)

    shared_parts, arrays = on_parts(False, test), _curves(test)

    def cell(threshold: str) -> Cell:
        fitting = facts.fit_seconds
        if scoring.needs_validation(threshold) and isinstance(second, Failure):
            return failed_cell(second)
        if scoring.needs_validation(threshold) and isinstance(second, Scored):
            more = second.prediction.facts
            fitting += more.fit_seconds - more.search_seconds + more.score_seconds
        try:
            decision = choose_decision(threshold, scoring, calibration, validation)
        except NotApplicable as reason:
            return Cell(status="skipped", message=str(reason))
        if threshold == "default" and job.present_cutoff is not None:
            decision = _with_cutoff(decision, job.present_cutoff)
        decided = decision.apply(main.prediction.scores("test"), test["review_days"])
        values, errors = _of_decisions(test, decided.flagged, scoring)
        if decision.cutoff is not None:
            values["cutoff"] = decision.cutoff
        capacity = []
        if decision.cap and decided.flagged is not None:
            values["n_days"] = test["n_days"]
            arrays[alerts_array(threshold)] = np.flatnonzero(decided.flagged)
            capacity = _capacity_curve(decision, main.prediction.scores("test"), test)
        if leaky:
            values |= _on_real_rows(test["y_true"], main.held["test"].arrays["rows"] >= 0, decided)
        seconds = {"fit_seconds": fitting, "score_seconds": facts.score_seconds}
        seconds["seconds"] = sum(seconds.values())
        values |= {name: round(value, 4) for name, value in seconds.items()}
        parts = on_parts(True, test | decision_arguments(test["y_true"], decided.flagged))
        return Cell(
            status="ok",
            message=" ".join(shared_errors + errors),
            values=shared | values,
            left_out=shared_parts | parts,
            capacity=capacity,
        )

    return Evaluation(
        cells={threshold: cell(threshold) for threshold in scoring.thresholds},
        notes=facts.notes,
        calibration=calibration,
        traceback=second.traceback if isinstance(second, Failure) else "",
        arrays=arrays,
    )
