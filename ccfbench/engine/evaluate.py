"""Thresholds, metrics and curves, from scores alone."""

import math
from typing import Any

import numpy as np

from ccfbench.catalog.metrics import Metric
from ccfbench.data.durations import DAY
from ccfbench.engine.table import Table
from ccfbench.metrics import confusion, curves, cutoffs
from ccfbench.metrics.ranking import Ranking, average_precision, roc_auc
from ccfbench.plan.scoring import Scoring

Arguments = dict[str, Any]


def arguments_for(
    split: dict[str, np.ndarray], scores: np.ndarray | None, table: Table, scoring: Scoring
) -> Arguments:
    """Return what metrics can ask for on some held-out rows, apart from decisions."""
    rows, y = np.asarray(split["rows"]), np.asarray(split["labels"])
    # Synthetic rows have no amount, card or day.
    at = np.searchsorted(table.rows, rows) if rows.min() >= 0 else None
    amounts, cards, time = (
        None if column is None or at is None else np.asarray(column)[at]
        for column in (table.amount, table.entity, table.time)
    )
    scores = None if scores is None else scores.astype(np.float64)
    return {
        "y_true": y,
        "y_score": scores,
        "ranking": None if scores is None else Ranking(y, scores),
        "amounts": amounts,
        "cards": cards,
        "days": None if time is None else time // DAY,
        "real": rows >= 0,
        **scoring.options.model_dump(),
    }


def _values(metrics: list[Metric], known: Arguments) -> dict[str, float]:
    values = {}
    for metric in metrics:
        given = [known.get(name) for name in metric.arguments]
        if all(value is not None for value in given):
            values[metric.name] = float(metric.function(*given, **metric.params))
    return {name: value for name, value in values.items() if not math.isnan(value)}


def ranking_values(known: Arguments, scoring: Scoring, leaky: bool) -> dict[str, float]:
    """Return the metrics that every threshold shares."""
    values = _values([metric for metric in scoring.metrics if not metric.uses_threshold], known)
    if leaky and known["y_score"] is not None:
        real = Ranking(known["y_true"][known["real"]], known["y_score"][known["real"]])
        values |= {"real_average_precision": average_precision(real), "real_roc_auc": roc_auc(real)}
    return values


def decision_values(
    known: Arguments, flagged: np.ndarray | None, scoring: Scoring, leaky: bool
) -> dict[str, float]:
    """Return the confusion counts and the metrics of one set of decisions."""
    if flagged is None:
        return {}
    counts = confusion.counts(known["y_true"], flagged)
    metrics = [metric for metric in scoring.metrics if metric.uses_threshold]
    values = counts | _values(metrics, known | counts | {"y_pred": flagged.astype(np.int8)})
    values["baseline_accuracy"] = float(confusion.baseline_accuracy(**counts))
    values["imbalance_ratio"] = float(confusion.imbalance_ratio(**counts))
    if leaky:
        real = confusion.counts(known["y_true"][known["real"]], flagged[known["real"]])
        values["real_f1"] = float(confusion.f1(**real))
    return values


def choose_cutoff(threshold: str, validation: Arguments) -> float | str:
    """Return a threshold's cutoff, or the reason why there is none."""
    y, scores, amounts = validation["y_true"], validation["y_score"], validation["amounts"]
    if scores is None:
        return "The classifier gives labels only, so it has no threshold to tune."
    if threshold == "f1":
        return cutoffs.best_f1(y, scores)
    if threshold != "cost":
        return cutoffs.alert_rate(scores, float(threshold.removeprefix("alert-")))
    if amounts is None:
        return "The cost threshold needs an amount for every row. Name the column with --amount."
    return cutoffs.least_cost(y, scores, amounts, validation["alert_cost"])


def thinned_curves(known: Arguments) -> dict[str, Any]:
    ranking = known["ranking"]
    if ranking is None or not ranking.has_both_classes:
        return {}
    found: dict[str, Any] = {
        "pr": curves.precision_recall(ranking).round(4).tolist(),
        "roc": curves.roc(ranking).round(4).tolist(),
    }
    if known.get("y_proba") is not None:
        found["reliability"] = curves.reliability(ranking)
    return found
