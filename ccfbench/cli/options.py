"""The grid options that `run` and `plan` share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ccfbench.base.errors import UserError
from ccfbench.cli.data_options import OWN
from ccfbench.cli.option_tables import OptionTable, given

if TYPE_CHECKING:
    from ccfbench.api.grids import ChosenGrid
    from ccfbench.plan.grid import Grid

AXES: OptionTable = {
    "datasets": (str, "A,B", "Data sets. On this and every axis, a leading + adds to the grid's."),
    "features": (str, "A,B", "Feature steps: none, history (the default by time) or handbook."),
    "samplers": (str, "A,B", "Samplers: names, module:Class or file.py:Class."),
    "selectors": (str, "A,B", "Feature selectors, or transformers such as pca."),
    "classifiers": (str, "A,B", "Classifiers."),
    "pipelines": (str, "A,B", "Named pipelines, run beside the factorial part."),
    "thresholds": (str, "A,B", "Any of default, f1, cost, expected-loss and alert-RATE."),
    "metrics": (str, "A,B", "Further metrics: module:function or file.py:function."),
}
TOP: OptionTable = {
    "tune": (int, "N", "Tune every classifier, with its sampler, in N trials inside each split."),
    "calibrate": (str, "NAME", "Calibrate scores on real validation rows: sigmoid or isotonic."),
    "metric": (str, "NAME", "The headline metric."),
    "control": (str, "NAME", "The method, sampler or classifier to test the rest against."),
    "importance": (str, "A,B", "Methods or classifiers whose columns' importance to measure."),
}
SPLIT: OptionTable = {
    "split": (str, "KIND", "stratified, random or time."),
    "folds": (int, "N", "Folds of cross-validation, or the number of time windows."),
    "holdout": (float, "FRACTION", "Test on this share of the rows, in place of folds."),
    "repeats": (int, "N", "Repeats of the split."),
    "seed": (int, "N", "The seed that all others derive from."),
    "max_rows": (int, "N", "Take a stratified sample of each data set."),
    "window": (str, "DURATION", "The length of a test window, such as 7d."),
    "delay": (str, "DURATION", "How long labels take to arrive."),
    "train": (str, "DURATION", "The length of a training period; by default all earlier rows."),
    "protocol": (str, "NAME", "honest, leaky (resample, then split) or both."),
}
SCORING: OptionTable = {
    "k": (int, "N", "Alerts for precision at k, and cards a day for card precision."),
    "fpr": (float, "RATE", "The false-positive rate at which recall is measured."),
    "alert_cost": (float, "AMOUNT", "What checking one alert costs."),
    "alerts_per_day": (int, "N", "How many alerts can be reviewed in a day. Adds net_savings."),
    "present_cutoff": (float, "SCORE", "Your present model (--scores) flags scores above this."),
}
OPTIONS = AXES | TOP | SPLIT | SCORING | OWN

GridName = Annotated[
    str,
    typer.Option(
        metavar="NAME|FILE|FOLDER",
        help="A built-in grid, a TOML file, or a run folder to run again.",
    ),
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The run folder; by default runs/GRID.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Worker processes; by default one a core.")
]
Stock = Annotated[
    bool, typer.Option("--stock", help="Run scikit-learn's and imbalanced-learn's own classes.")
]
Reuse = Annotated[
    list[Path] | None,
    typer.Option(metavar="DIR", help="Take valid results from this run folder too; repeatable."),
]


def refuse_extras(context: typer.Context) -> None:
    """Explain a word that belongs to no option."""
    if context.args:
        raise UserError(
            f"{context.args[0]!r} belongs to no option. Name a grid with --grid and a file with "
            "--data; write a list without spaces, as in lr,rf; put a path with spaces in quotes."
        )


def grid_from(source: str, options: dict[str, Any]) -> "Grid":
    """Return a grid with the options that were given laid over it."""
    from ccfbench.api.grids import ChosenGrid, stored_run
    from ccfbench.plan.datasets import table_name
    from ccfbench.plan.loading import overridden
    from ccfbench.plan.sweeps import as_table

    changes, split, own = (given(table, options) for table in (AXES | TOP, SPLIT, OWN))
    own = {name: value for name, value in own.items() if value != []}
    segments = own.pop("segments", None)
    # With a run folder, --data alone says where its table is.
    moved = own.pop("data") if own.keys() == {"data"} and stored_run(source) else None
    chosen = ChosenGrid.of(source, moved)
    base = chosen.grid
    for axis in AXES.keys() & changes.keys():
        adds = ["+"] if options[axis].lstrip().startswith("+") else []
        changes[axis] = adds + [
            _anchored(name.lstrip("+")) for name in changes[axis] if name != "+"
        ]
    if any(changes.get(axis, ["+"])[:1] != ["+"] for axis in ("samplers", "classifiers")):
        # The grid's extras belong to its own methods.
        changes = {"pipelines": [], "control": None} | changes
        if source in ("quick", "core"):
            changes = {"thresholds": ["default"]} | changes
    if options["alerts_per_day"] and not base.scoring.alerts_per_day and chosen.earlier:
        # A run folder's grid states its metric, even if that was only the default.
        changes.setdefault("metric", "net_savings")
    if "classifiers" in changes:
        changes["skip_missing_extras"] = False
    if own and "data" not in own:
        option = next(iter(own)).replace("_", "-")
        raise UserError(f"--{option} describes a file of your own. Name that with --data FILE.")
    if own:
        changes["datasets"] = [*changes.get("datasets", []), own]
        if source == "quick":
            changes |= {"name": table_name(own["data"]), "description": ""}
    if "split" in split:
        split["kind"] = split.pop("split")
    grid = overridden(base, changes | {"split": split, "scoring": given(SCORING, options)})
    if segments:
        datasets = [as_table(item) | {"segments": segments} for item in grid.datasets]
        grid = overridden(grid, {"datasets": datasets})
    return grid


def chosen_grid(source: str, options: dict[str, Any]) -> "ChosenGrid":
    """Return what `run` and `plan` work on: the grid with its options, and any earlier run."""
    from ccfbench.api.grids import ChosenGrid, stored_run

    return ChosenGrid(grid_from(source, options), stored_run(source))


def _anchored(name: str) -> str:
    """On the command line, a plug-in's path starts from the current folder, not the grid's."""
    return str(Path(name).expanduser().absolute()) if re.search(r"\.py:", name) else name
