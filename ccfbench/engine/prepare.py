"""Imputing, encoding and scaling, all learnt from training rows."""

from dataclasses import dataclass, field

import numpy as np

from ccfbench.engine.table import Table
from ccfbench.plan.grid import PrepareOptions

RARE_SHARE = 0.01
BLOCK_ROWS = 8192


@dataclass(frozen=True)
class Column:
    """One column of a prepared matrix.

    Attributes
    ----------
    feature
        The source column.
    one_hot
        The number of indicator columns of which this is one, or 0.
    levels
        The only valid values, sorted, if there are few.
    lookup
        For a category, the value of each code; the last is for a missing one.
    """

    feature: str
    one_hot: int = 0
    levels: np.ndarray | None = None
    lookup: np.ndarray | None = field(default=None, repr=False)
    fill: float | None = None
    is_missing: bool = False
    centre: float = 0.0
    spread: float = 1.0

    def values(self, source: np.ndarray) -> np.ndarray:
        if self.is_missing:
            return np.isnan(source)
        if self.lookup is not None:
            source = self.lookup[source]
        elif self.fill is not None:
            source = np.where(np.isnan(source), self.fill, source)
        return (source - self.centre) / self.spread


def _scaling(values: np.ndarray, scale: str) -> dict[str, float]:
    low, high = float(values.min()), float(values.max())
    if scale == "none":
        return {"centre": 0.0, "spread": 1.0}
    if scale == "minmax" or low == high:
        return {"centre": low, "spread": high - low or 1.0}
    return {"centre": float(values.mean()), "spread": float(values.std())}


def _scaled(
    name: str, values: np.ndarray, scale: str, levels: np.ndarray | None, **rest: object
) -> Column:
    scaling = _scaling(values, scale)
    if levels is not None:
        levels = (levels - scaling["centre"]) / scaling["spread"]
    return Column(name, levels=levels, **scaling, **rest)  # type: ignore[arg-type]


def _number(
    name: str, source: np.ndarray, train: np.ndarray, scaled: np.ndarray, scale: str
) -> list[Column]:
    known, fill, indicator = source[train], None, []
    if np.isnan(source).any():
        is_missing = np.isnan(known)
        known = known[~is_missing] if not is_missing.all() else np.zeros(1)
        fill = float(np.quantile(known, 0.5, method="lower"))
        if 0 < is_missing.sum() < len(train):
            indicator = [Column(name, levels=np.array([0.0, 1.0]), is_missing=True)]
    ends = np.array([known.min(), known.max()])
    is_flag = bool(((known == ends[0]) | (known == ends[1])).all())
    values = Column(name, fill=fill).values(source[scaled])
    return [
        _scaled(name, values, scale, np.unique(ends) if is_flag else None, fill=fill),
        *indicator,
    ]


def _category(
    name: str,
    codes: np.ndarray,
    train: np.ndarray,
    scaled: np.ndarray,
    scale: str,
    options: PrepareOptions,
) -> list[Column]:
    size = int(codes.max()) + 2
    counts = np.bincount(codes[train].astype(np.int64) % size, minlength=size)
    seen = np.flatnonzero(counts)
    if options.encode == "ordinal":
        lookup = np.full(size, -1.0)
        lookup[seen] = np.arange(len(seen))
        return [_scaled(name, lookup[codes[scaled]], scale, lookup[seen], lookup=lookup)]
    if len(seen) <= 2:
        indicator = np.arange(size) == seen[-1]
        return [Column(name, levels=np.array([0.0, 1.0]), lookup=indicator)]
    pooled = len(seen) > options.max_levels
    if pooled:
        commonest = np.argsort(-counts, kind="stable")[: options.max_levels - 1]
        seen = np.sort(commonest[counts[commonest] >= RARE_SHARE * len(train)])
    indicators = [np.arange(size) == level for level in seen]
    if pooled and indicators:
        indicators.append(~np.isin(np.arange(size), seen))
    columns = [Column(name, one_hot=len(indicators), lookup=lookup) for lookup in indicators]
    if pooled:
        # How common a level is keeps something of the pooled ones. An unseen level counts as
        # seen once, so that test rows look like training rows with a level of their own.
        frequency = np.log(np.maximum(counts, 1))
        columns.append(_scaled(name, frequency[codes[scaled]], scale, None, lookup=frequency))
    return columns


def learn(table: Table, train: np.ndarray, options: PrepareOptions) -> list[Column]:
    """Return the columns of the prepared matrix."""
    scaled = np.arange(len(table.y)) if options.scale_before_split else train
    columns = []
    for name, source in table.columns.items():
        chosen = options.scale_columns is None or name in options.scale_columns
        scale = options.scale if chosen else "none"
        if source.dtype.kind == "f":
            columns += _number(name, source, train, scaled, scale)
        else:
            columns += _category(name, source, train, scaled, scale, options)
    return columns


def matrix(table: Table, rows: np.ndarray, columns: list[Column], dtype: type) -> np.ndarray:
    """Return the prepared matrix of some rows."""
    X: np.ndarray = np.empty((len(rows), len(columns)), dtype=dtype)
    # Filling a row-major matrix column by column is only quick while it fits in the cache.
    for start in range(0, len(rows), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        sources = {name: source[rows[block]] for name, source in table.columns.items()}
        X[block] = np.array([column.values(sources[column.feature]) for column in columns]).T
    return X
