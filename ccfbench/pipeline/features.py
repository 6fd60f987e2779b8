"""Adding a feature step's columns to a data set's own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ccfbench.base.transactions import Transactions
from ccfbench.catalog.component import Component
from ccfbench.data import columns
from ccfbench.data.dataset import Dataset
from ccfbench.pipeline.encoding import Features

CHECKED_ROWS = 50_000


@dataclass(frozen=True)
class NewFeatures:
    """What a feature step made for a data set's rows, and whether it `replaces` the rest."""

    columns: Features
    replaces: bool = False
    seconds: float = 0.0

    def with_those_of(self, dataset: Dataset) -> Features:
        if self.replaces:
            return self.columns
        own = {
            str(name): column.array if columns.is_text(column) else np.asarray(column)
            for name, column in dataset.features.items()
        }
        for name, values in self.columns.items():
            while name in own:
                name += "_"
            own[name] = values
        return own


NO_FEATURES = NewFeatures({})


def _typed(step: Component, name: str, values: Any, rows: int) -> np.ndarray | pd.Categorical:
    column = pd.Series(values, copy=False)
    if len(column) != rows:
        raise ValueError(
            f"{step.name} returned {len(column):,} values of {name!r} for {rows:,} rows. "
            "It must return one for each row, in order."
        )
    return columns.as_category(column) if columns.is_text(column) else columns.as_numbers(column)


def new_features(step: Component, delay: float, dataset: Dataset) -> NewFeatures:
    """Run a feature step. Rows that sampling removed, or that have no label, count as history."""
    whole, at = dataset, slice(None)
    if dataset.context:
        at = np.searchsorted(dataset.context.rows, dataset.rows)  # type: ignore[assignment]
        labels = dataset.context.y.copy()
        labels[at] = dataset.y
        whole = replace(dataset.context, y=labels)
    rows = Transactions(
        table=whole.features.copy(deep=False),
        time=whole.time,
        amount=whole.amount,
        entities=whole.entities,
        labels=whole.y,
        delay=delay,
        calendar=whole.calendar,
    )
    maker = step.build(seed=0)
    made = {
        str(name): _typed(step, name, values, len(whole.y))[at]
        for name, values in maker.transform(rows).items()
    }
    return NewFeatures(made, getattr(maker, "replaces", False))


def _agree(one: np.ndarray, other: np.ndarray) -> bool:
    if one.shape != other.shape:
        return False
    if one.dtype == other.dtype == float:
        return bool(np.allclose(one, other, equal_nan=True))
    return bool(pd.Series(one).equals(pd.Series(other)))


def check_looks_only_back(step: Component, delay: float, dataset: Dataset) -> None:
    """Raise if a step gives the earlier half of the rows other values without the later half.

    The step runs once for all splits, so whatever it took from later rows would leak.
    """
    order = np.arange(len(dataset.y)) if dataset.time is None else dataset.time
    is_checked = order <= np.sort(order)[:CHECKED_ROWS][-1]
    both = replace(dataset, context=None).take(np.flatnonzero(is_checked))
    earlier = np.flatnonzero(order[is_checked] < np.median(order[is_checked]))
    if not len(earlier):
        return
    with_later, alone = (
        new_features(step, delay, rows).columns for rows in (both, both.take(earlier))
    )
    for name, values in with_later.items():
        if not _agree(np.asarray(values[earlier]), np.asarray(alone.get(name, []))):
            raise ValueError(
                f"{step.name}'s column {name!r} depends on later rows, so it would leak. Use only "
                "a row's own values and queries such as `rows.earlier`."
            )
