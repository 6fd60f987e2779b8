"""Read timestamps as people write them, without guessing the order of day and month."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ccfbench.base.errors import UserError
from ccfbench.data.read.notation import Notation

_CLOCK = (
    r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r"[\s\x{202f}]*(?P<half>[AaPp][Mm])?"
)
# A time of day, or a length of time as spreadsheets, Python and pandas write it.
_DURATION = (
    r"^(?:(?P<days>-?\d+) days?,? \+?)?(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:\.\d+)?))?[\s\x{202f}]*(?P<half>[AaPp][Mm])?Z?$"
)
_ZONE = r"\s*(?:Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
_DAY = r"\d{1,4}[-/. ]+\w{1,9}[-/., ]+\d{1,4}|[A-Za-z]{3,9}\.? \d\d?,? \d{4}"
_STAMP = rf"^(?:[A-Za-z]{{3,9}},? )?(?P<day>{_DAY})(?:[T, ]+{_CLOCK}{_ZONE})?$"
# Separators are turned into spaces first. Where two formats fit, they must agree.
_DAY_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %b %d"),
)
_SAMPLE = 200


def look_like_dates(text: pa.Array) -> pa.Array:
    """Say of each value whether it has the shape of a date or timestamp."""
    return pc.match_substring_regex(text, _STAMP)


def unreadable(text: pa.Array, clock: bool = False) -> np.ndarray:
    """Say of each value whether it is present but is no date, or with `clock` no time of day."""
    if clock:
        return ~np.asarray(pc.match_substring_regex(text, _DURATION).fill_null(True))
    codes, written = pd.factorize(
        pc.struct_field(pc.extract_regex(text, _STAMP), "day").to_pandas()
    )
    real = pd.concat(_days(pd.Series(written), _DAY_FORMATS), axis=1).notna().any(axis=1)
    return ~np.append(real.to_numpy(bool), False)[codes] & ~np.asarray(text.is_null())


def with_format(text: pa.Array, date_format: str) -> pa.Array:
    """Parse with a ``strptime`` format. Values that do not fit become null."""
    coded = text.dictionary_encode()
    distinct = coded.dictionary.to_pandas()
    try:
        stamps = pd.to_datetime(distinct, format=date_format, errors="coerce", utc=True)
    except ValueError as error:
        raise UserError(f"`date_format` {date_format!r} is not usable: {error}") from error
    return pa.array(stamps.dt.tz_localize(None)).take(coded.indices)


def parse(name: str, text: pa.Array, notation: Notation) -> tuple[pa.Array, Notation] | None:
    """Return timestamps (in UTC if they have offsets) or times of day; None for other text.

    The notation that is returned holds the order of day and month, if the values prove one.

    >>> parse("at", pa.array(["3/2/2024 1:30 PM", "25/2/2024"]), Notation())[0].to_pylist()
    [datetime.datetime(2024, 2, 3, 13, 30), datetime.datetime(2024, 2, 25, 0, 0)]
    """
    first = text.drop_null()[:_SAMPLE]
    if notation.date_format and not with_format(first, notation.date_format).null_count:
        stamps = with_format(text, notation.date_format)
        if stamps.null_count == text.null_count:
            return stamps, notation
    if _parts(first, _DURATION) is not None:
        durations = _durations(text)
        return None if durations is None else (durations, notation)
    if _parts(first, _STAMP) is None:
        return None
    try:
        pc.cast(first, pa.timestamp("us"))
        return pc.cast(text, pa.timestamp("us")), notation
    except pa.ArrowInvalid:
        return _written(name, text, notation)


def puts_day_first(date_format: str) -> bool | None:
    """Say whether a format has the day before the month; None if it starts with the year."""
    order = re.match(r"[^%]*%(d.*%m|m.*%d)", date_format)
    return order[1].startswith("d") if order else None


def starts_with_numeric_dates(text: pa.ChunkedArray) -> bool:
    """Whether one of the first values starts with a day and a month, in either order."""
    found = pc.match_substring_regex(text[:_SAMPLE], r"^\d\d?[-/. ]\d\d?[-/. ]\d\d")
    return bool(pc.any(found).as_py())


def proven_day_first(text: pa.Array) -> bool | None:
    """Say whether the day comes before the month, if the values are dates in only one order."""
    days = pc.struct_field(pc.extract_regex(text, _STAMP), "day").drop_null().unique()
    return _only_order(_readings(days.to_pandas()))


def _parts(text: pa.Array, pattern: str) -> pa.StructArray | None:
    parts = pc.extract_regex(text, pattern)
    return parts if parts.null_count == text.null_count else None


def _field(parts: pa.StructArray, name: str) -> np.ndarray:
    digits = pc.utf8_lpad(pc.struct_field(parts, name).fill_null(""), 1, "0")
    return pc.cast(digits, pa.float64()).to_numpy()


def _is(parts: pa.StructArray, name: str, value: str) -> np.ndarray:
    text = pc.utf8_lower(pc.struct_field(parts, name).fill_null(""))
    return pc.equal(text, value).to_numpy(zero_copy_only=False)


def _clock(parts: pa.StructArray) -> np.ndarray:
    hour = _field(parts, "hour")
    morning, evening = _is(parts, "half", "am"), _is(parts, "half", "pm")
    hour = np.where(morning | evening, hour % 12 + 12 * evening, hour)
    seconds = 3600 * hour + 60 * _field(parts, "minute") + _field(parts, "second")
    return np.round(seconds * 1e6).astype("timedelta64[us]")


def _durations(text: pa.Array) -> pa.Array | None:
    coded = text.dictionary_encode()
    parts = _parts(coded.dictionary, _DURATION)
    if parts is None:
        return None
    lengths = _field(parts, "days").astype("timedelta64[D]") + _clock(parts)
    return pa.array(lengths).take(coded.indices)


def _written(name: str, text: pa.Array, notation: Notation) -> tuple[pa.Array, Notation] | None:
    parts = _parts(text, _STAMP)
    if parts is None:
        return None
    codes, written = pd.factorize(pc.struct_field(parts, "day").to_pandas())
    readings = _readings(pd.Series(written))
    if not readings:
        return None
    if (proven := _only_order(readings)) is not None:
        notation = replace(notation, day_first=proven)
    preferred = [d for layout, d in readings.items() if _follows(layout, notation.day_first)]
    days, *others = preferred or readings.values()
    for other in others:
        if (other != days).any():
            row = int(np.argmax(codes == np.argmax(other != days)))
            raise UserError(
                f"Column {name!r}, row {row + 1:,}: in {text[row].as_py()!r} the day and the "
                "month cannot be told apart. Give `date_format` (--date-format), such as "
                '"%d/%m/%Y" or "%m/%d/%Y %H:%M", or write dates as 2024-01-31.'
            )
    offset = 60 * _field(parts, "zone_hour") + _field(parts, "zone_minute")
    offset = np.where(_is(parts, "sign", "-"), -offset, offset).astype("timedelta64[m]")
    return pa.array(days[codes] + _clock(parts) - offset, mask=np.asarray(text.is_null())), notation


def _follows(layout: str, day_first: bool | None) -> bool:
    return day_first is not None and puts_day_first(layout) == day_first


def _only_order(readings: dict[str, np.ndarray]) -> bool | None:
    orders = {puts_day_first(layout) for layout in readings}
    return orders.pop() if len(orders) == 1 else None


def _days(written: pd.Series, formats: Sequence[str]) -> list[pd.Series]:
    spaced = written.str.replace(r"[-/., ]+", " ", regex=True)
    return [pd.to_datetime(spaced, format=layout, errors="coerce") for layout in formats]


def _readings(written: pd.Series) -> dict[str, np.ndarray]:
    """Return the days under each format that fits them all."""
    formats = list(_DAY_FORMATS)
    if written.str.fullmatch(r"\d\d?\.\d\d?\.\d+").all():
        # No common locale puts the month first between dots.
        formats = [layout for layout in formats if not layout.startswith("%m")]
    if written.str.fullmatch(r"\d\d-\d\d-\d\d").all():
        formats.append("%y %m %d")
    days = _days(written, formats)
    # A spreadsheet rewrites only the cells that it understood, so ISO dates mix with others.
    days = [reading.fillna(days[0]) for reading in days]
    return {
        layout: reading.to_numpy("datetime64[us]")
        for layout, reading in zip(formats, days, strict=True)
        if reading.notna().all()
    }
