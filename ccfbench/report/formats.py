"""Numbers, lists and names as reports print them."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from ccfbench.base.digests import digest
from ccfbench.report.document import Cell, Figure, Table

MISSING = "–"
PROPER_NAMES = ("Bayes", "Brier", "Gauss", "Matthews", "Optuna", "Tomek")


def number(value: float | None, digits: int = 3, signed: bool = False) -> str:
    """Return a number with fixed decimals and a true minus sign, or a dash for none.

    >>> number(-0.25, 2), number(-0.0001, 2), number(0.25, 2, signed=True), number(None)
    ('−0.25', '0.00', '+0.25', '–')
    """
    if value is None or not math.isfinite(value):
        return MISSING
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def money_digits(largest: float) -> int:
    """Return the decimals for sums of money that reach this size."""
    return 0 if abs(largest) >= 100 else 2


def exact(value: float) -> str:
    """Return a chosen constant as it would be typed, with no exponent.

    >>> exact(0.01), exact(2e-05), exact(5.0)
    ('0.01', '0.00002', '5')
    """
    return f"{Decimal(f'{value:g}'):f}"


def number_cell(value: float | None, digits: int = 3, signed: bool = False) -> Cell:
    """Return a cell that prints as `number` and sorts by the unrounded value."""
    text = number(value, digits, signed)
    return Cell(text, None if value is None or text == MISSING else float(value))


def interval(low: float | None, high: float | None, digits: int = 3) -> str:
    """Return an interval in words, or a dash for none."""
    ends = number(low, digits), number(high, digits)
    return MISSING if MISSING in ends else " to ".join(ends)


def p_cell(p: float, significant: bool = False) -> Cell:
    """Return a p-value, in bold if it rejects."""
    return Cell("<0.001" if p < 0.001 else f"{p:.3f}", p, bold=significant)


def p_clause(p: float) -> str:
    """Return a p-value for a sentence.

    >>> p_clause(0.0312), p_clause(1e-9)
    ('p = 0.031', 'p < 0.001')
    """
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def count(n: int, noun: str) -> str:
    """Return a number with its noun.

    >>> count(1, "data set"), count(1200, "cell")
    ('1 data set', '1,200 cells')
    """
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listing(items: Iterable[str], most: int | None = None, conjunction: str = "and") -> str:
    """Return items as a phrase, naming at most `most` of them.

    >>> listing("abc"), listing("abcde", most=2)
    ('a, b and c', 'a, b and 3 more')
    """
    names = list(items)
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Gather the names that share a text, so that it is said once.

    >>> grouped([("simulated", "a"), ("real", "b"), ("simulated", "c")])
    {'simulated': ['a', 'c'], 'real': ['b']}
    """
    groups: dict[str, dict[str, None]] = {}
    for text, name in pairs:
        groups.setdefault(text, {})[name] = None
    return {text: list(names) for text, names in groups.items()}


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def setting(value: Any) -> str:
    """Return the value of one parameter."""
    if isinstance(value, Mapping):
        return f"({settings(value)})"
    if isinstance(value, list):
        return f"[{', '.join(map(setting, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def settings(values: Mapping[str, Any]) -> str:
    """Return parameters in a line.

    >>> settings({"k": 5, "rate": 0.123456789, "space": {"depth": [2, 4]}})
    'k = 5, rate = 0.1235, space = (depth = [2, 4])'
    """
    return ", ".join(f"{name} = {setting(value)}" for name, value in values.items())


def uncapitalised(text: str) -> str:
    """Return a phrase for the middle of a sentence.

    >>> [uncapitalised(text) for text in ("A tree", "Recall", "ROC AUC", "AdaBoost", "Brier score")]
    ['a tree', 'recall', 'ROC AUC', 'AdaBoost', 'Brier score']
    """
    ordinary = re.match(r"A |[A-Z][a-z]+\b", text) and not text.startswith(PROPER_NAMES)
    return text[0].lower() + text[1:] if ordinary else text


def shorten(text: str, most: int) -> str:
    """Return text on one line, with its middle cut if it is longer than `most`.

    >>> shorten("abcdefghij", 7)
    'abc…hij'
    """
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most // 2]}…{line[-((most - 1) // 2) :]}"


def slug(text: str) -> str:
    """Return a stable name for files and labels, distinct for distinct texts.

    >>> slug("roc_auc"), slug("My data 50%")  # doctest: +ELLIPSIS
    ('roc_auc', 'my-data-50-...')
    """
    plain = re.sub(r"[^a-z0-9_]+", "-", text.lower())[:40].strip("-")
    return plain if plain == text else f"{plain}-{digest(text)[:6]}".lstrip("-")


def caption_and_note(block: Table | Figure) -> tuple[str, str]:
    """Return the first line of a caption, and its other lines followed by the block's note."""
    caption, _, rest = block.caption.partition("\n")
    return caption, f"{rest} {block.note}".strip()
