"""``ccfbench report``: write a run's report again, with other choices."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ccfbench.cli.option_tables import OptionTable, with_options
from ccfbench.cli.report_options import REPORT, report_keywords
from ccfbench.cli.summary import print_leaderboard
from ccfbench.cli.text import say

OPTIONS: OptionTable = {
    "metric": (str, "NAME", "Rank and test by this metric."),
    "metrics": (str, "A,B", "The metrics to show beside that one."),
    "test": (str, "NAME", "Within a data set: jackknife (the default) or corrected-t."),
    **REPORT,
}


@with_options(OPTIONS)
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder, finished or not.")],
    **options: Any,
) -> None:
    """Write a run's report again. Fits nothing."""
    from ccfbench import api
    from ccfbench.cli.progress import working

    with working("Writing the report"):
        results = api.load(folder)
        written = results.report(**report_keywords(options, OPTIONS))
    print_leaderboard(results, written)
    say()
    for finding in written.findings:
        say(finding)
    typer.echo(f"\nReport: {written.path}")
