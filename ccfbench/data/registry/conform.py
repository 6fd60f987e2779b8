"""Give a copy of a registered table its definition's names, order and types, or refuse it."""

import math
import re

import numpy as np
import pandas as pd

from ccfbench.base.errors import UserError
from ccfbench.data import columns
from ccfbench.data.names import folded, listed
from ccfbench.data.registry.definition import Definition

# Folded names of the row numbers that pandas, R and OpenML add, and of columns without a name.
_PASSED_OVER = re.compile(r"id|index|column\d+|unnamed:\d+")


class Mismatch(UserError):
    """The file is readable, but holds something else."""


def conformed(definition: Definition, table: pd.DataFrame) -> pd.DataFrame:
    """Return the table as it is stored."""
    known = {name: name for name in definition.columns} | definition.spellings
    spelled = {folded(spelling): name for spelling, name in known.items()}
    present = {spelled[folded(name)]: name for name in table if folded(name) in spelled}
    absent = [name for name in definition.columns if name not in {*present, *definition.row_ids}]
    extra = [
        name
        for name in table
        if name not in present.values() and not _PASSED_OVER.fullmatch(folded(name))
    ]
    for names, problem in ((absent, "lacks the columns"), (extra, "has the unknown columns")):
        if names:
            raise Mismatch(f"it {problem} {listed(names)}")
    names = [name for name in definition.columns if name in present]
    return pd.DataFrame(
        {name: _column(definition, table[present[name]].rename(name)) for name in names}
    )


def _column(definition: Definition, column: pd.Series) -> np.ndarray | pd.Categorical:
    name = str(column.name)
    if name in definition.words:
        column = _decoded(column, definition.words[name])
    if name not in definition.blanks:
        _refuse(column, column.isna(), "a value")
    if definition.columns[name]:
        return _category(column, definition.levels.get(name))
    if name == definition.time and definition.time_unit is None:
        if column.dtype.kind != "M":
            _refuse(column, column.notna(), "a date and time")
        return column.dt.tz_localize(None).to_numpy("datetime64[ms]")
    values = columns.as_numbers(pd.to_numeric(column, errors="coerce"))
    _refuse(column, np.isnan(values) & column.notna(), "a number")
    if name == definition.target:
        allowed = (-1, 0, 1) if definition.unlabelled else (0, 1)
        _refuse(column, ~np.isin(values, allowed), "0 or 1")
        return values.astype(np.int8)
    low, high = definition.ranges.get(name, (-math.inf, math.inf))
    _refuse(column, (values < low) | (values > high), f"a number from {low} to {high}")
    return values


def _decoded(column: pd.Series, words: dict[str, float]) -> pd.Series:
    """Replace the words that stand for numbers, and leave the other values as they are."""
    codes, values = pd.factorize(column)
    decoded = [words.get(str(value).lower().removesuffix(".0"), value) for value in values]
    # A missing value has the code -1, which picks the last item.
    return pd.Series([*decoded, np.nan], name=column.name).iloc[codes].reset_index(drop=True)


def _category(column: pd.Series, allowed: list[str] | None) -> pd.Categorical:
    levels = columns.as_category(column)
    if allowed:
        _refuse(column, ~levels.isin(allowed) & column.notna(), f"one of {', '.join(allowed)}")
    return levels


def _refuse(column: pd.Series, wrong: np.ndarray | pd.Series, expected: str) -> None:
    if wrong.any():
        row = int(np.argmax(wrong))
        value = "nothing" if pd.isna(column.iloc[row]) else repr(str(column.iloc[row])[:40])
        raise Mismatch(f"in row {row + 1:,}, {column.name!r} holds {value} and not {expected}")
