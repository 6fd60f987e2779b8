"""The one reader of users' tables: delimited text, Parquet and workbooks, compressed or not."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ccfbench.base.errors import UserError
from ccfbench.data.read import arff, containers, delimited, folders, limits, types, workbook
from ccfbench.data.read.cells import Cells, named_columns
from ccfbench.data.read.extra_rows import data_rows
from ccfbench.data.read.options import FileOptions
from ccfbench.data.read.text import examine

PathLike = str | os.PathLike[str]


def read_table(
    path: PathLike,
    *,
    decimal: str | None = None,
    date_format: str | None = None,
    text: Collection[str] = (),
    **where: Any,
) -> pd.DataFrame:
    """Read a file or a folder, with each column as numbers, booleans, timestamps or text.

    The delimiter and the header are found; titles, comments, empty rows, repeated headers and
    a closing total are passed over. A column without a name is called ``column_N``.

    Parameters
    ----------
    decimal, date_format
        Settle numbers and dates that can be read two ways. Without them those are refused.
    text
        Columns to leave as they are written.
    **where
        The fields of `FileOptions`, such as `sheet` and `encoding`.

    Returns
    -------
    pandas.DataFrame
        ``attrs["notes"]`` lists what was passed over that a user may want to know of.

    Raises
    ------
    UserError
        If the file is unreadable, ambiguous or past a limit in `ccfbench.data.read.limits`.
    """
    cells = folders.joined(read_files([path], **where))
    with explained([path]):
        frame, _ = types.infer(cells, decimal, date_format, text)
    frame.attrs["notes"] = cells.notes
    return frame


def read_files(paths: Sequence[PathLike], **where: Any) -> list[tuple[Path, Cells]]:
    """Read the given files, and those in the given folders, with `FileOptions` as keywords."""
    tables, rows, size = [], 0, 0
    for given in paths:
        for path, keys in folders.table_files(Path(given).expanduser()).items():
            with explained([path]):
                cells = _read_file(path, FileOptions(**where))
            folders.add_partition(cells, keys)
            tables.append((path, cells))
            rows, size = rows + cells.rows, size + path.stat().st_size
            limits.check_shape(f"With {path.name}, the table", rows, len(cells.columns))
            limits.check(f"With {path.name}, the table", size, limits.MAX_BYTES, "bytes")
    return tables


def read_rows(path: PathLike, **where: Any) -> list[list[str]]:
    """Return every row of a small file as text, with no header chosen and nothing passed over."""
    path, options = Path(path).expanduser(), FileOptions(**where)
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give the path of a CSV, Parquet or Excel file.")
    with explained([path]):
        kind = containers.table_format(path, options.member)
        if kind == "workbook":
            return workbook.read_rows(path, options)[0]
        if kind == "parquet":
            frame = _parquet(path, options.member).to_pandas(ignore_metadata=True)
            return [list(frame), *frame.astype("string").fillna("").to_numpy().tolist()]
        file = examine(path, options)
        dialect = delimited.detect(file.first_lines())
        with file.opened() as stream:
            rows, _ = delimited.split([stream.read().decode()], dialect, None)
        return rows


def _read_file(path: Path, options: FileOptions) -> Cells:
    kind = containers.table_format(path, options.member)
    if options.sheet and kind != "workbook" and not options.inherited:
        raise UserError("It is not a workbook, so it has no sheets. Leave `sheet` (--sheet) out.")
    if kind == "parquet":
        return Cells(named_columns(_parquet(path, options.member)))
    mark: str | None = "."
    if kind == "workbook":
        table, notes = workbook.read(path, options)
    else:
        file = examine(path, options)
        lines = file.first_lines()
        if arff.is_arff(lines):
            return Cells(named_columns(arff.read(file, lines)), notes=file.notes)
        table, dialect, notes = delimited.read(file, lines, options)
        notes = file.notes + notes
        if dialect.delimiter not in ", ":
            mark = None
    table, passed_over = data_rows(table, options.blank_rows)
    return Cells(named_columns(table), mark, notes + passed_over)


@contextmanager
def explained(paths: Sequence[PathLike]) -> Iterator[None]:
    """Say which files a failure to read is about. No paths means a DataFrame."""
    try:
        yield
    except (UserError, *containers.READ_ERRORS) as error:
        what = ", ".join(map(str, paths[:3])) or "the DataFrame"
        if len(paths) > 3:
            what += ", ..."
        cure = "" if isinstance(error, UserError) else ". Check that the file is whole."
        raise UserError(f"Cannot read {what}: {error}{cure}") from error


def _parquet(path: Path, member: str | None) -> pa.Table:
    with containers.opened(path, member) as stream:
        # Nanoseconds, the default for Spark's and Impala's timestamps, end in the year 2262.
        file = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us")
        about = file.metadata
        limits.check_shape("It", about.num_rows, about.num_columns)
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limits.check("Uncompressed, it", size, limits.MAX_BYTES, "bytes")
        table = file.read(use_threads=False)
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return table.rename_columns(names)
