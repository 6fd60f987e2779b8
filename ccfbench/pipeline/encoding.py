"""Imputing, encoding and scaling, all learnt from training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ccfbench.data.wild import fences
from ccfbench.pipeline.matrix import BLOCK_ROWS, MISSING, UNSEEN, Category, Column, Matrix
from ccfbench.plan.grid import PrepareOptions
from ccfbench.plan.stages import SINGLE_PRECISION_ABOVE, SPARSE_COLUMNS, SPARSE_SHARE

Features = Mapping[str, np.ndarray | pd.Categorical]

RARE_SHARE = 0.01
# A classifier with native categories gets up to this many levels; of more, only the common ones.
NATIVE_LEVELS, NATIVE_RARE_SHARE = 255, 0.001
MEDIAN_SAMPLE = 20_000
SPARSE_SAMPLE = 1000
BINARY = np.array([0.0, 1.0])


@dataclass(frozen=True)
class Encoding:
    """Turns typed features into a dense matrix. `levels` lists each category's known levels."""

    columns: list[Column]
    levels: dict[str, pd.Index] = field(repr=False)
    dtype: type = np.float64

    @classmethod
    def learn(cls, features: Features, train: np.ndarray, options: PrepareOptions) -> "Encoding":
        columns, levels = [], {}
        for name, source in features.items():
            scaled = np.arange(len(source)) if options.scale_before_split else train
            chosen = options.scale_columns is None or name in options.scale_columns
            scale = options.scale if chosen else "none"
            if isinstance(source, pd.Categorical):
                levels[name] = source.categories
                columns += _category(name, source, train, scaled, scale, options)
            else:
                columns += _number(name, source, train, scaled, scale)
        huge = len(train) * len(columns) > SINGLE_PRECISION_ABOVE
        encoding = cls(columns, levels, np.float32 if huge else np.float64)
        return encoding._with_usual_values(features, train)

    def _with_usual_values(self, features: Features, train: np.ndarray) -> "Encoding":
        if len(self.columns) < SPARSE_COLUMNS:
            return self
        sample = self.apply(features, train[:: 1 + len(train) // SPARSE_SAMPLE]).X
        usual = np.quantile(sample, 0.5, axis=0, method="lower")
        if (sample != usual).mean() > SPARSE_SHARE:
            return self
        marked = zip(self.columns, usual.tolist(), strict=True)
        return replace(self, columns=[replace(column, usual=value) for column, value in marked])

    def apply(self, features: Features, rows: np.ndarray) -> Matrix:
        """Return the matrix of some rows, of the training table or of any with its features."""
        names = dict.fromkeys(column.feature for column in self.columns)
        sources = {name: self._source(name, features[name]) for name in names}
        X: np.ndarray = np.empty((len(rows), len(self.columns)), dtype=self.dtype)
        in_order = np.array_equal(rows, np.arange(len(next(iter(sources.values())))))
        # Filling a row-major matrix column by column is only quick while it fits in the cache.
        for start in range(0, len(rows), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            at = block if in_order else rows[block]
            values = {name: source[at] for name, source in sources.items()}
            X[block] = np.array(
                [column.values(values[column.feature]) for column in self.columns]
            ).T
        pooled = {c.feature for c in self.columns if c.category and c.category.pooled}
        return Matrix(X, self.columns, {name: sources[name][rows] for name in pooled})

    def _source(self, name: str, values: np.ndarray | pd.Categorical) -> np.ndarray:
        if not isinstance(values, pd.Categorical):
            return values
        if values.categories.equals(self.levels[name]):
            return np.asarray(values.codes)
        known = self.levels[name].get_indexer(values.categories)
        return np.append(np.where(known < 0, UNSEEN, known), MISSING)[values.codes]


def _scaled(column: Column, values: np.ndarray, scale: str) -> Column:
    """Return a column with the scaling that its tame values give."""
    if scale == "none":
        return column
    low, high = float(values.min()), float(values.max())
    limits = fences(values) if column.lookup is None else (-np.inf, np.inf)
    if low < limits[0] or high > limits[1]:
        values = values[(values >= limits[0]) & (values <= limits[1])]
        # Wild values are drawn in to just beyond the tame ones, on the side that has any.
        limits = (
            float(values.min()) if low < limits[0] else limits[0],
            float(values.max()) if high > limits[1] else limits[1],
        )
        low, high = float(values.min()), float(values.max())
    if scale == "minmax" or low == high:
        centre, spread = low, high - low or 1.0
    else:
        centre, spread = float(values.mean()), float(values.std())
    levels = None if column.levels is None else (column.levels - centre) / spread
    return replace(column, centre=centre, spread=spread, limits=limits, levels=levels)


def _number(
    name: str, source: np.ndarray, train: np.ndarray, scaled: np.ndarray, scale: str
) -> list[Column]:
    known, indicator = source[train], []
    is_missing = np.isnan(known)
    if is_missing.all():
        known = sample = np.zeros(1)
    elif is_missing.any():
        known = sample = known[~is_missing]
        indicator = [Column(f"{name} is missing", name, levels=BINARY, marks_missing=True)]
    else:
        # Only rows that come later can need this median.
        sample = known[:: 1 + len(known) // MEDIAN_SAMPLE]
    ends = np.array([known.min(), known.max()])
    is_flag = bool(((known == ends[0]) | (known == ends[1])).all())
    fill = float(np.quantile(sample, 0.5, method="lower"))
    column = Column(name, name, levels=np.unique(ends) if is_flag else None, fill=fill)
    values = known if scaled is train and not is_missing.any() else column.values(source[scaled])
    return [_scaled(column, values, scale), *indicator]


def _common(counts: np.ndarray, most: int, least_share: float) -> np.ndarray:
    commonest = np.argsort(-counts, kind="stable")[:most]
    return np.sort(commonest[counts[commonest] >= least_share * counts.sum()])


def _category(
    name: str,
    source: pd.Categorical,
    train: np.ndarray,
    scaled: np.ndarray,
    scale: str,
    options: PrepareOptions,
) -> list[Column]:
    # Each lookup has a place for every level, then for `UNSEEN` and `MISSING`.
    codes, size = np.asarray(source.codes), len(source.categories) + 2
    counts = np.bincount(codes[train].astype(np.int64) % size, minlength=size)
    seen = np.flatnonzero(counts)
    native = seen if len(seen) <= NATIVE_LEVELS else _common(counts, size, NATIVE_RARE_SHARE)
    names = ["(missing)" if code == size - 1 else source.categories[code] for code in native]
    if options.encode == "ordinal":
        # Levels seen once share the code of unseen ones. Otherwise a column of near-unique ids
        # would put every test row where no training row is.
        own, lookup = np.flatnonzero(counts > 1), np.full(size, -1.0)
        lookup[own] = np.arange(len(own))
        own = own if len(own) == len(seen) else np.append(UNSEEN, own)
        column = Column(name, name, Category(own, native, names), levels=lookup[own], lookup=lookup)
        return [_scaled(column, lookup[codes[scaled]], scale)]
    if len(seen) <= 2:
        category = Category(seen[[0, -1]], native, names)
        return [Column(name, name, category, levels=BINARY, lookup=np.arange(size) == seen[-1])]
    pooled = len(seen) > options.max_levels
    own = _common(counts, options.max_levels - 1, RARE_SHARE) if pooled else seen
    indicators = [np.arange(size) == level for level in own]
    if pooled and indicators:
        indicators.append(~np.isin(np.arange(size), own))
    category = Category(own, native, names, len(indicators), pooled)
    columns = [Column(f"{name} {i}", name, category, lookup=at) for i, at in enumerate(indicators)]
    if pooled:
        # How common a level is keeps something of the pooled ones. An unseen level counts as
        # seen once, so that test rows look like training rows with a level of their own.
        frequency = np.log(np.maximum(counts, 1))
        column = Column(f"{name} frequency", name, lookup=frequency)
        columns.append(_scaled(column, frequency[codes[scaled]], scale))
    return columns
