"""Read the headers that only tables of scores have: several rows, or numbers as names."""

from itertools import accumulate

from ccfbench.analysis.inputs.score_reading import words
from ccfbench.analysis.inputs.score_reading.numbers import is_number
from ccfbench.base.errors import UserError
from ccfbench.data.read import header
from ccfbench.data.read.cells import Cells, named_columns, text_table
from ccfbench.data.read.extra_rows import data_rows
from ccfbench.data.read.options import FileOptions


def headed_cells(rows: list[list[str]]) -> Cells:
    """Return the columns of a file's rows, each named by all the headings above it.

    >>> rows = [["Set", "lr", "", "rf", ""], ["", "AUC", "F1", "AUC", "F1"], ["a", *"1234"]]
    >>> list(headed_cells(rows).columns)
    ['Set', 'lr AUC', 'lr F1', 'rf AUC', 'rf F1']
    """
    width = max(map(len, rows))
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    top, _ = header.locate(rows[: header.SAMPLE_ROWS], FileOptions(header=False))
    first = rows[top]
    numbered = [cell for cell in first[1:] if cell]
    if all(map(is_number, numbered)) and first[0] and not words.role_of(first[0], strictly=False):
        raise UserError("It has no header. Add a first row that names each column.")
    end = next((i for i in range(top + 1, len(rows)) if any(map(is_number, rows[i]))), top + 1)
    names = _names(rows[top:end])
    filled = list(filter(None, names))
    if top and len(set(filled)) < len(filled) and sum(map(bool, rows[top - 1])) > 1:
        names = _names(rows[top - 1 : end])
    table, notes = data_rows(text_table(rows[end:], header.column_names(names)))
    return Cells(named_columns(table), None, notes)


def _or_left(left: str, cell: str) -> str:
    """A merged cell holds its text in the first of its columns."""
    return cell or left


def _names(head: list[list[str]]) -> list[str]:
    head = [row for row in head if any(row)]
    # pandas names the index in a row of its own, below the headings of the columns.
    index = head.pop() if len(head) > 1 and not any(head[-1][len(head[-1]) // 2 + 1 :]) else None
    *upper, lowest = head
    unmerged = [list(accumulate(row, _or_left)) for row in upper]
    names: list[str] = []
    for column, cell in enumerate(lowest):
        above = [row[column] for row in (unmerged if cell else upper)]
        if index and index[column]:
            names.append(index[column])
        elif not column and cell and any(above):
            names.append("")
        elif column and not upper and words.spread_of(cell) == ():
            names.append(f"{names[-1]} {cell}")
        else:
            names.append(" ".join(filter(None, [*above, cell])))
    return names
