"""Give a column of text its type: numbers, booleans, timestamps, or text after all."""

import re
import unicodedata
from dataclasses import replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ccfbench.base.errors import UserError
from ccfbench.data.read import dates
from ccfbench.data.read.notation import Notation

# Missing only among numbers, booleans and dates. Among words, "NA" and "none" are words.
MISSING = (
    *("na", "n/a", "n.a.", "n/d", "nan", "nat", "<na>", "null", "(null)", "none", "nil"),
    *("missing", "unknown", "(blank)", "\\n", "?", ".", "-", "--", "---", "–", "—"),
    *("#n/a", "#na", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
)
BOOLEANS = (("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"))
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN)\b)"
_SPACE = "[ \u00a0\u2009\u202f]"
_PADDING = " \t\r\n\0\u200b\u2009\u202f\u3000\ufeff"
# Whole numbers of 15 digits or more are card numbers and hashes, not quantities.
LONG_ID = 1e14
_NOT_THOUSANDS = r"\.(\d{0,2}$|\d{4})|^-?(0?|\d{4,})\."
_DIGITS = r"^-?\d+$"
_SAMPLE = 2000
_NULL = pa.scalar(None, pa.string())
# Numbers, with the decimal mark that they were read by.
_Numbers = tuple[pa.Array, str | None]


def _number_pattern(mark: str) -> str:
    between = f"(?:{re.escape(',' if mark == '.' else '.')}|{_SPACE}|['’])"
    # Groups of two are the Indian way: 12,34,567.
    whole = (
        rf"(?:\d+|[1-9]\d{{0,2}}(?:{between}\d{{3}})+|[1-9]\d?(?:{between}\d\d)+{between}\d{{3}})"
    )
    point = re.escape(mark)
    return rf"^-?(?:(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?|(?i:inf|infinity))%?$"


def _all(mask: pa.Array) -> bool:
    return bool(pc.all(mask, min_count=0).as_py())


def _any(mask: pa.Array) -> bool:
    return bool(pc.any(mask, min_count=0).as_py())


def _normalised(text: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    coded = text.dictionary_encode()
    distinct = [unicodedata.normalize(form, value) for value in coded.dictionary.to_pylist()]
    return pa.array(distinct, pa.string()).take(coded.indices)


def tidy(text: pa.Array) -> pa.Array:
    """Trim spaces and make empty cells null. Remove quotes that wrap every value."""
    if not _all(pc.string_is_ascii(text)):
        # Spellings that look the same must not become different categories.
        text = pc.replace_substring(_normalised(text, "NFC"), "\u00a0", " ")
    text = pc.utf8_trim(text, _PADDING)
    empty = pc.equal(text, "")
    if _any(empty):
        text = pc.if_else(empty, _NULL, text)
    for opening in ("'", '="', '"'):
        if text.null_count < len(text) and all(
            _is_wrapped(part, opening) for part in (text[:50], text)
        ):
            return tidy(pc.utf8_slice_codeunits(text, len(opening), -1))
    return text


def _is_wrapped(text: pa.Array, opening: str) -> bool:
    return _all(pc.starts_with(text, opening)) and _all(pc.ends_with(text, opening[-1]))


def without_missing(text: pa.Array) -> pa.Array:
    """Make null whatever spells a missing value."""
    missing = pc.is_in(pc.utf8_lower(text), pa.array(MISSING))
    return pc.if_else(missing, _NULL, text) if _any(missing) else text


def _bare(text: pa.Array) -> pa.Array:
    """Strip a currency or a unit that never changes, and write every sign as a leading minus."""
    # The patterns below are slow to compile, which counts in a table of many columns.
    decorated = pc.match_substring_regex(text, r"[^\d.,-]|-$")
    if not _any(decorated) or not _any(pc.match_substring_regex(text, r"[\d０-９]")):
        return text
    if _any(pc.match_substring_regex(text, "[０-９]")):
        text = _normalised(text, "NFKC")
    found = pc.extract_regex(text, f"(?P<sign>{_CURRENCY})")
    if len(pc.unique(pc.struct_field(found, "sign").drop_null())) == 1:
        text = pc.replace_substring_regex(text, f"{_SPACE}*{_CURRENCY}{_SPACE}*", "")
    units = pc.struct_field(pc.extract_regex(text, r"\d (?P<unit>\D{1,8})$"), "unit")
    names = pc.unique(units.drop_null()).to_pylist()
    if units.null_count == text.null_count and len(names) == 1 and names[0].isalpha():
        text = pc.replace_substring(text, f" {names[0]}", "")
    if _any(pc.match_substring_regex(text, r"^['+(−–]|[-%]$")):
        for pattern, plain in (
            (r"^'?\+?", ""),
            (r"^[−–]", "-"),
            (r"^\((.+)\)$", r"-\1"),
            (r"^(.+)-$", r"-\1"),
            (f"{_SPACE}%$", "%"),
        ):
            text = pc.replace_substring_regex(text, pattern, plain, max_replacements=1)
    return text


def _marks(bare: pa.Array) -> list[str]:
    return [mark for mark in ".," if _all(pc.match_substring_regex(bare, _number_pattern(mark)))]


def are_numbers(text: pa.Array) -> pa.Array:
    """Say of each value whether it could be a number."""
    bare = _bare(text)
    return pc.or_(*(pc.match_substring_regex(bare, _number_pattern(mark)) for mark in ".,"))


def not_numbers(text: pa.Array) -> np.ndarray:
    """Say of each value whether it is present but cannot be a number."""
    return ~np.asarray(are_numbers(text).fill_null(True))


def proven_mark(text: pa.Array) -> str | None:
    """Return the decimal mark, if the values are numbers under only one."""
    if not _any(pc.match_substring_regex(text, r"[.,]\d")):
        return None
    # Most columns are in the form that programs write, where only 1.234 could mean thousands.
    if cast(text.filter(pc.not_equal(text, "")), pa.float64()) is not None:
        return "." if _any(pc.match_substring_regex(text, _NOT_THOUSANDS)) else None
    marks = _marks(_bare(without_missing(tidy(text))))
    return marks[0] if len(marks) == 1 else None


def cast(text: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """Return the values as another type, or None unless they all have Arrow's spelling of it."""
    try:
        # A cast that fails still goes through every value, so try a few first.
        pc.cast(text[:50], kind)
        return pc.cast(text, kind)
    except pa.ArrowInvalid:
        return None


def _is_whole(numbers: pa.Array) -> bool:
    return all(_all(pc.equal(pc.floor(part), part)) for part in (numbers[:_SAMPLE], numbers))


def _plain_numbers(text: pa.Array) -> pa.Array | None:
    """Cast numbers in the form that programs write. Digits that name things stay text."""
    numbers = cast(text, pa.float64())
    if numbers is None or not _is_whole(numbers):
        return numbers
    padded = pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1))
    if _any(pc.utf8_is_digit(text.filter(padded))):
        return text
    whole = cast(text, pa.int64())
    if whole is not None and not whole.null_count:
        return whole
    # As floats, long ids would run together. One huge value among small ones is no id.
    long = pc.greater_equal(pc.abs(numbers), LONG_ID)
    if _any(long) and pc.mean(long).as_py() > 0.5 and _all(pc.match_substring_regex(text, _DIGITS)):
        return text
    return numbers


