"""The metrics that a run has, as its manifest describes them."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from ccfbench.analysis.design import matches
from ccfbench.analysis.options import apparent_bounds
from ccfbench.analysis.values import Metric
from ccfbench.base.errors import UserError, suggest
from ccfbench.catalog import registry

if TYPE_CHECKING:
    from ccfbench.store.run import Run

USUAL_METRICS = (
    *("average_precision", "roc_auc", "f1", "mcc", "precision", "recall"),
    *("savings", "net_savings", "card_precision_at_k"),
)
# Ranges with one end, which a manifest cannot hold.
OPEN_RANGES = {
    "savings": (-math.inf, 1.0),
    **dict.fromkeys(("lr_plus", "lr_minus", "diagnostic_odds_ratio", "log_loss"), (0.0, math.inf)),
}


def find_metric(run: "Run", name: str) -> Metric:
    """Return the metric of this name or label, if methods can be ranked by it."""
    known = run.manifest["metrics"]
    by_label = {about["label"]: key for key, about in known.items()}
    found = matches(name, known) or [by_label[label] for label in matches(name, by_label)]
    if not found:
        raise UserError(f"This run has no metric {name!r}. {suggest(name, known)}")
    name, about = found[0], known[found[0]]
    if not about.get("direction_known", True):
        raise UserError(
            f"Methods cannot be ranked by {name!r}: it is not known whether higher is better. "
            "Set `higher_is_better` for it in the grid, or end the function's name with "
            "_score or _loss, and run again; nothing will be refitted."
        )
    own = _is_own(run, name)
    bounds: tuple[float, float] | None
    if stated := about.get("bounds"):
        bounds = stated[0], stated[1]
    elif own:
        bounds = apparent_bounds(run.table[name], about["higher_is_better"])
    else:
        bounds = OPEN_RANGES.get(name)
    return Metric(
        name, about["label"], about["higher_is_better"], about["uses_threshold"], bounds, own
    )


def usual_metrics(run: "Run", cells: pd.DataFrame) -> list[str]:
    """Return those of `USUAL_METRICS`, and of the user's own, that can rank these cells."""
    known = run.manifest["metrics"]
    own = [name for name in known if _is_own(run, name)]
    return [
        name
        for name in (*USUAL_METRICS, *own)
        if name in known and known[name].get("direction_known", True) and cells[name].notna().any()
    ]


def _is_own(run: "Run", metric: str) -> bool:
    return run.manifest["metrics"][metric].get("own", metric not in registry.table("metrics"))
