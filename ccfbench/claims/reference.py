"""What our own honest runs score on a data set. `reports/regenerate.py` writes the file."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

FILE = Path(__file__).with_name("reference.csv")


class Range(NamedTuple):
    """One score over `methods`: of their means over folds, and the best on any single fold."""

    methods: int
    lowest: float
    median: float
    highest: float
    best_fold: float


@cache
def reference_ranges(dataset: str) -> dict[str, Range]:
    """Return a data set's range of each score; nothing if we have no run on all of its rows."""
    with FILE.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["dataset"] == dataset]
    return {
        row["score"]: Range(int(row["methods"]), *(float(row[f]) for f in Range._fields[1:]))
        for row in rows
    }