def _written_numbers(name: str, text: pa.Array, mark: str | None) -> _Numbers | None:
    start = text.drop_null()[:_SAMPLE]
    if not _any(pc.match_substring_regex(start, r"[\d０-９]")) or not _all(are_numbers(start)):
        return None
    # Each distinct value is read once.
    coded = text.dictionary_encode()
    bare = _bare(coded.dictionary)
    marks = _marks(bare)
    if not marks:
        return None
    if len(marks) == 1:
        mark = marks[0]
    elif mark is None and _any(marked := pc.match_substring_regex(bare, "[.,]")):
        row = pc.index(marked.take(coded.indices), True).as_py()
        raise UserError(
            f"Column {name!r}, row {row + 1:,}: {text[row].as_py()!r} could have decimals or "
            'thousands. Give the decimal mark with `decimal` (--decimal), "." or ",".'
        )
    percent = pc.ends_with(bare, "%")
    bare = pc.replace_substring_regex(bare, f"[%'’{'.' if mark == ',' else ','}]|{_SPACE}", "")
    bare = pc.replace_substring(bare, ",", ".")
    if _any(percent):
        # Shifting the exponent, unlike dividing, gives the float nearest to what was written.
        bare = pc.if_else(percent, pc.binary_join_element_wise(bare, "e-2", ""), bare)
    numbers = _plain_numbers(bare.take(coded.indices))
    return None if numbers is None else (numbers, mark)


def _numbers(name: str, text: pa.Array, mark: str | None) -> _Numbers | None:
    numbers = None
    if mark == "." or not _any(pc.match_substring(text, ".")):
        numbers = _plain_numbers(pc.replace_substring(text, ",", ".") if mark == "," else text)
    return _written_numbers(name, text, mark) if numbers is None else (numbers, mark)


def _booleans(text: pa.Array) -> pa.Array | None:
    for pair in BOOLEANS:
        words = pa.array(pair)
        if all(
            _all(pc.is_in(pc.utf8_lower(part).drop_null(), words))
            for part in (text[:_SAMPLE], text)
        ):
            return pc.equal(pc.utf8_lower(text), pair[1])
    return None


def typed(name: str, text: pa.Array, notation: Notation) -> tuple[pa.Array, Notation]:
    """Return tidy text as the type that all of its values have, and the notation that it uses.

    `notation` settles only what the column's own values leave open.

    >>> numbers, notation = typed("amount", pa.array(["1.234,50 €", "n/a", "(3,00 €)"]), Notation())
    >>> numbers.to_pylist(), notation.mark
    ([1234.5, None, -3.0], ',')
    """
    if notation.mark == "." and (plain := _plain_numbers(text)) is not None:
        return plain, notation
    present = without_missing(text)
    if present.null_count == len(present):
        # Different ways to spell "missing" may be the levels of a category.
        if len(pc.unique(text)) > 1:
            return text, notation
        return pa.nulls(len(text), pa.float64()), notation
    if numbers := _numbers(name, present, notation.mark):
        return numbers[0], replace(notation, mark=numbers[1])
    if (truth := _booleans(present)) is not None:
        return truth, notation
    return dates.parse(name, present, notation) or (text, notation)
