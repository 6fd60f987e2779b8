"""Read rows to be scored, by the rules of the table that a model was trained on."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ccfbench.base.errors import UserError
from ccfbench.data import columns, derive, labels, times
from ccfbench.data.dataset import Dataset
from ccfbench.data.info import DataInfo
from ccfbench.data.names import are_numbered, listed, matching
from ccfbench.data.read import folders, reading, types, values
from ccfbench.data.read.cells import Cells, from_frame
from ccfbench.data.read.notation import ColumnType
from ccfbench.data.read.reading import PathLike
from ccfbench.data.rules import Rules


def read_new(
    rules: Rules,
    sources: PathLike | Sequence[PathLike] | pd.DataFrame,
    need_roles: bool = True,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Return every row of the sources, in the order given, with the training table's features.

    Columns may come in any order, and others are ignored. Where there is no label, `y` is -1.

    Parameters
    ----------
    rules
        The `rules` of the data set that was trained on.
    sources
        Files and folders, or a DataFrame.
    need_roles
        Whether to read the time, the amount and the entities even where no feature is made
        from them, as a feature step needs.
    sheet, encoding
        For files that differ in these from the training file.
    """
    needed = _needed(rules, need_roles)
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    if isinstance(paths, list | tuple):
        cells = _from_files(paths, rules, needed, sheet, encoding)
    else:
        paths = []
        with reading.explained(paths):
            cells = _selected(from_frame(sources), rules, needed)
    with reading.explained(paths):
        return _as_dataset(cells, rules)


def _needed(rules: Rules, need_roles: bool) -> list[str]:
    names = [feature.column for feature in rules.features]
    if need_roles or any(f.column is None or f.part == "age" for f in rules.features):
        names += rules.time
    if need_roles:
        names += [rules.amount, *rules.entities]
    return [name for name in dict.fromkeys(names) if name is not None]


def _levels(rules: Rules) -> set[str]:
    """Return the columns whose values name things."""
    categories = (feature.column for feature in rules.features if feature.part == "category")
    return {*filter(None, categories), *rules.entities}


def _plain_numbers(rules: Rules) -> frozenset[str]:
    """Return the columns that can be parsed straight into floats."""
    numeric = {
        name
        for name, known in rules.types.items()
        if known.kind == "number" and known.notation.mark == "."
    }
    return frozenset(numeric - _levels(rules) - {rules.target, *rules.words, *rules.time})


def _from_files(
    paths: Sequence[PathLike],
    rules: Rules,
    needed: list[str],
    sheet: str | None,
    encoding: str | None,
) -> Cells:
    if not paths:
        raise UserError("There is nothing to read. Name a file or a folder.")
    where: dict[str, Any] = {
        "expect": needed[0],
        "blank_rows": True,
        "numbers": _plain_numbers(rules),
    }
    if sheet or encoding:
        where |= {"sheet": sheet, "encoding": encoding}
    else:
        where |= {"sheet": rules.sheet, "encoding": rules.encoding, "inherited": True}
    if are_numbered(rules.file_columns):
        where["header"] = False
    tables: list[tuple[Path, Cells]] = []
    for path, cells in reading.read_files(paths, **where):
        with reading.explained([path]):
            tables.append((path, _selected(cells, rules, needed)))
    return folders.joined(tables)


def _selected(cells: Cells, rules: Rules, needed: list[str]) -> Cells:
    """Return the needed columns and the target, under the names that they had in training."""
    if are_numbered(cells.columns) and are_numbered(rules.file_columns):
        cells = _named_by_position(cells, rules)
    found = {}
    for name in [*needed, rules.target]:
        others = [other for other, meant in rules.spellings.items() if meant == name]
        present = filter(None, (matching(other, cells.columns) for other in [name, *others]))
        if spelling := next(present, None):
            found[name] = cells.columns[spelling]
    if absent := [name for name in needed if name not in found]:
        noun = "columns" if len(absent) > 1 else "column"
        raise UserError(
            f"It lacks the {noun} {listed(absent, 8)}, which the model needs. "
            f"It has {listed(cells.columns, 8)}. Add or rename what is missing."
        )
    found.setdefault(rules.target, pa.chunked_array([pa.nulls(cells.rows, pa.string())]))
    return Cells(found, cells.mark)


def _named_by_position(cells: Cells, rules: Rules) -> Cells:
    """Give a table without a header the training table's names, with or without its target."""
    unlabelled = tuple(name for name in rules.file_columns if name != rules.target)
    for names in (rules.file_columns, unlabelled):
        if len(names) == len(cells.columns):
            return Cells(dict(zip(names, cells.columns.values(), strict=True)), cells.mark)
    raise UserError(
        f"It has {len(cells.columns):,} columns, where the training table had "
        f"{len(rules.file_columns):,}. Without a header, give the same columns in the same order; "
        "only the target may be left out."
    )


def _coded(column: pa.ChunkedArray, words: dict[str, float]) -> pa.ChunkedArray:
    """Replace the words that some copies of a registered data set have in place of codes."""
    text = values.tidy(column.cast(pa.string()).combine_chunks())
    position = pc.index_in(pc.utf8_lower(text), pa.array(words.keys()))
    codes = pa.array([str(code) for code in words.values()]).take(position)
    return pa.chunked_array([pc.coalesce(codes, text)])


def _as_dataset(cells: Cells, rules: Rules) -> Dataset:
    for name in rules.words.keys() & cells.columns.keys():
        cells.columns[name] = _coded(cells.columns[name], rules.words[name])
    column_types = rules.types | {rules.target: ColumnType("text")}
    table = types.impose(cells, column_types, _levels(rules))
    y = labels.read_labels(table[rules.target], rules.labels)
    time = None
    if rules.time and all(name in table for name in rules.time):
        time = times.row_times(table, rules.time, rules.time_unit, rules.date_format)
    if rules.amount in table:
        amounts = columns.required_numbers(table[rules.amount], "amount")
        table[rules.amount] = columns.with_sign(amounts, rules.negated)
    info = DataInfo("new", "New rows", len(table), int(np.sum(y == 1)), features={}, roles={})
    return derive.as_dataset(table, y, time, rules, info)
