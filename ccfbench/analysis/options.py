"""The choices behind an analysis: the user's, and the defaults that depend on the metric."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from ccfbench.analysis.values import ROPE
from ccfbench.base.errors import UserError
from ccfbench.plan.grid import explain
from ccfbench.plan.report_options import ReportOptions

# Means over nearly all legitimate rows. To these, 0.01 is more than every fraud together.
PER_ROW = (
    *("accuracy", "error_rate", "specificity", "fpr", "brier", "log_loss", "ece"),
    *("precision_genuine", "recall_genuine", "f1_genuine"),
)


def chosen_options(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> ReportOptions:
    """Return a grid's ``[report]`` table with the options that were given laid over it."""
    chosen = {name: value for name, value in given.items() if value is not None}
    if isinstance(chosen.get("templates"), Path):
        chosen["templates"] = str(chosen["templates"])
    if isinstance(chosen.get("labels"), dict):
        chosen["labels"] = defaults.get("labels", {}) | chosen["labels"]
    try:
        return ReportOptions.model_validate({**defaults, **chosen})
    except ValidationError as error:
        raise UserError(explain(error, ReportOptions, "The report")) from None


def check_alpha(alpha: float) -> float:
    """Return a significance level, or refuse one that is none."""
    if not 1e-6 <= alpha < 1:
        raise UserError(f"`alpha` is {alpha}. Give a level between 0.000001 and 1, such as 0.05.")
    return alpha


def default_rope(metric: str, fraud_rates: Iterable[float]) -> float:
    """Return 0.01, or for a mean over all rows, what a hundredth of the frauds add to it.

    >>> default_rope("recall", [0.0017, 0.2]), default_rope("accuracy", [0.0017, 0.2])
    (0.01, 2e-05)
    """
    return float(f"{ROPE * min(fraud_rates, default=1):.0e}") if metric in PER_ROW else ROPE


def money_rope(cells: pd.DataFrame) -> float:
    """Return a hundredth of a day's fraud losses, which is what 0.01 is to `savings`."""
    losses = (cells["net_savings"] / cells["savings"]).groupby(cells["dataset"]).mean().min()
    return float(f"{ROPE * losses:.0e}") if math.isfinite(losses) else ROPE


def apparent_bounds(scores: pd.Series, higher_is_better: bool) -> tuple[float, float] | None:
    """Return the range of an unknown metric, if its scores look like shares or percentages.

    >>> [apparent_bounds(pd.Series(s), True) for s in ([0.2, 0.9], [-0.2, 0.9], [20, 90], [5, 900])]
    [(0.0, 1.0), (-inf, 1.0), (0.0, 100.0), (0.0, inf)]
    """
    least, most = scores.min(), scores.max()
    top = math.inf
    if most <= 1:
        top = 1.0
    elif higher_is_better and least >= 0 and most <= 100:
        top = 100.0
    return (0.0 if least >= 0 else -math.inf), top
