"""From cells to evidence: which splits and methods of a data set can be compared."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ccfbench.analysis.questions.holes import complete_block
from ccfbench.analysis.stats.evidence import Evidence
from ccfbench.analysis.stats.jackknife import RowNoise
from ccfbench.analysis.values import Standing


@dataclass(frozen=True)
class Gathered:
    """By data set: the methods that can be compared, and those with missing splits."""

    evidence: dict[str, Evidence]
    unranked: dict[str, list[Standing]]


def gather(
    cells: pd.DataFrame,
    tested: bool = True,
    noise: Callable[[pd.DataFrame], RowNoise | None] | None = None,
    unfinished: bool = False,
) -> Gathered:
    """Pair up the scores of each data set.

    A method that failed on a split is left unranked. A split that no method has a score for is
    dropped, and so is one that an `unfinished` run has not done for every method.

    Parameters
    ----------
    cells
        Columns `dataset`, `method`, `repeat`, `fold`, `score` (NaN if there is none) and
        `test_to_train` (the ratio of rows; NaN if unknown); perhaps `source`, `kind` and
        `split_kind`.
    noise
        Gives what the test rows show, for the cells of a data set that are compared.
    """
    evidence, unranked = {}, {}
    everyone = cells["method"].nunique()
    for name, rows in cells.groupby("dataset", sort=False):
        split = rows.groupby(["repeat", "fold"]).ngroup().to_numpy()
        column, methods = pd.factorize(rows["method"])
        scores = np.full((split.max() + 1, len(methods)), np.nan)
        reached = np.zeros(scores.shape, dtype=bool)
        scores[split, column], reached[split, column] = rows["score"], True
        scored = np.isfinite(scores)
        kept = _shared_splits(reached & scored.any(axis=1, keepdims=True), unfinished)
        complete = np.zeros(len(methods), dtype=bool)
        if kept:
            complete[:] = scored[kept].all(axis=0)

        first = rows.iloc[0]
        found = Evidence((), np.empty(0), np.empty((0, 0)), 0)
        if complete.any():
            # In the order of the evidence's columns.
            order = np.argsort(column, kind="stable")
            used = rows.iloc[order[(np.isin(split, kept) & complete[column])[order]]]
            ratio = float(used["test_to_train"].mean()) if tested else np.nan
            found = Evidence.from_splits(
                methods[complete], scores[kept][:, complete], None if np.isnan(ratio) else ratio
            )
            if tested and noise:
                found = found.with_rows(noise(used), by_time=first.get("split_kind") == "time")
        evidence[str(name)] = replace(
            found,
            source=first.get("source", name),
            kind=first.get("kind", ""),
            awaited=unfinished and len(methods) < everyone,
        )
        unranked[str(name)] = [
            _partial(methods[i], scores[scored[:, i], i]) for i in np.flatnonzero(~complete)
        ]
    return Gathered(evidence, unranked)


def _shared_splits(reached: np.ndarray, unfinished: bool) -> list[int]:
    """Return the splits to compare on. A method is not unranked for having had to wait."""
    done = np.flatnonzero(reached.all(axis=1)).tolist()
    return done if unfinished and done else complete_block(pd.DataFrame(reached))[0]


def _partial(method: str, scores: np.ndarray) -> Standing:
    n = len(scores)
    return Standing(
        method, float(scores.mean()) if n else None, n, float(scores.std(ddof=1)) if n > 1 else None
    )
