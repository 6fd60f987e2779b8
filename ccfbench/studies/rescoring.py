"""Cells as if they had scored only some of their rows: the held-out ones, or the real ones."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from ccfbench.data.dataset import Dataset
from ccfbench.metrics import confusion, curves
from ccfbench.metrics.ranking import Ranking, average_precision, roc_auc
from ccfbench.pipeline.cuts import cut
from ccfbench.plan.splitting.splits import Split
from ccfbench.store.run import Run

KEPT = ("repeat", "fold", "status", "message", "key", "n_train", "n_resampled")


def _rescored(cells: pd.DataFrame, score: Callable[[Any], dict[str, Any]]) -> pd.DataFrame:
    """Return the cells with the numbers that `score` gives for each one that is ok."""
    rows = []
    for cell in cells.to_dict("records"):
        row = {name: cell[name] for name in KEPT}
        if cell["status"] == "ok":
            row |= score(cell)
        rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else list(KEPT))


def _on_held_out(scores: pd.DataFrame | None, split: Split, data: Dataset) -> dict[str, Any]:
    if scores is None:
        return {"status": "skipped", "message": "The held-out rows need `keep_scores`."}
    held = scores.iloc[cut((replace(split, score_all=False),), data.y, data).held["test"]]
    labels = held.label.to_numpy()
    ranking = Ranking(labels, held.score.to_numpy())
    return {
        **confusion.counts(labels, held.flagged.to_numpy()),
        "n_test": len(held),
        "average_precision": average_precision(ranking),
        "roc_auc": roc_auc(ranking),
        "roc": curves.roc(ranking) if ranking.has_both_classes else None,
    }


def held_out_cells(
    cells: pd.DataFrame, run: Run, splits: dict[tuple[int, int], Split], data: Dataset
) -> pd.DataFrame:
    """Return the cells as if they had scored only the rows that their fits never saw."""

    def score(cell: dict[str, Any]) -> dict[str, Any]:
        return _on_held_out(run.scores(cell["key"]), splits[cell["repeat"], cell["fold"]], data)

    return _rescored(cells, score)


def real_cells(cells: pd.DataFrame, run: Run) -> pd.DataFrame:
    """Return cells under the leaky protocol as if they had scored no synthetic row."""

    def score(cell: dict[str, Any]) -> dict[str, Any]:
        scores = run.scores(cell["key"])
        if scores is None:
            return {"status": "skipped", "message": "The real rows need `keep_scores`."}
        real = scores[scores.row >= 0]
        return {
            **confusion.counts(real.label.to_numpy(), real.flagged.to_numpy()),
            "average_precision": cell["real_average_precision"],
            "roc_auc": cell["real_roc_auc"],
        }

    return _rescored(cells, score)
