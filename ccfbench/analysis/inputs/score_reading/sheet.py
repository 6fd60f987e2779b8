"""A table of scores as it was written, from a file or a DataFrame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ccfbench.analysis.inputs.score_reading import headers, words
from ccfbench.analysis.inputs.score_reading.options import ScoreOptions
from ccfbench.base.errors import UserError
from ccfbench.data.read import folders, header, values
from ccfbench.data.read.cells import Cells, from_frame
from ccfbench.data.read.reading import explained, read_files, read_rows

MAX_METHODS = 5_000
MAX_SCORES = 1_000_000
NO_ROWS = "The table has no rows of scores below its header."


@dataclass
class Sheet:
    """Columns of text, with "" for a blank, or of floats. The index counts the data rows.

    Attributes
    ----------
    mark
        The decimal mark that the file's format suggests.
    labels
        Columns that were a DataFrame's index, and so hold no scores.
    headings
        What a DataFrame says that its columns are.
    notes
        What was left out or assumed on the way.
    """

    table: pd.DataFrame
    mark: str | None = "."
    notes: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    headings: str | None = None

    def __post_init__(self) -> None:
        self._written = self.table
        self._names: dict[str, pd.Series] = {}

    @property
    def columns(self) -> list[str]:
        """The headings, in order."""
        return self.table.columns.tolist()

    def names(self, column: str) -> pd.Series:
        """Return a column as text. A blank cell repeats the one above it, as a merged cell does."""
        if column not in self._names:
            cells = self._written[column]
            if cells.dtype.kind == "f":
                cells = pd.Series(list(map(_as_name, cells.tolist())), dtype=object)
            filled = np.where(cells != "", cells.index, 0)
            self._names[column] = cells.take(np.maximum.accumulate(filled)).set_axis(cells.index)
        return self._names[column].take(self.table.index)

    def repeats(self, columns: Sequence[str]) -> int:
        """Count the rows that these columns do not tell from an earlier row."""
        distinct = set(zip(*(self.names(name).tolist() for name in columns), strict=True))
        return len(self.table) - max(len(distinct), 1)

    def keep_only(self, column: str, name: str) -> None:
        """Keep the rows that have this name in a column, which then has nothing more to say."""
        self.table = self.table[self.names(column) == name].drop(columns=column)
        self.notes.append(f"Used only the rows whose {column!r} is {name!r}.")


def _as_name(cell: float) -> str:
    return "" if math.isnan(cell) else repr(cell).removesuffix(".0")


def check_size(methods: int, scores: int) -> None:
    """Refuse more than can be analysed."""
    if methods > MAX_METHODS or scores > MAX_SCORES:
        raise UserError(
            f"The table has {scores:,} scores of {methods:,} methods; the limits are "
            f"{MAX_SCORES:,} and {MAX_METHODS:,}. Compare a part of it."
        )


def open_sheet(source: pd.DataFrame | str | Path, options: ScoreOptions) -> Sheet:
    """Read a file, a folder of files or a DataFrame, without deciding what its columns are."""
    if isinstance(source, str | Path):
        return _sheet(_file_cells(source, options))
    if not isinstance(source, pd.DataFrame):
        raise UserError(f"Give a path or a pandas DataFrame, not {type(source).__name__}.")
    index = _naming_index(source)
    levels = source.columns.to_frame(index=False).astype("string").fillna("")
    names = [" ".join(filter(None, parts)) for parts in levels.to_numpy()]
    frame = pd.concat([index, source.reset_index(drop=True).set_axis(names, axis=1)], axis=1)
    with explained([]):
        sheet = _sheet(from_frame(frame))
    sheet.labels = sheet.columns[: len(index.columns)]
    across = words.role_of(str(source.columns.name))
    if across and across[0] == "dataset":
        sheet.headings = "datasets"
    return sheet


def _naming_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the levels of an index as columns, but for those that the frame has already."""
    # An index that has neither a name nor text only counts the rows.
    if not any(frame.index.names) and pd.api.types.is_integer_dtype(frame.index):
        return pd.DataFrame(index=range(len(frame)))
    index = frame.index.to_frame(index=False)
    index.columns = [name or "" for name in frame.index.names]
    return index.drop(columns=[name for name in index if name and name in frame.columns])


def _file_cells(path: str | Path, options: ScoreOptions) -> Cells:
    where = {"sheet": options.sheet, "encoding": options.encoding}
    try:
        cells = folders.joined(read_files([path], **where))
    except UserError as error:
        if not isinstance(error.__cause__, header.RepeatedName):
            raise
    else:
        if header.ABSENT not in cells.notes:
            return cells
    # Headings that repeat stand in two rows, and those such as 1-NN or 0.5 look like data.
    rows = read_rows(path, **where)
    with explained([path]):
        return headers.headed_cells(rows)


def _sheet(cells: Cells) -> Sheet:
    if not cells.rows:
        raise UserError(NO_ROWS)
    check_size(0, cells.rows)
    table = {}
    for name, column in cells.columns.items():
        if pa.types.is_floating(column.type):
            table[name] = column.to_pandas().astype(float)
        else:
            text = values.tidy(column.cast(pa.string()).combine_chunks()).fill_null("")
            table[name] = pd.Series(text.to_numpy(zero_copy_only=False), dtype=object)
    return Sheet(pd.DataFrame(table), cells.mark, list(cells.notes))
