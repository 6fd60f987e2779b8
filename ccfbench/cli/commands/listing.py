"""``ccfbench list``: what the registry holds."""

import json
from typing import Annotated

import typer

from ccfbench.base.errors import UserError, suggest
from ccfbench.cli.text import print_table, say


def _text(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value)


def listing(
    kind: Annotated[
        str | None,
        typer.Argument(
            help="datasets, features, samplers, selectors, transformers, classifiers, tuners, "
            "pipelines, metrics, grids or studies; by default all."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print an array of objects.")] = False,
) -> None:
    """List data sets, methods, metrics, grids and studies."""
    from ccfbench.api.inventory import INVENTORY

    if kind is not None and kind not in INVENTORY:
        raise UserError(f"There is no list of {kind!r}. {suggest(kind, INVENTORY)}")
    lists = {name: INVENTORY[name]() for name in ([kind] if kind else INVENTORY)}
    if as_json:
        typer.echo(json.dumps([item for items in lists.values() for item in items], indent=1))
        return
    for position, items in enumerate(filter(None, lists.values())):
        if position:
            say()
        rows = [[_text(value) for value in item.values()] for item in items]
        print_table(list(items[0]), rows)
