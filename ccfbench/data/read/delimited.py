"""Split delimited text into named columns of strings."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ccfbench.base.errors import UserError
from ccfbench.data.read import header, limits
from ccfbench.data.read.cells import text_table
from ccfbench.data.read.options import FileOptions
from ccfbench.data.read.text import WRONG_ENCODING, TextFile

# In order of preference: commas also turn up inside numbers and names.
_DELIMITERS = "\t;|,"
_BLOCK = 1 << 22


@dataclass(frozen=True)
class Dialect:
    """How lines split into cells. `aligned` means that a run of spaces is one delimiter."""

    delimiter: str
    quote: str = '"'
    aligned: bool = False
    comment: str = "#"


def read(
    file: TextFile, lines: list[str], options: FileOptions
) -> tuple[pa.Table, Dialect, list[str]]:
    """Return the cells under the header, the dialect, and remarks. `lines` are the first few."""
    dialect = detect(lines)
    rows, ends = split(lines, dialect, header.SAMPLE_ROWS)
    top, named = header.locate(rows, options)
    start = top + 1 if named else top
    body = [row for row in rows[start:] if len(row) > 1 and any(map(str.strip, row))]
    cells = _fitted(rows[top], body, dialect) if named else header.numbered(len(rows[top]))
    names = header.column_names(cells)
    above = lines[: ends[start - 1]] if start else []
    if options.numbers and dialect.delimiter == ",":
        # Any cell that is not a plain number sends the file the slower way, which explains it.
        with suppress(UserError, pa.ArrowInvalid):
            table, notes = parse(file, dialect, names, above, options.numbers)
            return table, dialect, notes
    table, notes = parse(file, dialect, names, above)
    return table, dialect, notes if named else [header.ABSENT, *notes]


def detect(lines: list[str]) -> Dialect:
    """Find the delimiter from a file's first lines.

    `csv.Sniffer` and CleverCSV both mistake decimal commas below a title for the delimiter.
    """
    lines = lines[: header.SAMPLE_ROWS]
    widths = {Dialect(mark): _widths(lines, Dialect(mark)) for mark in _DELIMITERS}
    split_rows = {dialect: [n for n in found if n > 1] for dialect, found in widths.items()}

    def regularity(dialect: Dialect) -> tuple[int, int]:
        return len(split_rows[dialect]), max(Counter(split_rows[dialect]).values(), default=0)

    best = max(widths, key=regularity)
    share = len(split_rows[best]) / max(len(widths[best]), 1)
    if share == 1 or (share > 0.5 and best.delimiter != ","):
        return best
    # Dates and names hold spaces too, so spaces must split more rows, and all of those alike.
    spaced = [Dialect(" ")]
    if re.search(r"(?m)^ |  | \r?$", "".join(lines)):
        spaced.insert(0, Dialect(" ", aligned=True))
    runs = {dialect: _longest_even_run(_widths(lines, dialect)) for dialect in spaced}
    rival = max(runs, key=runs.__getitem__)
    return rival if runs[rival] > len(split_rows[best]) else best


def _widths(lines: list[str], dialect: Dialect) -> list[int]:
    return [len(row) for row in split(lines, dialect, None)[0] if row]


def _longest_even_run(widths: list[int]) -> int:
    return max((len(list(run)) for width, run in groupby(widths) if width > 1), default=0)


def _single_spaced(text: str) -> str:
    return re.sub(r"(?m)^ | (?=\r|$)", "", re.sub(r"  +", " ", text))


def split(
    lines: list[str], dialect: Dialect, most: int | None
) -> tuple[list[list[str]], list[int]]:
    """Return the first rows, and the number of lines up to the end of each."""
    text = _single_spaced("".join(lines)) if dialect.aligned else "".join(lines)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=dialect.delimiter)
    found = [(row, reader.line_num) for row in islice(reader, most)]
    return [row for row, _ in found], [end for _, end in found]


def _fitted(cells: list[str], body: list[list[str]], dialect: Dialect) -> list[str]:
    """Return the header with as many cells as the rows have, where the difference is harmless."""
    width = Counter(map(len, body)).most_common(1)[0][0] if body else len(cells)
    if width <= len(cells):
        return cells if any(cell.strip() for cell in cells[width:]) else cells[:width]
    rows = [row for row in body if len(row) == width]
    if width > len(cells) + 1:
        return cells
    if not any(row[-1].strip() for row in rows):
        return [*cells, ""]
    # R writes row names without a heading. Between spaces, a value may as well hold a space.
    if dialect.delimiter == " " and not all(row[0].isdigit() for row in rows):
        return cells
    return ["", *cells]


def parse(
    file: TextFile,
    dialect: Dialect,
    names: list[str],
    above: list[str],
    numbers: Collection[str] = (),
) -> tuple[pa.Table, list[str]]:
    """Read all rows below the lines `above`. Return them, and remarks on lines passed over."""
    expected = file.lines - len(above)
    limits.check_shape("It", expected, len(names))
    irregular = _IrregularRows(dialect)
    keys = [str(index) for index in range(len(names))]
    # Only a single thread can say which row is irregular.
    quick = bool(numbers)
    kinds = [pa.float64() if name in numbers else pa.string() for name in names]
    with file.opened() as stream:
        stream.read(len("".join(above).encode()))
        if not stream.peek(1):  # type: ignore[attr-defined]
            return text_table([], names), []
        if dialect.aligned:
            stream = io.BytesIO(_single_spaced(stream.read().decode()).encode())
        try:
            table = arrow_csv.read_csv(
                stream,
                arrow_csv.ReadOptions(column_names=keys, block_size=_BLOCK, use_threads=quick),
                arrow_csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    quote_char=dialect.quote,
                    newlines_in_values=True,
                    invalid_row_handler=None if quick else irregular,
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict(zip(keys, kinds, strict=True)), null_values=[""]
                ),
            )
        except pa.ArrowInvalid as error:
            if irregular.fault or "invalid UTF8" in str(error):
                raise UserError(irregular.fault or WRONG_ENCODING.format(file.encoding)) from error
            raise
    if table.num_rows < expected:
        _check_quotes(table, dialect.delimiter)
    return table.rename_columns(names), irregular.notes()


class _IrregularRows:
    """Decides for Arrow whether a line with the wrong number of cells is a remark or a fault."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.remarks: list[int] = []
        self.fault = ""

    def __call__(self, row: arrow_csv.InvalidRow) -> str:
        delimiter = self.dialect.delimiter
        if not row.text.strip(f"{delimiter} \t\x1a"):
            return "skip"
        if row.actual_columns == 1 or row.text.startswith(self.dialect.comment):
            self.remarks.append(row.number)
            return "skip"
        self.fault = (
            f"Row {row.number:,} below the header has {row.actual_columns} cells where "
            f"{row.expected_columns} are expected: {row.text[:60]!r}. Complete or remove it, and "
            f"put quotes around any value that holds {delimiter!r}."
        )
        return "error"

    def notes(self) -> list[str]:
        if not self.remarks:
            return []
        return [
            f"Passed over {len(self.remarks):,} lines that are not rows of the table, the first at "
            f"row {self.remarks[0]:,} below the header."
        ]


def _check_quotes(table: pa.Table, delimiter: str) -> None:
    """Refuse a cell that holds whole rows, which a stray quote would otherwise swallow."""
    for column in table.columns:
        if column.type != pa.string():
            continue
        for row in pc.indices_nonzero(pc.match_substring(column, "\n")).to_pylist():
            cell = column[row].as_py().rstrip()
            marks = cell.count(delimiter)
            # With fewer marks it may well be an address.
            if marks >= 4 and marks == cell.count("\n") * (table.num_columns - 1):
                raise UserError(
                    f"In row {row + 1:,}, a quote opens at {cell[:30]!r} and runs on through "
                    "later rows. Close or remove it."
                )
