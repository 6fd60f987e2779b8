"""Choose the rows that hold the scores to compare."""

from collections.abc import Collection, Mapping

import pandas as pd

from ccfbench.analysis.inputs.score_reading import words
from ccfbench.analysis.inputs.score_reading.sheet import NO_ROWS, Sheet
from ccfbench.analysis.result import HONEST
from ccfbench.base.errors import UserError, suggest
from ccfbench.data.names import find_column, listed, matching

# A column that holds only these words tells kinds of score apart. The first kind is compared.
_KINDS = (
    ("test", "train", "training", "val", "valid", "validation"),
    ("mean", "std", "sd", "se", "sem", "var", "min", "max", "median", "count"),
)


def choose(sheet: Sheet, where: Mapping[str, object]) -> None:
    """Drop the rows that are not asked for, and those that sum up or annotate the others."""
    _drop_remarks(sheet)
    asked = [find_column(name, sheet.columns, "--where") for name in where]
    for column, value in zip(asked, where.values(), strict=True):
        names = sheet.names(column)
        known = list(names.unique())
        found = matching(str(value), known)
        if found is None:
            raise UserError(f"No row has {value!r} under {column!r}. {suggest(str(value), known)}")
        sheet.keep_only(column, found)
    for column in sheet.columns:
        if usual := _usual_kind(column, sheet.table[column]):
            sheet.keep_only(column, usual)
    _drop_closing_summaries(sheet)
    if sheet.table.empty:
        raise UserError(NO_ROWS)


def _usual_kind(name: str, column: pd.Series) -> str | None:
    if column.dtype.kind == "f":
        return None
    found = {value.casefold(): value for value in column.unique() if value}
    if name == "protocol" and len(found) > 1:
        return found.get(HONEST)
    for kinds in _KINDS:
        if len(found) > 1 and found.keys() <= set(kinds):
            return found.get(kinds[0])
    return None


def _drop_remarks(sheet: Sheet) -> None:
    """Drop footnotes and subheadings: rows with one cell, which holds no score."""
    filled = sheet.table.notna() & (sheet.table != "")
    first = sheet.table.iloc[:, 0]
    alone = filled.iloc[:, 0] & (filled.sum(axis=1) == 1) & (first.dtype.kind != "f")
    if alone.any() and len(sheet.columns) > 1:
        sheet.notes.append(f"Left out rows without scores: {listed(list(first[alone]))}.")
        sheet.table = sheet.table[~alone]


def _drop_closing_summaries(sheet: Sheet) -> None:
    """Drop the last rows while they are headed like ``Mean`` or ``W/T/L``."""
    table = sheet.table
    dropped: list[str] = []
    while len(table) > 1:
        row = table.iloc[-1]
        column = next((name for name, cell in row.items() if cell and isinstance(cell, str)), None)
        if column is None or not words.is_summary(row[column]):
            break
        # A name that recurs may be a method's, as with imputing the mean.
        if (sheet.table[column] == row[column]).sum() > 1:
            break
        dropped.insert(0, row[column])
        table = table.iloc[:-1]
    sheet.table = table
    _note_summaries(sheet, dropped)


def drop_summaries(sheet: Sheet, columns: Collection[str]) -> None:
    """Drop the rows that these columns, of data sets or splits, name as summaries."""
    for column in columns:
        names = sheet.names(column)
        summaries = [name for name in names.unique() if words.is_summary(name)]
        if len(summaries) < names.nunique():
            sheet.table = sheet.table[~names.isin(summaries)]
            _note_summaries(sheet, summaries)


def _note_summaries(sheet: Sheet, names: list[str]) -> None:
    if names:
        sheet.notes.append(f"Left out rows that sum up others: {listed(names)}.")
