"""Plain text for a terminal of any width, or a file."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

import typer


def printable(text: str) -> str:
    """Replace the control characters that a name could hold and a terminal would act on."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def say(text: str = "", indent: str = "") -> None:
    """Print a paragraph, wrapped between words."""
    width = min(shutil.get_terminal_size((100, 24)).columns, 100)
    for line in printable(text).split("\n"):
        wrapped = textwrap.fill(
            line,
            width,
            initial_indent=indent,
            subsequent_indent=indent + "  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        typer.echo(wrapped)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str = "") -> None:
    """Print aligned columns. `align` has < or > for each; the default is <.

    If a terminal is too narrow, a last column of text goes under its row. In a file it never does.
    """
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = align.ljust(len(widths), "<")
    room = shutil.get_terminal_size((sys.maxsize, 24)).columns
    too_wide = sum(widths) + 2 * (len(widths) - 1) > room
    kept = len(widths) - 1 if too_wide and sides[-1] == "<" else len(widths)
    for line in lines:
        cells = zip(line[:kept], sides, widths, strict=False)
        typer.echo("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())
        if line is not lines[0] and any(line[kept:]):
            say(line[-1], indent="    ")


def duration(seconds: float) -> str:
    """Return a rounded length of time.

    >>> duration(42), duration(600), duration(30_000)
    ('42 s', '10 min', '8.3 h')
    """
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 1):.0f} MB"
