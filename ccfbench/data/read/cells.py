"""A table as it comes from a file or a DataFrame, before its text is given types."""

from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from ccfbench.base.errors import UserError
from ccfbench.data.read import header, limits


@dataclass
class Cells:
    """Named columns of text, or of the types that Parquet and DataFrames bring.

    Attributes
    ----------
    mark
        The decimal mark to assume if no value proves one. None if the format suggests neither.
    notes
        What was passed over or assumed that a user may want to know of.
    """

    columns: dict[str, pa.ChunkedArray]
    mark: str | None = "."
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(next(iter(self.columns.values()), []))


def is_string(kind: pa.DataType) -> bool:
    """Whether a type is one of Arrow's three for text."""
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def text_table(rows: list[list[str]], names: list[str]) -> pa.Table:
    """Return rows of text, each with a cell for every name, as columns."""
    columns = [pa.array([row[i] for row in rows], pa.string()) for i in range(len(names))]
    return pa.table(columns, names=names)


def named_columns(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    """Return a table's columns by name. One without a name is ``column_N``, unless it is empty."""
    header.check_unique(table.column_names)
    taken, columns = set(table.column_names), {}
    for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if not name:
            if is_string(column.type) and not any(cell.strip() for cell in _distinct(column)):
                continue
            name = f"column_{position + 1}"
            while name in taken:
                name += "_"
        columns[name] = _plain(column)
    return columns


def _distinct(column: pa.ChunkedArray) -> list[str]:
    return column.unique().drop_null().to_pylist()


def from_frame(frame: pd.DataFrame) -> Cells:
    """Return a DataFrame's columns. The frame is untouched."""
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"Give a path or a pandas DataFrame, not {type(frame).__name__}.")
    limits.check_shape("The DataFrame", *frame.shape)
    arrays = [_from_series(column) for _, column in frame.items()]
    return Cells(named_columns(pa.table(arrays, names=[str(name) for name in frame.columns])))


def _from_series(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if not isinstance(getattr(column.dtype, "categories", column).dtype, pd.IntervalDtype):
        try:
            return pa.array(column)
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array(column.astype("string"))


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Map the types that only Parquet and DataFrames have to those that text can have."""
    kind = column.type
    if is_string(kind) or pa.types.is_decimal(kind) or pa.types.is_time(kind):
        return column.cast(pa.string())
    if pa.types.is_null(kind):
        return column.cast(pa.float64())
    if pa.types.is_integer(kind) and column.null_count:
        return column.cast(pa.string())
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        # Dropping a zone leaves UTC, as with offsets in text.
        return column.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
        cells = [None if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.chunked_array([cells], pa.string())
    return column
