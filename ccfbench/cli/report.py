"""``ccfbench report``: write a run's report again, with other choices."""

from pathlib import Path
from typing import Annotated

import typer

from ccfbench.base.errors import UserError
from ccfbench.cli.options import names

Control = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Test against this method, sampler or classifier."),
]
Methods = Annotated[
    str | None, typer.Option(metavar="A,B", help="Compare only these methods or factor levels.")
]
Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="NAME=TEXT", help="Show a name as this text; repeatable."),
]
Digits = Annotated[int | None, typer.Option(metavar="N", help="Decimal places; by default 3.")]
Rope = Annotated[
    float | None,
    typer.Option(metavar="GAP", help="Scores this close count as equivalent; by default 0.01."),
]
Templates = Annotated[
    str | None, typer.Option(metavar="DIR", help="Templates that replace the built-in ones.")
]


def labels_from(items: list[str] | None) -> dict[str, str]:
    """Read ``NAME=TEXT`` options; a name may itself hold an equals sign."""
    labels = {}
    for item in items or []:
        name, _, text = item.rpartition("=")
        if not name.strip() or not text.strip():
            raise UserError(
                f'--label {item!r} needs a name and a text: --label "rf=Random forest".'
            )
        labels[name.strip()] = text.strip()
    return labels


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder, finished or not.")],
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="Rank and test by this metric.")
    ] = None,
    control: Control = None,
    alpha: Annotated[
        float | None, typer.Option(metavar="LEVEL", help="The significance level.")
    ] = None,
    metrics: Annotated[
        str | None, typer.Option(metavar="A,B", help="The metrics to show beside that one.")
    ] = None,
    methods: Methods = None,
    label: Labels = None,
    digits: Digits = None,
    rope: Rope = None,
    templates: Templates = None,
) -> None:
    """Write a run's report again. Fits nothing."""
    from ccfbench import api
    from ccfbench.cli.progress import working
    from ccfbench.cli.summary import print_leaderboard
    from ccfbench.cli.text import say

    with working("Writing the report"):
        results = api.load(folder)
        written = results.report(
            metric,
            control,
            alpha=alpha,
            metrics=names(metrics or "") or None,
            methods=names(methods or "") or None,
            labels=labels_from(label),
            digits=digits,
            rope=rope,
            templates=templates,
        )
    print_leaderboard(results, written)
    say()
    for finding in written.findings:
        say(finding)
    typer.echo(f"\nReport: {written.path}")
