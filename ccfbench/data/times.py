"""Make each row's time from the one or more columns that hold it."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ccfbench.base.durations import DAY, seconds
from ccfbench.base.errors import UserError
from ccfbench.data import columns
from ccfbench.data.names import folded, listed
from ccfbench.data.read import dates, values
from ccfbench.data.read.notation import Notation

_DATE_PARTS = ("year", "month", "day")
# The seconds in an hour, a minute and a second, and how many of each a clock shows.
_CLOCK_PARTS = {"hour": (3600, 24), "minute": (60, 59), "second": (1, 60)}
# The years 2000 to 2100.
_UNIX_TIMES = (946_684_800, 4_102_444_800)
_EXAMPLE = '`date_format` (--date-format), such as "%d/%m/%Y %H:%M"'


def row_times(
    table: pd.DataFrame, names: Sequence[str], unit: str | None, date_format: str | None
) -> pd.Series:
    """Return timestamps, or else seconds from an unknown start.

    >>> table = pd.DataFrame({"Day": [31], "Month": [1], "Year": [2024], "Hour": [13]})
    >>> row_times(table, list(table), None, None)[0]
    Timestamp('2024-01-31 13:00:00')
    """
    parts = [table[name] for name in names]
    if date_format:
        parts = _by_format(parts, date_format)
    parts = _with_one_date([_not_text(part) for part in parts])
    start, *clock = sorted(parts, key=_coarseness)
    offset = _time_of_day(clock, names)
    if start.dtype.kind == "M":
        if clock:
            # Spreadsheets write a date as its midnight.
            start = start.dt.normalize() + (offset * 1e6).round().astype("timedelta64[us]")
        return start
    if start.dtype.kind != "m" and unit is None:
        raise UserError(
            f"The time column {start.name!r} holds numbers. Say what one step means with "
            "`time_unit` (--time-unit), such as s, 1h or 1d; or, if they spell dates, give "
            "`date_format` (--date-format), such as %Y%m%d."
        )
    step = 1.0 if start.dtype.kind == "m" else seconds(str(unit))
    return pd.Series(columns.as_numbers(start) * step + offset, table.index)


def refuse_time_of_day(table: pd.DataFrame, names: Sequence[str], unit: str | None) -> None:
    """Refuse a clock as the whole time: sorting by it would put later days before earlier ones."""
    others = [str(name) for name in table if name not in names]
    date = [name for word in (*_DATE_PARTS, "date") for name in others if folded(name) == word]
    if unit:
        # A unit vouches for the column, unless it fits in a day and the days stand beside it.
        column = table[names[0]]
        if len(names) > 1 or not date or columns.is_text(column):
            return
        step = 1.0 if _is_time(column) else seconds(unit)
        within_a_day = pd.Series(columns.as_numbers(column)).max() * step <= DAY
        if not within_a_day or all(table[name].nunique() < 2 for name in date):
            return
    elif not all(_is_clock(table[name]) for name in names):
        return
    date = date or [name for name in others if table[name].dtype.kind == "M"][:1]
    here = f"; here, --time {','.join([*date, *names])}" if date else ""
    one_day = "" if unit else " If all rows are from one day, give --time-unit s."
    raise UserError(
        f"The time column {listed(names)} holds a time of day, which cannot order rows of "
        f"different days. Name the date too, as in --time Date,Time{here}.{one_day}"
    )


def tells_the_date(time: pd.Series) -> bool:
    """Whether times are timestamps, or numbers that count from 1970 as Unix times do."""
    earliest, latest = _UNIX_TIMES
    return time.dtype.kind == "M" or bool(earliest < time.min() <= time.max() < latest)


def _is_clock(column: pd.Series) -> bool:
    if not _is_time(column) or column.isna().all():
        return False
    values = columns.as_numbers(column)
    first, last = np.nanmin(values), np.nanmax(values)
    # Spreadsheets and databases put a time of day on their day zero, in 1970 at the latest.
    return bool(first // DAY == last // DAY and last < DAY)


def _coarseness(part: pd.Series) -> int:
    """Order the parts of a time: a date, then numbers, then a time of day."""
    if not _is_time(part):
        return 1
    return 2 if part.dtype.kind == "m" or _is_clock(part) else 0


def _is_time(part: pd.Series) -> bool:
    return part.dtype.kind in "mM"


def _refuse(column: pd.Series, text: pa.Array, wrong: np.ndarray, problem: str) -> UserError:
    row = int(wrong.argmax())
    return UserError(
        f"Time column {column.name!r}, row {column.index[row] + 1:,}: "
        f"{text[row].as_py()!r:.60} {problem}."
    )


def _in_place_of(column: pd.Series, parsed: pa.Array) -> pd.Series:
    """Return parsed values with the index and the name of the column that they came from."""
    return parsed.to_pandas().set_axis(column.index).rename(column.name)


def _by_format(parts: list[pd.Series], date_format: str) -> list[pd.Series]:
    """Apply the user's format to the columns that are not yet dates or times of day."""
    waiting = [part for part in parts if not _is_time(part)]
    pieces = date_format.split(maxsplit=1)
    if len(parts) == len(pieces) == 2 and re.search("%[HI]", pieces[1]):
        return [
            part if _is_time(part) else _formatted([part], piece)
            for part, piece in zip(parts, pieces, strict=True)
        ]
    if not waiting or any(part.dtype.kind == "M" for part in parts):
        return parts
    return [_formatted(waiting, date_format), *(part for part in parts if part.dtype.kind == "m")]


