"""Confusion matrices, and pictures of data that show densities and never a row."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from ccfbench.report.figures.drawing import (
    COLOURS,
    INK,
    PAGE_INCHES,
    Drawing,
    axes_at,
    canvas,
    fitted,
    text_inches,
)
from ccfbench.report.formats import shorten
from ccfbench.report.study.panels import SLANT, Shape, panels
from ccfbench.studies.balance import class_densities, limits_of

CLASSES = ("Genuine", "Fraud")
HISTOGRAM_BINS = 40
COLOUR_BAR_INCHES = 0.75
NAME_LINE_INCHES = 0.11


def _class_legend() -> list[tuple[Artist, str]]:
    return [(Patch(color=colour), name) for colour, name in zip(COLOURS, CLASSES, strict=False)]


def matrices(titled: Sequence[tuple[str, np.ndarray]]) -> Drawing:
    """Draw confusion matrices, each count shaded by its share of the actual class."""
    drawing, every = panels([title for title, _ in titled], Shape(3, 1.3, 1.3, 0.55, 0.45))
    for axes, (_, counts) in zip(every, titled, strict=True):
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.pcolormesh(shares, cmap="Blues", vmin=-0.05, vmax=1.2, edgecolors="white")
        for (y, x), count in np.ndenumerate(counts):
            colour = "white" if shares[y, x] > 0.7 else INK
            axes.text(x + 0.5, y + 0.5, f"{count:,.0f}", ha="center", va="center", color=colour)
        axes.set_xticks([0.5, 1.5], CLASSES)
        axes.set_yticks([0.5, 1.5], CLASSES, rotation=90, va="center")
        axes.set(xlabel="Predicted", ylabel="Actual", ylim=(2, 0), frame_on=False)
        axes.tick_params(length=0)
    return drawing


def _paint(axes: Axes, densities: np.ndarray, limits: np.ndarray) -> None:
    """Print the two classes over each other like inks, deeper with the log of their density."""
    depths = (
        np.log1p(densities) / np.maximum(np.log1p(densities.max(axis=(1, 2))), 1)[:, None, None]
    )
    image = np.ones((*densities.shape[1:], 3))
    for depth, colour in zip(depths, COLOURS, strict=False):
        # Few shades keep the image small.
        image *= 1 - np.ceil(depth.T * 12)[..., None] / 13 * (1 - np.array(to_rgb(colour)))
    left, right, bottom, top = limits.ravel()
    extent = (left, right, bottom, top)
    axes.imshow(image, origin="lower", extent=extent, aspect="auto", interpolation="none")


def balance(titled: Sequence[tuple[str, dict[str, np.ndarray]]]) -> Drawing:
    """Draw the training rows of some methods, with their class sizes."""
    shape = Shape(4, 1.45, 1.45, 0.1, 0.24)
    drawing, every = panels([title for title, _ in titled], shape, _class_legend())
    for axes, (_, picture) in zip(every, titled, strict=True):
        _paint(axes, picture["densities"], np.array([[0, 1], [0, 1]]))
        axes.set(xticks=[], yticks=[])
        axes.set_xlabel("{:,} to {:,}".format(*picture["counts"]))
        axes.spines[:].set_visible(True)
    return drawing


def pairs(features: pd.DataFrame, y: np.ndarray, log: bool) -> Drawing:
    """Draw both classes for each pair of features. `log` shows log10(1 + value)."""
    values = np.log10(1 + features.clip(lower=0)) if log else features
    names = list(itertools.combinations(features.columns, 2))
    drawing, every = panels([""] * len(names), Shape(3, 1.6, 1.6, 0.5, 0.42), _class_legend())
    for axes, pair in zip(every, names, strict=True):
        points = np.asarray(pd.DataFrame(values)[list(pair)])
        known = np.isfinite(points).all(axis=1)
        if len(set(y[known])) == len(CLASSES):
            limits = limits_of(points[known], y[known])
            _paint(axes, class_densities(points[known], y[known], limits), limits)
        for axis, name in zip((axes.xaxis, axes.yaxis), pair, strict=True):
            axis.set_label_text(shorten(name, 32))
            axis.set_major_locator(MaxNLocator(4))
    return drawing


def histograms(features: pd.DataFrame, y: np.ndarray) -> Drawing:
    """Draw the rows of each class over a feature's whole range, on a log scale."""
    shape = Shape(2, 4.2 if features.shape[1] == 1 else 2.5, 1.4, 0.7, 0.42)
    drawing, every = panels([""] * features.shape[1], shape, _class_legend())
    for axes, (name, column) in zip(every, features.items(), strict=True):
        edges = np.histogram_bin_edges(column.dropna(), HISTOGRAM_BINS)
        for label in range(len(CLASSES)):
            heights = np.histogram(column[y == label].dropna(), edges)[0]
            axes.stairs(heights, edges, color=COLOURS[label], fill=True, alpha=0.85)
        axes.set(xlabel=shorten(str(name), 40), ylabel="Rows", yscale="log", ylim=(0.5, len(y)))
        axes.yaxis.set_minor_locator(NullLocator())
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(StrMethodFormatter("{x:,.7g}"))
    return drawing


def correlations(features: pd.DataFrame) -> Drawing:
    """Draw Pearson's correlations, with their values where there is room."""
    matrix, room = features.corr().to_numpy(), PAGE_INCHES - COLOUR_BAR_INCHES
    # A figure wider than the page would be scaled down, and its type with it.
    longest_name = room - NAME_LINE_INCHES * len(matrix) - 0.1
    names = [fitted(shorten(name, 32), longest_name) for name in features.columns]
    margin = text_inches(names) + 0.1
    side = min(0.5 * len(names), 3.9, room - margin)
    drawing = canvas(margin + side + COLOUR_BAR_INCHES, side + margin + 0.1)
    axes = axes_at(drawing, margin, 0.1, side, side)
    image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="none")
    roomy = side / len(names) > 0.3
    upright = SLANT | {"rotation": 90, "va": "center"}
    axes.set_xticks(range(len(names)), names, **(SLANT if roomy else upright))
    axes.set_yticks(range(len(names)), names)
    axes.set_frame_on(False)
    for (y, x), value in np.ndenumerate(matrix) if roomy else ():
        text, colour = f"{value:z.2f}".replace("-", "−"), "white" if abs(value) > 0.6 else INK
        axes.text(x, y, text if np.isfinite(value) else "", ha="center", va="center", c=colour)
    bar = axes_at(drawing, margin + side + 0.15, 0.1, 0.1, side)
    drawing.colorbar(image, bar, ticks=[-1, -0.5, 0, 0.5, 1])
    return drawing
