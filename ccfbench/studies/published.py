"""published.csv: a paper's numbers, as printed."""

import csv
import math
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from ccfbench.base.errors import UserError, suggest
from ccfbench.studies.keys import FIELDS, Key, spelled

COLUMNS = (*FIELDS, "value", "printed")
REQUIRED = ("table", "metric", "value")


@dataclass(frozen=True)
class Printed:
    """A number and the way it is written. `scale` is 100 for a percentage."""

    text: str
    value: float
    scale: int

    @property
    def digits(self) -> int:
        return len(self.text.rstrip("% ").partition(".")[2])

    @property
    def last_digit(self) -> float:
        """What rounding or cutting off can hide. A whole number is taken as exact."""
        return 10.0**-self.digits / self.scale if self.digits or self.scale > 1 else 0.0

    @property
    def number(self) -> Decimal:
        """The number as written, with its trailing zeros."""
        return Decimal(_bare(self.text))

    def rewritten(self, text: str) -> "Printed":
        """Return another number that is written in the same unit."""
        return Printed(text, _number(text) / self.scale, self.scale)


@dataclass(frozen=True, eq=False)
class Number:
    """A published number, with any correction. One with a `source` is quoted from there."""

    key: Key
    printed: Printed
    corrected: Printed | None = None
    evidence: str = ""

    @property
    def target(self) -> Printed:
        return self.corrected or self.printed


def _bare(text: str) -> str:
    return text.replace(",", "").replace("−", "-").rstrip("% ")


def _number(text: str) -> float:
    value = float(_bare(text))
    if not math.isfinite(value):
        raise ValueError(f"{text!r} is not finite")
    return value


def _printed(value: str, text: str) -> Printed:
    number, written = _number(value), _number(text)
    for scale in (100,) if text.endswith("%") else (1, 100):
        if math.isclose(number * scale, written, rel_tol=1e-9):
            return Printed(text, number, scale)
    raise ValueError(f"`value` {value} is not `printed` {text}, with a percentage as a fraction")


def _read_rows(path: Path) -> list[dict[str, str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, restval="")
            rows, columns = list(reader), reader.fieldnames or []
    except (UnicodeDecodeError, csv.Error) as error:
        raise UserError(f"{path} is not CSV in UTF-8: {error}. Save it as such.") from error
    for column in columns:
        if column not in COLUMNS:
            raise UserError(f"{path} has an unknown column {column!r}. {suggest(column, COLUMNS)}")
    if lacking := [column for column in REQUIRED if column not in columns]:
        raise UserError(f"{path} lacks the columns {', '.join(lacking)}. Add them to its header.")
    return rows


def read_published(path: Path) -> list[Number]:
    """Return the numbers of a file in their order, refusing a repeated key."""
    numbers: dict[tuple[str, ...], Number] = {}
    for line, row in enumerate(_read_rows(path), start=2):
        key = {field: row.get(field, "").strip() for field in FIELDS}
        try:
            if None in row:
                raise ValueError("it has more cells than the header; quote any comma")
            if not (key["table"] and key["metric"]):
                raise ValueError("`table` or `metric` is empty")
            if tuple(key.values()) in numbers:
                raise ValueError(f"an earlier row also has {spelled(key)}")
            printed = _printed(row["value"], (row.get("printed") or row["value"]).strip())
        except ValueError as error:
            raise UserError(f"Mend row {line} of {path}: {error}.") from error
        numbers[tuple(key.values())] = Number(key, printed)
    return list(numbers.values())