def _formatted(parts: list[pd.Series], date_format: str) -> pd.Series:
    """Read the columns, with a space between them, by the user's format."""
    text = pc.binary_join_element_wise(*map(columns.as_text, parts), " ")
    if re.fullmatch("(%[YymdHMS])+", date_format):
        # As a number, 093005 has lost its first digit.
        text = pc.utf8_lpad(text, len(date_format) + 2 * date_format.count("Y"), "0")
    stamps = dates.with_format(text, date_format)
    wrong = np.asarray(stamps.is_null()) & np.asarray(text.is_valid())
    if wrong.any():
        problem = f"does not fit `date_format` {date_format!r}. Correct one or the other"
        raise _refuse(parts[0], text, wrong, problem)
    return _in_place_of(parts[0], stamps)


def _not_text(column: pd.Series) -> pd.Series:
    """Return a column as times or numbers, or name the value that prevents it."""
    if not columns.is_text(column):
        return column
    text = columns.as_text(column)
    parsed, _ = values.typed(str(column.name), text, Notation())
    if not pa.types.is_string(parsed.type):
        return _in_place_of(column, parsed)
    for month_name in ("%b", "%B"):
        months = pc.month(dates.with_format(text, month_name))
        if months.null_count == text.null_count:
            return _in_place_of(column, months)
    wrong = values.not_numbers(text)
    if not wrong.any():
        return pd.Series(columns.required_numbers(column, "time"), column.index, name=column.name)
    if wrong.mean() > 0.5:
        wrong = dates.unreadable(text)
    problem = f"cannot be read like the rest as a time. Correct it, or give {_EXAMPLE}"
    raise _refuse(column, text, wrong, problem)


def _with_one_date(parts: list[pd.Series]) -> list[pd.Series]:
    """Join three columns of numbers into a date, by their names or else as year, month, day."""
    numbers = [part for part in parts if not _is_time(part)]
    if len(numbers) < len(_DATE_PARTS) or any(part.dtype.kind == "M" for part in parts):
        return parts
    named = {w: part for w in _DATE_PARTS for part in numbers if w in folded(str(part.name))}
    if len({part.name for part in named.values()}) < len(_DATE_PARTS):
        named = dict(zip(_DATE_PARTS, numbers, strict=False))
    text = pc.binary_join_element_wise(*map(columns.as_text, named.values()), "-")
    days = dates.with_format(text, "%Y-%m-%d")
    wrong = np.asarray(days.is_null()) & np.asarray(text.is_valid())
    year = named["year"]
    if wrong.any():
        problem = f"is no year, month and day. Name them in that order, or give {_EXAMPLE}"
        raise _refuse(year, text, wrong, problem)
    used = {part.name for part in named.values()}
    return [_in_place_of(year, days), *(part for part in parts if part.name not in used)]


def _time_of_day(parts: list[pd.Series], names: Sequence[str]) -> np.ndarray:
    """Return the seconds in one clock column, or in numbers for the hour, minute and second."""
    kinds = [part.dtype.kind for part in parts]
    if kinds == ["m"]:
        return columns.as_numbers(parts[0])
    if kinds == ["M"] and _is_clock(parts[0]):
        return columns.as_numbers(parts[0]) % DAY
    if any(map(_is_time, parts)) or len(parts) > len(_CLOCK_PARTS):
        raise UserError(
            f"The columns {listed(names)} do not make one time. Name a date and a time of day, "
            "as in --time Date,Time or --time Year,Month,Day,Hour."
        )
    total = np.zeros(1)
    for part, (word, (length, most)) in zip(parts, _CLOCK_PARTS.items(), strict=False):
        counts = columns.as_numbers(part)
        wrong = (counts < 0) | (counts > most)
        if wrong.any():
            problem = (
                f"is no {word}. After the date, name the hour, minute and second in that order, "
                'or give `date_format` (--date-format) for them all, such as "%Y%m%d %H%M%S"'
            )
            raise _refuse(part, columns.as_text(part), wrong, problem)
        total = total + counts * length
    return total
