"""Read one sheet of a workbook as named columns of strings."""

import io
import re
import zipfile
from datetime import date, datetime, time
from functools import reduce
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from ccfbench.base.errors import UserError, suggest
from ccfbench.data.names import folded, listed, matching
from ccfbench.data.read import header, limits
from ccfbench.data.read.cells import text_table
from ccfbench.data.read.containers import opened
from ccfbench.data.read.options import FileOptions
from ccfbench.data.read.values import MISSING

# A sheet with less than this share of the largest one's cells is a summary or a note.
_ASIDE = 0.1
_DAY_ZERO = datetime(1899, 12, 31)


def read(path: Path, options: FileOptions) -> tuple[pa.Table, list[str]]:
    """Return the table in a workbook, and remarks."""
    rows, notes = read_rows(path, options)
    top, named = header.locate(rows[: header.SAMPLE_ROWS], options)
    if named:
        return text_table(rows[top + 1 :], header.column_names(rows[top])), notes
    return text_table(rows[top:], header.numbered(len(rows[top]))), [*notes, header.ABSENT]


def read_rows(path: Path, options: FileOptions) -> tuple[list[list[str]], list[str]]:
    """Return all cells of the sheet that is named, or else of the only one that can be meant."""
    try:
        with CalamineWorkbook.from_filelike(_checked_bytes(path, options.member)) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise UserError(f"It is not a readable workbook ({error}). Save it again.") from error
    for sheet in sheets.values():
        _check_extent(sheet.height, sheet.width)
    name = options.sheet and matching(options.sheet, sheets)
    if options.sheet and not name and not options.inherited:
        raise UserError(f"It has no sheet {options.sheet!r}. {suggest(options.sheet, sheets)}")
    if name:
        return _cells(sheets[name]), []
    filled = [sheet for sheet in sheets.values() if sheet.height > 1]
    if not filled:
        raise UserError("It has no sheet with a header and rows.")
    if len(filled) == 1:
        return _cells(filled[0]), []
    chosen = _choose(filled, options.expect)
    return _cells(chosen), [f"Read only the sheet {chosen.name!r}, of {len(filled)} with rows."]


def _choose(sheets: list[CalamineSheet], expect: str | None) -> CalamineSheet:
    sheets = sorted(sheets, key=lambda sheet: -sheet.height * sheet.width)
    headers = {sheet.name: _header_above_values(sheet, expect) for sheet in sheets}
    candidates = [sheet for sheet in sheets if headers[sheet.name]] if expect else sheets
    if not candidates:
        return sheets[0]
    largest, *others = candidates
    enough = _ASIDE * largest.height * largest.width
    rivals = [
        sheet.name
        for sheet in others
        if (sheet.width > 1 and sheet.height * sheet.width >= enough)
        or (expect and headers[sheet.name] == headers[largest.name])
    ]
    if rivals:
        raise UserError(
            f"The sheets {listed([largest.name, *rivals], 8)} each hold a table"
            f"{f' with values of {expect!r}' if expect else ''}. Choose one with `sheet` (--sheet)."
        )
    return largest


def _header_above_values(sheet: CalamineSheet, expect: str | None) -> list[str]:
    """Return a sheet's header, if it has the expected column and that is not blank throughout."""
    start = _cells(sheet, header.SAMPLE_ROWS)
    top = header.naming(start, expect)
    if top is None:
        return []
    column = [folded(cell.strip("'\"")) for cell in start[top]].index(folded(str(expect)))
    below = (_text(row[column]).strip().casefold() for row in sheet.to_python()[top + 1 :])
    return start[top] if any(cell and cell not in MISSING for cell in below) else []


def _cells(sheet: CalamineSheet, most: int | None = None) -> list[list[str]]:
    return [[_text(cell) for cell in row] for row in sheet.to_python(nrows=most)]


def _checked_bytes(path: Path, member: str | None) -> io.BytesIO:
    limit = limits.MAX_WORKBOOK_BYTES
    limits.check("The workbook", path.stat().st_size, limit, "bytes")
    with opened(path, member) as stream:
        content = io.BytesIO(stream.read(limit + 1))
    limits.check("Uncompressed, the workbook", content.getbuffer().nbytes, limit, "bytes")
    if zipfile.is_zipfile(content):
        with zipfile.ZipFile(content) as archive:
            size = sum(part.file_size for part in archive.infolist())
            limits.check("Uncompressed, the workbook", size, limit, "bytes")
            for name in archive.namelist():
                if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                    _check_cells(archive.read(name))
    content.seek(0)
    return content


def _check_extent(height: int, width: int) -> None:
    limits.check_shape("A sheet", height, width)
    limits.check("A sheet", height * width, limits.MAX_WORKBOOK_VALUES, "cells")


def _check_cells(sheet: bytes) -> None:
    """A sheet is loaded as one rectangle, so a single far cell could exhaust memory."""
    height, letters = 0, set()
    for cell in re.finditer(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>', sheet):
        height = max(height, int(cell[2]))
        letters.add(cell[1])
    widths = (reduce(lambda n, letter: 26 * n + letter - 64, name, 0) for name in letters)
    _check_extent(height, max(widths, default=0))


def _text(cell: object) -> str:
    # Cells go through text so that numbers typed as text, and every other rule, apply as in a CSV.
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, date) and (cell.year, cell.month) < (1900, 3):
        # A time of 24 hours or more runs into the first days of the spreadsheet's calendar.
        stamp = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        return str(stamp - _DAY_ZERO)
    return str(cell)
