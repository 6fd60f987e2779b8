"""Grouped bars, dots and lines of our numbers, with the published ones marked on them."""

import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from ccfbench.report.figures.drawing import COLOURS, FAINT, INK, MARKERS, Drawing, text_inches
from ccfbench.report.formats import shorten
from ccfbench.report.study.panels import SLANT, Shape, panels

GROUP_WIDTH = 0.8
PUBLISHED: dict[str, Any] = {
    "marker": "_",
    "markersize": 7,
    "markeredgewidth": 1.3,
    "color": INK,
    "ls": "",
}


class Chart(NamedTuple):
    """One panel. Both arrays are groups by series, NaN where there is no number."""

    title: str
    ours: np.ndarray
    published: np.ndarray


def _plot(axes: Axes, chart: Chart, kind: str) -> None:
    groups, count = chart.ours.shape
    width = GROUP_WIDTH / count
    for series, colour, marker in zip(range(count), cycle(COLOURS), cycle(MARKERS)):
        ours, published = chart.ours[:, series], chart.published[:, series]
        style: dict[str, Any] = {"color": colour, "marker": marker, "ms": 3.5}
        if kind == "lines":
            axes.plot(range(groups), ours, ls="-", **style)
            axes.plot(range(groups), published, ls="--", mfc="white", **style)
            continue
        x = np.arange(groups) + width * (series - (count - 1) / 2)
        if kind == "bars":
            axes.bar(x, ours, width * 0.92, color=colour, alpha=0.8)
        else:
            axes.plot(x, ours, ls="", **style)
        axes.plot(x, published, **PUBLISHED)


def _legend(kind: str, series: Sequence[str], published: bool) -> list[tuple[Artist, str]]:
    names = [name or "Ours" for name in series] if published or len(series) > 1 else []
    legend: list[tuple[Artist, str]] = [
        (Patch(color=c, alpha=0.8) if kind == "bars" else Line2D([], [], c=c, marker=m, ms=3.5), n)
        for n, c, m in zip(names, cycle(COLOURS), cycle(MARKERS))
    ]
    dashed: dict[str, Any] = {"color": INK, "ls": "--", "marker": "o", "ms": 3.5, "mfc": "white"}
    style = dashed if kind == "lines" else PUBLISHED
    if published:
        legend.append((Line2D([], [], **style), "Published"))
    return legend


def draw(
    kind: str,
    charts: Sequence[Chart],
    groups: Sequence[str],
    series: Sequence[str],
    labels: tuple[str, str],
    log: bool,
) -> Drawing:
    """Draw `bars`, `dots` or `lines`. `labels` are those of the x and y axes."""
    words = [word for group in groups for word in group.split()]
    side_by_side = 1 if kind == "lines" else len(series)
    slot = max(text_inches(words, 7), 0.11 * side_by_side, 0.4) + 0.04
    width = min(max(slot * len(groups), 2.5), 5.7)
    letters = max(8, int(width / len(groups) * 17))
    ticks = [textwrap.fill(shorten(group, 40), letters, break_long_words=False) for group in groups]
    below = 0.2 + 0.11 * max(tick.count("\n") + 1 for tick in ticks)
    if labels[0]:
        below += 0.14
    slant = {}
    if text_inches("\n".join(ticks).split("\n"), 7) > 1.15 * width / len(groups):
        ticks = [shorten(group, 24) for group in groups]
        below, slant = 0.3 + 0.5 * text_inches(ticks, 7), SLANT
    published = any(np.isfinite(chart.published).any() for chart in charts)
    drawing, every = panels(
        [chart.title for chart in charts],
        Shape(2 if width < 2.9 else 1, width, 1.4, 0.62, below),
        _legend(kind, series, published),
    )
    for axes, chart in zip(every, charts, strict=True):
        _plot(axes, chart, kind)
        axes.set_xticks(range(len(groups)), ticks, **slant)
        axes.set(xlim=(-0.55, len(groups) - 0.45), xlabel=labels[0], ylabel=labels[1])
        if log and (np.array([chart.ours, chart.published]) > 0).any():
            axes.set_yscale("log", nonpositive="clip" if kind == "bars" else "mask")
            low, high = axes.get_ylim()
            # Whole powers of ten at both ends, so that some tick always has a label.
            low = 10 ** np.floor(np.log10(min(low, 1) if kind == "bars" else low))
            axes.set_ylim(low, 10 ** np.ceil(np.log10(high)))
            axes.yaxis.set_minor_formatter(NullFormatter())
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.7g}"))
        axes.grid(axis="y", color=FAINT, linewidth=0.5)
        axes.set_axisbelow(True)
    return drawing
