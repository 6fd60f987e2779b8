"""``ccfbench audit``: check an own table before comparing methods on it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ccfbench.cli.audit_text import print_audit
from ccfbench.cli.data_options import COLUMNS
from ccfbench.cli.option_tables import given, with_options


@with_options(COLUMNS)
def audit(
    files: Annotated[
        list[Path],
        typer.Argument(help="CSV, Parquet or Excel files, or a folder; they are one table."),
    ],
    folds: Annotated[
        int, typer.Option(min=2, metavar="N", help="The folds that frauds must fill.")
    ] = 5,
    **options: Any,
) -> None:
    """Check a table for imbalance, copies, ids and columns that give the label away."""
    from ccfbench.catalog import datasets
    from ccfbench.cli.progress import working
    from ccfbench.plan.datasets import expand_sources
    from ccfbench.plan.grid import Grid

    (source,) = expand_sources(Grid(datasets=[{"data": files, **given(COLUMNS, options)}]))
    with working(f"Reading {source.spec.name}"):
        info = datasets.load(source.spec).info
    print_audit(info, folds)
