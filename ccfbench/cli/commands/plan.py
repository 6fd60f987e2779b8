"""``ccfbench plan``: what a grid would run, and what that would take."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import typer

from ccfbench.cli.briefing import print_cautions, print_estimate
from ccfbench.cli.option_tables import with_options
from ccfbench.cli.options import (
    OPTIONS,
    GridName,
    Jobs,
    Out,
    Reuse,
    Stock,
    chosen_grid,
    refuse_extras,
)
from ccfbench.cli.text import print_table, say

if TYPE_CHECKING:
    from ccfbench.plan.plan import Plan


def _print_data(planned: "Plan", absent: Collection[str]) -> None:
    rows = []
    for data in planned.data:
        info = data.info
        sizes = info.rows, info.frauds, len(info.features), len(data.splits)
        remarks = list(info.labels)
        if data.source.spec.use in absent:
            remarks.append("not stored")
        rows.append([info.name, *(f"{size:,}" for size in sizes), ", ".join(remarks)])
    print_table(["data set", "rows", "positives", "features", "splits", ""], rows, "<>>>>")


def _print_axes(planned: "Plan") -> None:
    factorial = [model for model in planned.models if not model.pipeline]
    steps = [model.labels["features"] for data in planned.data for model in data.models]
    axes = {
        "Features": steps if set(steps) != {"none"} else [],
        "Selectors": [model.selector for model in factorial if model.selector != "none"],
        "Samplers": [model.sampler for model in factorial],
        "Classifiers": [model.learner.name for model in factorial],
        "Pipelines": [model.name for model in planned.models if model.pipeline],
        "Thresholds": list(planned.scoring.thresholds),
    }
    for axis, values in axes.items():
        if values:
            say(f"{axis}: {', '.join(dict.fromkeys(values))}")


@with_options(OPTIONS)
def plan(
    context: typer.Context,
    grid: GridName = "quick",
    out: Out = None,
    jobs: Jobs = None,
    stock: Stock = False,
    reuse: Reuse = None,
    **options: Any,
) -> None:
    """Check a grid, say what is stale, and estimate time, memory and disk. Fits nothing."""
    from ccfbench.analysis.stats.power import no_rejection_possible
    from ccfbench.api.running import checked_plan, look_ahead
    from ccfbench.catalog import datasets
    from ccfbench.cli.progress import Display

    refuse_extras(context)
    with Display() as display:
        chosen = chosen_grid(grid, options)
        planned = checked_plan(chosen, stock)
        absent = datasets.missing(source.spec for source in planned.sources)
        out = chosen.folder(out)
        has_results = bool(reuse or (out / "cells").exists()) and not absent
        planned.survey(load=has_results, loading=display.loading)
        remaining = look_ahead(planned, out, reuse or ()) if has_results else (None, None)
    print_estimate(planned, jobs, *remaining)
    say()
    _print_data(planned, absent)
    say()
    _print_axes(planned)
    say()
    print_cautions(planned)
    models = len(planned.models)
    pairs = models - 1 if planned.grid.control else models * (models - 1) // 2
    blocks = len({data.source.source for data in planned.data})
    if pairs and (sentence := no_rejection_possible(blocks, pairs, planned.grid.alpha)):
        say(sentence)
    for name in absent:
        say(f"{name} is not stored; `run` will try to fetch it. {datasets.how_to_get(name)}")
