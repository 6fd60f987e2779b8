"""The model and threshold that a run recommends for new rows."""

from typing import TYPE_CHECKING

import pandas as pd

from ccfbench.analysis.options import chosen_options
from ccfbench.analysis.result import HONEST
from ccfbench.analysis.run import Analyst
from ccfbench.base.errors import UserError, suggest

if TYPE_CHECKING:
    from ccfbench.store.run import Run


def recommended(run: "Run", dataset: str | None = None) -> tuple[str, str]:
    """Return the model that a report would recommend, and its best threshold."""
    datasets = run.manifest["datasets"]
    if dataset is not None and dataset not in datasets:
        raise UserError(f"No data set is called {dataset!r}. {suggest(dataset, datasets)}")
    options = chosen_options(run.manifest["grid"].get("report") or {}, {})
    analyst = Analyst(run, options, dataset=dataset)
    headline, table = analyst.metric(), analyst.table
    chosen = analyst.analyse().recommendation
    if chosen is None:
        raise UserError(
            f"No method has an honest {headline.label} on every split, so none can be recommended. "
            "Finish the run with the honest protocol, or name a method with --method."
        )
    if headline.uses_threshold:
        cell = table[table["method"] == chosen.method].iloc[0]
        return cell["model"], cell["threshold"]

    return chosen.method, best_threshold(table, chosen.method)


def best_threshold(table: pd.DataFrame, model: str) -> str:
    """Return a model's threshold with the best savings if one is `cost`, or else the best F1."""
    cells = table[(table["model"] == model) & (table["protocol"] == HONEST)]
    cells = cells[cells["status"] == "ok"]
    by = "savings" if (cells["threshold"] == "cost").any() else "f1"
    # Each data set weighs the same. A threshold with no decisions scores lowest.
    means = cells.groupby(["threshold", "dataset"], sort=False)[by].mean()
    scores = means.groupby("threshold", sort=False).mean().fillna(float("-inf"))
    return str(scores.idxmax())
