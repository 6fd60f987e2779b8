"""Options as data, so that several commands can share them."""

import inspect
import re
from collections.abc import Callable
from inspect import Parameter
from typing import Annotated, Any

import typer

# Option -> type, placeholder, help. The placeholder A,B marks a list.
OptionTable = dict[str, tuple[Any, str, str]]


def names(listed: str) -> list[str]:
    """Split a list at its commas, but not at those inside brackets.

    >>> names("knn(k=3, p=1) + x, rf,")
    ['knn(k=3, p=1) + x', 'rf']
    """
    return [name for name in map(str.strip, re.split(r",(?![^(\[]*[)\]])", listed)) if name]


def given(table: OptionTable, options: dict[str, Any]) -> dict[str, Any]:
    """Return those of a table's options that were given, with lists split."""
    values = {name: options[name] for name in table if options[name] is not None}
    return {name: names(v) if table[name][1] == "A,B" else v for name, v in values.items()}


def with_options(table: OptionTable) -> Callable[[Callable[..., None]], Callable[..., None]]:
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
