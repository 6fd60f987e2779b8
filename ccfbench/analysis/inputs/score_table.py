"""Anyone's table of scores, wide or long, as cells that can be analysed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ccfbench.analysis.inputs.score_reading import rows
from ccfbench.analysis.inputs.score_reading.melting import Melted, melt
from ccfbench.analysis.inputs.score_reading.options import ScoreOptions
from ccfbench.analysis.inputs.score_reading.pairing import ONLY_DATASET, with_splits
from ccfbench.analysis.inputs.score_reading.roles import Roles, find_roles
from ccfbench.analysis.inputs.score_reading.sheet import open_sheet
from ccfbench.analysis.inputs.score_reading.words import is_unnamed
from ccfbench.data.names import listed


@dataclass(frozen=True)
class ScoreTable:
    """Scores as `splits.gather` takes them.

    Attributes
    ----------
    label, lower_is_better
        What the scores measure, and which way they point.
    notes
        What was left out or assumed.
    reading
        Sentences that say where the methods, data sets, splits and scores were found.
    """

    cells: pd.DataFrame
    label: str
    notes: list[str]
    lower_is_better: bool
    reading: list[str]


def read_scores(source: pd.DataFrame | str | Path, **options: Any) -> ScoreTable:
    """Read a table of scores in any shape. The options are the fields of `ScoreOptions`.

    >>> table = pd.DataFrame({"Model": ["a", "b"], "AUC": ["0.9 ± 0.1", "0.8"], "Time": [3, 4]})
    >>> print(*read_scores(table).reading, sep="\\n")
    Methods (2), from the column 'Model': 'a', 'b'.
    One data set.
    Scores: from the column 'AUC'. Higher is better.
    """
    chosen = ScoreOptions(**options)
    sheet = open_sheet(source, chosen)
    rows.choose(sheet, chosen.where)
    roles = find_roles(sheet, chosen)
    melted = melt(sheet, roles, chosen)
    cells = with_splits(melted.cells, chosen.folds, sheet.notes)
    notes = [*sheet.notes, *_left_out(roles)]
    reading = _reading(roles, melted, cells)
    return ScoreTable(cells, melted.metric or "Score", notes, melted.lower_is_better, reading)


def _left_out(roles: Roles) -> list[str]:
    if roles.across == "metric":
        return []
    by_reason: dict[str, list[str]] = {}
    for column, reason in roles.left_out.items():
        by_reason.setdefault(reason, []).append(column)
    return [f"Left out as {why}: {listed(names, 12)}." for why, names in by_reason.items()]


def _reading(roles: Roles, melted: Melted, cells: pd.DataFrame) -> list[str]:
    def found(role: str, title: str) -> str:
        places = ["the headings"] if roles.across == role else []
        if role in roles.keys:
            places.append(_columns(roles.keys[role]))
        names = list(cells[role].unique())
        place = " and ".join(places) or "the rows"
        return f"{title} ({len(names):,}), from {place}: {listed(names, 8)}."

    lines = [found("method", "Methods")]
    one = (cells["dataset"] == ONLY_DATASET).all()
    lines.append("One data set." if one else found("dataset", "Data sets"))
    splits = cells.groupby(["dataset", "method"]).size()
    if splits.max() > 1:
        columns = [name for role in ("repeat", "fold") for name in roles.keys.get(role, [])]
        place = f", from {_columns(columns)}" if columns else ""
        most = "up to " if splits.min() < splits.max() else ""
        lines.append(f"Splits: {most}{splits.max():,} per data set{place}.")
    if roles.averaged:
        lines.append(f"Each score is the mean over the values of {_columns(roles.averaged)}.")
    sources = [melted.metric] if melted.metric and [melted.metric] != melted.columns else []
    if "metric" in roles.keys:
        sources.append(f"chosen by {_columns(roles.keys['metric'])}")
    if roles.across == "metric":
        sources.append(f"from {_columns(melted.columns)}")
    direction = "Lower is better." if melted.lower_is_better else "Higher is better."
    lines.append(f"Scores: {', '.join(sources)}. {direction}" if sources else direction)
    return lines


def _columns(names: list[str]) -> str:
    if len(names) == 1 and is_unnamed(names[0]):
        return "a column without a heading"
    return f"the column{'s' if len(names) > 1 else ''} {listed(names)}"
