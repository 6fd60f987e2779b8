"""Equal axes in rows, laid out in inches."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ccfbench.report.figures.drawing import PAGE_INCHES, Drawing, axes_at, canvas, text_inches
from ccfbench.report.formats import shorten

TITLE_INCHES = 0.24
LEGEND_LINE_INCHES = 0.17
SLANT: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}


class Shape(NamedTuple):
    """Panels in a row, their largest size, and the room for labels to the left and below."""

    across: int
    width: float
    height: float
    left: float = 0.5
    below: float = 0.36


def panels(
    titles: Sequence[str], shape: Shape, legend: Sequence[tuple[Artist, str]] = ()
) -> tuple[Drawing, list[Axes]]:
    """Return a figure with titled, empty panels, and a legend under them."""
    down = math.ceil(len(titles) / shape.across)
    across = math.ceil(len(titles) / down)
    width = min(shape.width, (PAGE_INCHES - 0.1) / across - shape.left)
    height = shape.height * (width / shape.width if shape.height == shape.width else 1)
    top = TITLE_INCHES if any(titles) else 0.08
    whole, row_height = across * (shape.left + width) + 0.1, top + height + shape.below
    names = [shorten(name, 40) for _, name in legend]
    per_line = max(1, int(whole / (text_inches(names, 8) + 0.4)))
    lines = math.ceil(len(names) / per_line)
    drawing = canvas(whole, down * row_height + lines * LEGEND_LINE_INCHES + (0.08 if lines else 0))
    every = []
    for index, title in enumerate(titles):
        row, column = divmod(index, across)
        left = shape.left + column * (shape.left + width)
        every.append(axes_at(drawing, left, top + row * row_height, width, height))
        every[-1].set_title(shorten(title, int((width + shape.left) * 16)))
    if legend:
        handles, columns = [handle for handle, _ in legend], math.ceil(len(names) / lines)
        drawing.legend(
            handles, names, loc="lower center", ncols=columns, columnspacing=1, handlelength=2
        )
    return drawing, every
