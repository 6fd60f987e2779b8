"""``ccfbench compare``: test and report anyone's table of scores."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ccfbench.base.errors import UserError
from ccfbench.cli.option_tables import OptionTable, given, with_options
from ccfbench.cli.report_options import REPORT, report_keywords

SHOWN = 20

# The fields of ScoreOptions, but for the direction.
READING: OptionTable = {
    "metric": (str, "NAME", "The metric to compare, if there are several; else the scores' name."),
    "folds": (int, "N", "The rows are N-fold cross-validation."),
    "dataset_column": (str, "A,B", "The column that names the data sets; several are joined."),
    "method_column": (str, "A,B", "The column that names the methods; several are joined."),
    "metric_column": (str, "A,B", "The column that names each row's metric."),
    "fold_column": (str, "A,B", "The column that numbers the folds."),
    "repeat_column": (str, "A,B", "The column that numbers the repeats or seeds."),
    "score_columns": (str, "A,B", "The columns that hold scores."),
    "headings": (str, "KIND", "What those columns are: methods, datasets, metrics or folds."),
    "ignore": (str, "A,B", "Columns to leave out."),
    "where": (list[str], "COLUMN=VALUE", "Use only the rows that have this value; repeatable."),
    "decimal": (str, "MARK", "The decimal mark, if it is ambiguous."),
    "sheet": (str, "NAME", "The sheet of a workbook."),
    "encoding": (str, "NAME", "The encoding of a text file."),
}


@with_options(READING | REPORT)
def compare(
    scores: Annotated[
        Path,
        typer.Argument(
            metavar="SCORES",
            help="A CSV file or workbook: a row per data set and a column per method, or the "
            "columns dataset, method and score. Columns fold and repeat are optional.",
        ),
    ],
    lower_is_better: Annotated[
        bool | None,
        typer.Option(
            "--lower-is-better/--higher-is-better",
            help="By default lower for a metric that is named like an error, a loss or a cost.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default runs/compare-NAME.")
    ] = None,
    **options: Any,
) -> None:
    """Rank, test and report a table of scores from anywhere."""
    from ccfbench import api
    from ccfbench.cli.progress import working
    from ccfbench.cli.text import print_table, say
    from ccfbench.report.formats import number

    reading = given(READING, options)
    reading["where"] = dict(map(_condition, reading.get("where", [])))
    with working(f"Comparing {scores.name}"):
        written = api.compare(
            scores,
            lower_is_better=lower_is_better,
            out=out or Path("runs", f"compare-{scores.stem}"),
            **reading,
            **report_keywords(options),
        )
    say("\n".join(written.reading) + "\n")
    best = written.analysis.leaderboard.head(SHOWN)[["method", "mean", "mean_rank"]].to_numpy()
    digits = options["digits"] or 3
    rows = [[name, number(mean, digits), number(rank, 2)] for name, mean, rank in best]
    print_table(["method", "mean", "mean rank"], rows, "<>>")
    say()
    for finding in written.findings:
        say(finding)
    typer.echo(f"\nReport: {written.path}")


def _condition(item: str) -> tuple[str, str]:
    column, equals, value = item.partition("=")
    if not equals:
        raise UserError(f"--where {item!r} needs a column and a value: --where Classifier=rf.")
    return column.strip(), value.strip()
