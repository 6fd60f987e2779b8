"""A matrix in the form that a component accepts: itself, sparse, or a DataFrame with categories.

Samplers and classifiers that want a DataFrame get one decoded from the shared matrix. So any
sampler can precede any classifier, and their inputs differ in form only.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ccfbench.pipeline.matrix import UNSEEN, Category, Column, Matrix, find, nearest, row_hashes

OTHER = "(other)"
ARRAYS = ("dense", "sparse")
VALUES_AT_ONCE = 2**17


def _whole_categories(matrix: Matrix) -> dict[Category, list[int]]:
    """Return the categories of which no selector dropped a column."""
    return {kind: at for kind, at in matrix.positions().items() if len(at) >= kind.indicators}


def _bucket(matrix: Matrix, category: Category, at: list[int]) -> np.ndarray:
    """Return each row's position in `category.own`; one past its end for a pooled level."""
    if not category.indicators:
        levels = matrix.columns[at[0]].levels
        assert levels is not None
        return nearest(levels, matrix.X[:, at[0]])
    indicators = matrix.X[:, at[0] : at[-1] + 1]
    return np.where(indicators.any(axis=1), indicators.argmax(axis=1), len(category.own))


def _decoded(matrix: Matrix, category: Category, at: list[int]) -> pd.Categorical:
    column = matrix.columns[at[0]]
    assert column.lookup is not None and matrix.codes is not None
    if category.pooled:
        codes = matrix.codes[column.feature]
    else:
        codes = np.append(category.own, UNSEEN)[_bucket(matrix, category, at)]
    level = np.full(len(column.lookup), len(category.names))
    level[category.native] = np.arange(len(category.names))
    names = [f"{name}_" if name == OTHER else name for name in category.names]
    return pd.Categorical.from_codes(level[codes], [*names, OTHER])


def _compressed(matrix: Matrix) -> sparse.csr_matrix:
    """Return each value less its column's usual one, which leaves mostly zeros."""
    X, usual = np.asarray(matrix.X), np.array([c.usual for c in matrix.columns], matrix.X.dtype)
    values, columns, counts = [], [], [np.zeros(1, np.intp)]
    step = 1 + VALUES_AT_ONCE // len(usual)
    for start in range(0, len(X), step):
        block = X[start : start + step]
        at = np.flatnonzero(block != usual)
        row, column = np.divmod(at.astype(np.int32), len(usual))
        values.append(block.take(at) - usual[column])
        columns.append(column)
        counts.append(np.bincount(row, minlength=len(block)))
    parts = np.concatenate(values), np.concatenate(columns), np.concatenate(counts).cumsum()
    return sparse.csr_matrix(parts, X.shape, dtype=np.float64)


def as_input(matrix: Matrix, accepts: str) -> Any:
    """Return rows as a ``dense`` array, a ``frame``, or a ``native`` one: unscaled, with gaps.

    ``sparse`` is dense too, unless the table is wide and mostly empty.
    """
    if accepts == "sparse" and matrix.columns[0].usual is not None:
        return _compressed(matrix)
    if accepts in ARRAYS:
        return np.asarray(matrix.X)
    matrix = replace(matrix, codes=matrix.codes or {})
    categories, made = _whole_categories(matrix), {}
    for index, column in enumerate(matrix.columns):
        values = np.asarray(matrix.X[:, index], dtype=np.float64)
        if column.category and (at := categories.get(column.category)):
            if index == at[0]:
                made[column.feature] = _decoded(matrix, column.category, at)
        elif accepts == "frame":
            made[column.name] = values
        elif column.marks_missing and column.feature in made:
            made[column.feature] = np.where(values > 0.5, np.nan, made[column.feature])
        else:
            made[column.name] = values * column.spread + column.centre
    return pd.DataFrame(made)


def from_frame(frame: pd.DataFrame, like: Matrix) -> np.ndarray:
    """Encode what a sampler made of `like`'s ``frame``."""
    categories = _whole_categories(like)

    def values(column: Column) -> np.ndarray:
        if column.category is None or column.category not in categories:
            return frame[column.name].to_numpy(np.float64)
        level = pd.Index(column.category.names).get_indexer(frame[column.feature])
        return column.values(np.append(column.category.native, UNSEEN)[level])

    return np.column_stack([values(column) for column in like.columns])


def needs_codes(matrix: Matrix) -> bool:
    return matrix.codes is None and any(kind.pooled for kind in _whole_categories(matrix))


def with_codes(matrix: Matrix, y: np.ndarray, real: Matrix, real_y: np.ndarray) -> Matrix:
    """Give resampled rows their pooled levels back.

    A real row gets its own. A synthetic row whose level is among the pooled ones gets that of a
    random real row of its class whose level is too.
    """
    assert real.codes is not None
    twin, codes = find(row_hashes(matrix.X, y), row_hashes(real.X, real_y)), {}
    rng = np.random.default_rng(0)
    for category, at in _whole_categories(matrix).items():
        if not category.pooled:
            continue
        feature = matrix.columns[at[0]].feature
        known, bucket = real.codes[feature], _bucket(matrix, category, at)
        found = np.where(twin >= 0, known[twin], np.append(category.own, UNSEEN)[bucket])
        is_rare = _bucket(real, category, at) == len(category.own)
        for label in (0, 1):
            wanting, donors = (found == UNSEEN) & (y == label), known[is_rare & (real_y == label)]
            if len(donors):
                found[wanting] = rng.choice(donors, wanting.sum())
        codes[feature] = found
    return replace(matrix, codes=codes)
