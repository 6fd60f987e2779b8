"""Our counterpart of any key, read from a study's run folders."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ccfbench.base.errors import suggest
from ccfbench.catalog import datasets
from ccfbench.data.dataset import Dataset
from ccfbench.plan.grid import Grid
from ccfbench.plan.splitting.splits import shuffled_splits
from ccfbench.store.run import Run
from ccfbench.studies.keys import Key
from ccfbench.studies.lookup import MethodLookup, StudyMethod
from ccfbench.studies.quantities import (
    DATA_FACTS,
    FIT_FACTS,
    OF_COUNTS,
    fraud_positive,
    from_counts,
)
from ccfbench.studies.rescoring import held_out_cells, real_cells


def reseeded(grid: Grid, step: int) -> Grid:
    """Return a grid with a later seed. A split with a `random_state` keeps its rows."""
    split = grid.split.model_copy(update={"seed": grid.split.seed + step})
    return grid.model_copy(update={"split": split})


class Absent(Exception):
    """We have no result for a key. The message is the reason."""


@dataclass(frozen=True)
class Value:
    """One of our numbers; or None, with the reason.

    It is the mean of its `draws`, of which each seed and repeat gives one. The method
    `is_random` if its counts were not the same in all of them.
    """

    value: float | None
    reason: str = ""
    method: StudyMethod | None = None
    metric: str = ""
    partial: bool = False
    draws: tuple[float, ...] = ()
    is_random: bool = False


def _counts_vary(cells: pd.DataFrame) -> bool:
    return bool((cells.groupby("fold")[["tp", "fp"]].nunique() > 1).any(axis=None))


class StudyResults:
    """The results of a study's grids: by grid, a run for each seed. One without data has none."""

    def __init__(self, lookup: MethodLookup, seeds: dict[str, list[Run]]) -> None:
        self.lookup, self._seeds = lookup, seeds
        self.runs = {grid: runs[0] for grid, runs in seeds.items()}
        self.infos = {
            name: info
            for run in self.runs.values()
            for name, info in run.manifest["datasets"].items()
        }
        self.data, self._cells = cache(self._data), cache(self._method_cells)

    def _require(self, name: str) -> None:
        if name not in self.lookup.sources:
            raise Absent(f"No grid of the study has the data set {name!r}.")
        if name not in self.infos:
            raise Absent(f"The data set {self.lookup.sources[name].spec.use} is missing.")

    def _data(self, name: str) -> Dataset:
        self._require(name)
        return datasets.load(self.lookup.sources[name].spec)

    def _seed_cells(self, method: StudyMethod, seed: int) -> pd.DataFrame:
        run = self._seeds[method.grid][seed]
        wanted = [method.dataset, method.model, method.stored_protocol, "default"]
        names = ["dataset", "model", "protocol", "threshold"]
        cells = run.table[(run.table[names] == wanted).all(axis=1)]
        if method.rows == "real":
            return real_cells(cells, run)
        if method.rows == "held-out":
            options = reseeded(self.lookup.plans[method.grid].grid, seed).split
            splits = shuffled_splits(options, self.lookup.sources[method.dataset])
            return held_out_cells(cells, run, splits, self.data(method.dataset))
        return cells

    def _method_cells(self, method: StudyMethod) -> pd.DataFrame:
        self._require(method.dataset)
        seeds = range(len(self._seeds[method.grid]))
        each = [self._seed_cells(method, seed).assign(seed=seed) for seed in seeds]
        return pd.concat(each, ignore_index=True)

    def _fits(self, method: StudyMethod, cells: pd.DataFrame) -> list[tuple[Run, str]]:
        """Return where each cell is stored."""
        runs = self._seeds[method.grid]
        return [(runs[seed], key) for seed, key in zip(cells.seed, cells.key, strict=True)]

    def cells(self, key: Key) -> tuple[StudyMethod, pd.DataFrame]:
        """Return a key's method and its cells, or raise `Absent` unless all of them are ok."""
        method = self.lookup.method(key)
        if method is None and key.get("metric") in FIT_FACTS and not key.get("classifier"):
            # Such as the number of selected features, which a data set's methods share.
            method = next(iter(self.lookup.candidates(key)), None)
        if method is None:
            raise Absent("No grid of the study runs this method on this data set.")
        cells = self._cells(method)
        if run := key.get("run"):
            cells = cells[(cells["repeat"] + 1).astype(str) == run]
        if cells.empty:
            raise Absent(f"The grid has no run {run!r}." if run else "The grid has not been run.")
        if lost := cells[cells.status != "ok"].to_dict("records"):
            cell = lost[0]
            raise Absent(f"{method.model}: {cell['status']}. {cell['message']}")
        return method, cells

    def _measure(self, key: Key) -> tuple[list[float], str, StudyMethod | None]:
        metric = key.get("metric", "")
        if metric not in self.lookup.metrics:
            raise Absent(
                f"Unknown metric {metric!r}. {suggest(metric, sorted(self.lookup.metrics))}"
            )
        if metric in DATA_FACTS and not key.get("classifier"):
            name, *others = [key["dataset"]] if key.get("dataset") else self.lookup.sources
            if others:
                raise Absent("The number names no data set, and the study has several.")
            return [DATA_FACTS[metric](self.data(name))], name, None
        method, cells = self.cells(key)
        try:
            if metric in FIT_FACTS:
                values = [FIT_FACTS[metric](run.detail(k)) for run, k in self._fits(method, cells)]
            else:
                values = from_counts(metric, cells) if metric in OF_COUNTS else cells[metric]
        except LookupError:
            raise Absent(f"{method.model} records no {metric}.") from None
        by_cell = np.asarray(values, dtype=float)
        draws = cells.groupby(["seed", "repeat"]).indices.values()
        return [by_cell[folds].mean() for folds in draws], method.dataset, method

    def value(self, key: Key) -> Value:
        """Return our number for a key."""
        try:
            draws, dataset, method = self._measure(key)
        except Absent as reason:
            return Value(None, str(reason))
        value = float(np.mean(draws))
        if math.isnan(value):
            return Value(None, "The metric is undefined for our counts or scores.", method)
        partial = "partial" in self.infos[dataset]["labels"]
        is_random = method is not None and _counts_vary(self._cells(method))
        return Value(value, "", method, key["metric"], partial, tuple(map(float, draws)), is_random)

    def honest(self, key: Key) -> Value:
        """Return a key's number from held-out real rows, with fraud as the positive class."""
        metric = fraud_positive(key.get("metric", ""))
        return self.value(key | {"protocol": "honest", "metric": metric})

    def detail(self, key: Key) -> dict[str, Any]:
        """Return what the first of a key's fits recorded."""
        method, cells = self.cells(key)
        return self.runs[method.grid].detail(cells.key.iloc[0])

    def roc(self, key: Key) -> np.ndarray:
        """Return the mean recall at `FPR_GRID`."""
        method, cells = self.cells(key)
        if method.rows == "all":
            curves = [run.curves(key).get("roc") for run, key in self._fits(method, cells)]
        else:
            curves = list(cells.get("roc", [None]))
        if any(curve is None for curve in curves):
            raise Absent(f"{method.model} has no ROC curve.")
        return np.array(curves).mean(axis=0)
