"""``ccfbench compare``: test and report anyone's table of scores."""

from pathlib import Path
from typing import Annotated

import typer

from ccfbench.cli.options import names
from ccfbench.cli.report import Digits, Labels, Methods, Rope, Templates, labels_from

SHOWN = 20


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
        bool, typer.Option("--lower-is-better", help="The scores are errors, costs or ranks.")
    ] = False,
    control: Annotated[
        str | None, typer.Option(metavar="NAME", help="Test against this method, not all pairs.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default runs/compare-NAME.")
    ] = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of scores, or their name.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="N", help="The rows are N-fold cross-validation.")
    ] = None,
    alpha: Annotated[float, typer.Option(metavar="LEVEL", help="The significance level.")] = 0.05,
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="The decimal mark, if it is ambiguous.")
    ] = None,
    methods: Methods = None,
    label: Labels = None,
    digits: Digits = None,
    rope: Rope = None,
    templates: Templates = None,
) -> None:
    """Rank, test and report a table of scores from anywhere."""
    from ccfbench import api
    from ccfbench.cli.progress import working
    from ccfbench.cli.text import print_table, say
    from ccfbench.report.formats import number

    out = out or Path("runs", f"compare-{scores.stem}")
    with working(f"Comparing {scores.name}"):
        written = api.compare(
            scores,
            lower_is_better=lower_is_better,
            control=control,
            out=out,
            metric=metric,
            folds=folds,
            alpha=alpha,
            decimal=decimal,
            methods=names(methods or ""),
            labels=labels_from(label),
            digits=digits,
            rope=rope,
            templates=templates,
        )
    best = written.analysis.leaderboard.head(SHOWN)[["method", "mean", "mean_rank"]].to_numpy()
    rows = [[name, number(mean, digits or 3), number(rank, 2)] for name, mean, rank in best]
    print_table(["method", "mean", "mean rank"], rows, "<>>")
    say()
    for finding in written.findings:
        say(finding)
    typer.echo(f"\nReport: {written.path}")
