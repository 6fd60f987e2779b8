"""``ccfbench run``: compute a grid's cells and write its report."""

from typing import Annotated, Any

import typer

from ccfbench.cli.briefing import print_after_run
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
from ccfbench.cli.summary import finish, resumable


@with_options(OPTIONS)
def run(
    context: typer.Context,
    grid: GridName = "quick",
    out: Out = None,
    jobs: Jobs = None,
    stock: Stock = False,
    timeout: Annotated[
        str | None,
        typer.Option(metavar="SECONDS", help="Stop any one fit after this long, such as 90 or 5m."),
    ] = None,
    budget: Annotated[
        str | None,
        typer.Option(
            metavar="DURATION", help="Stop at the last whole split that fits, such as 8h."
        ),
    ] = None,
    skip_missing: Annotated[
        bool, typer.Option("--skip-missing", help="Leave out data sets that cannot be fetched.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    reuse: Reuse = None,
    **options: Any,
) -> None:
    """Run a grid and write its report. Run it again to resume."""
    from ccfbench import api
    from ccfbench.catalog.checks import NUMBER
    from ccfbench.cli.progress import Display

    refuse_extras(context)
    chosen = chosen_grid(grid, options)
    out = chosen.folder(out)
    with resumable(out), Display(jobs) as display:
        results = api.run(
            chosen,
            out,
            jobs=jobs,
            stock=stock,
            timeout=float(timeout) if timeout and NUMBER.fullmatch(timeout) else timeout,
            budget=budget,
            skip_missing=skip_missing,
            scheduler=scheduler,
            reuse=reuse or (),
            watcher=display,
        )
        print_after_run(results)
        display.show("Writing the report", 1)
        report = results.report()
    finish(results, report)
