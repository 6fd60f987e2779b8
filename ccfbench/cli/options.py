"""The grid options that `run`, `plan` and `audit` share."""

import inspect
import re
from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ccfbench.base.errors import UserError

if TYPE_CHECKING:
    from ccfbench.plan.grid import Grid

# For each part of a grid: option -> type, placeholder, help. The placeholder A,B marks a list.
Table = dict[str, tuple[type, str, str]]
AXES: Table = {
    "datasets": (str, "A,B", "Data sets. On this and every axis, a leading + adds to the grid's."),
    "samplers": (str, "A,B", "Samplers: names, module:Class or file.py:Class."),
    "selectors": (str, "A,B", "Feature selectors."),
    "classifiers": (str, "A,B", "Classifiers."),
    "pipelines": (str, "A,B", "Named pipelines, run beside the factorial part."),
    "thresholds": (str, "A,B", "Any of default, f1, cost and alert-RATE."),
    "metrics": (str, "A,B", "Further metrics: module:function or file.py:function."),
}
TOP: Table = {
    "metric": (str, "NAME", "The headline metric."),
    "control": (str, "NAME", "The method, sampler or classifier to test the rest against."),
}
SPLIT: Table = {
    "split": (str, "KIND", "stratified, random or time."),
    "folds": (int, "N", "Folds of cross-validation, or the number of time windows."),
    "holdout": (float, "FRACTION", "Test on this share of the rows, in place of folds."),
    "repeats": (int, "N", "Repeats of the split."),
    "seed": (int, "N", "The seed that all others derive from."),
    "max_rows": (int, "N", "Take a stratified sample of each data set."),
    "window": (str, "DURATION", "The length of a test window, such as 7d."),
    "delay": (str, "DURATION", "How long labels take to arrive."),
    "protocol": (str, "NAME", "honest, leaky (resample, then split) or both."),
}
SCORING: Table = {
    "k": (int, "N", "Alerts for precision at k, and cards a day for card precision."),
    "fpr": (float, "RATE", "The false-positive rate at which recall is measured."),
    "alert_cost": (float, "AMOUNT", "What checking one alert costs."),
}
COLUMNS: Table = {
    "target": (str, "COL", "Its column of labels."),
    "positive": (str, "VALUE", "The label that means fraud; by default the rarer."),
    "time": (str, "COL", "Its column of times. Splits then follow time."),
    "time_unit": (str, "UNIT", "What one step of a numeric time means: s, 1h, 1d."),
    "amount": (str, "COL", "Its column of amounts, for savings."),
    "entity": (str, "COL", "Its column of cards, for card precision and history."),
    "drop": (str, "A,B", "Columns to leave out."),
    "keep": (str, "A,B", "Columns to put back that the audit leaves out."),
    "categories": (str, "A,B", "Columns of numbers that are codes."),
    "scores": (str, "A,B", "Columns with your present model's scores, to compete as methods."),
    "history": (str, "A,B", "Trailing windows for per-card features, such as 1d,7d."),
    "date_format": (str, "FORMAT", "For ambiguous dates, such as %d/%m/%Y."),
    "decimal": (str, "MARK", 'The decimal mark: "." or ",".'),
}
OWN: Table = {
    "data": (str, "FILE", "Your own CSV, Parquet or Excel file; replaces the grid's data sets."),
    **COLUMNS,
}
OPTIONS = AXES | TOP | SPLIT | SCORING | OWN


def names(listed: str) -> list[str]:
    """Split a list at its commas, but not at those inside brackets.

    >>> names("knn(k=3, p=1) + x, rf,")
    ['knn(k=3, p=1) + x', 'rf']
    """
    return [name for name in map(str.strip, re.split(r",(?![^(\[]*[)\]])", listed)) if name]


def refuse_extras(context: typer.Context) -> None:
    """Explain a word that belongs to no option."""
    if context.args:
        raise UserError(
            f"{context.args[0]!r} belongs to no option. Name a grid with --grid and a file with "
            "--data; write a list without spaces, as in lr,rf; put a path with spaces in quotes."
        )


def given(table: Table, options: dict[str, Any]) -> dict[str, Any]:
    """Return those of a table's options that were given, with lists split."""
    values = {name: options[name] for name in table if options[name] is not None}
    return {name: names(v) if table[name][1] == "A,B" else v for name, v in values.items()}


def grid_from(source: str, options: dict[str, Any]) -> "Grid":
    """Return a grid with the options that were given laid over it."""
    from ccfbench.plan.loading import load_grid, overridden

    changes, split, own = (given(table, options) for table in (AXES | TOP, SPLIT, OWN))
    for axis in AXES.keys() & changes.keys():
        adds = ["+"] * options[axis].lstrip().startswith("+")
        changes[axis] = adds + [
            _anchored(name.lstrip("+")) for name in changes[axis] if name != "+"
        ]
    if any(changes.get(axis, ["+"])[:1] != ["+"] for axis in ("samplers", "classifiers")):
        # The grid's extras belong to its own methods.
        changes = {"pipelines": [], "control": None} | changes
        if source in ("quick", "core"):
            changes = {"thresholds": ["default"]} | changes
    if own and "data" not in own:
        option = next(iter(own)).replace("_", "-")
        raise UserError(f"--{option} describes a file of your own. Name that with --data FILE.")
    if own:
        changes["datasets"] = [*changes.get("datasets", []), own]
        if source == "quick":
            changes |= {"name": Path(own["data"]).name.partition(".")[0], "description": ""}
    if "split" in split:
        split["kind"] = split.pop("split")
    changes |= {"split": split, "scoring": given(SCORING, options)}
    return overridden(load_grid(source), changes)


def _anchored(name: str) -> str:
    """On the command line, a plug-in's path starts from the current folder, not the grid's."""
    return str(Path(name).expanduser().absolute()) if re.search(r"\.py:", name) else name


def with_options(table: Table) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command a table's options, which it receives as ``**options``."""

    def parameter(name: str, kind: type, metavar: str, text: str) -> Parameter:
        option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text)
        annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
        return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)

    def extend(command: Any) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        parameters = [*own, *(parameter(name, *described) for name, described in table.items())]
        command.__signature__ = inspect.Signature(parameters)
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return extend
