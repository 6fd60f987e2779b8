"""The chart of docs/findings.md."""

from pathlib import Path

import matplotlib as mpl
import pandas as pd
from compare_declared import ROPE
from matplotlib.figure import Figure
from write_figures import declared, interval

FILE = Path(__file__).parents[1] / "docs" / "findings.svg"
PANELS = {"matters": "Gain in average precision", "resampling": "Gain in F1, thresholds tuned"}
COLOURS = {"better": "#0072b2", "worse": "#d55e00", "equivalent": "#007a59", "inconclusive": "#666"}


def draw_panel(axes, rows: pd.DataFrame, title):
    axes.axvspan(-ROPE, ROPE, color="#e6e6e6")
    axes.axvline(0, color="#999", linewidth=0.6)
    for y, row in enumerate(rows.itertuples()):
        colour = COLOURS[row.verdict]
        axes.plot([row.low, row.high], [y, y], color=colour)
        axes.plot(row.difference, y, "o", color=colour, markersize=4)
        text = f"{interval(row)}  {row.verdict}"
        axes.text(1.02, y, text, color=colour, va="center", transform=axes.get_yaxis_transform())
    joint = " against " if rows.question.iloc[0] == "matters" else ", "
    axes.set_yticks(range(len(rows)), rows.subject + joint + rows.against + ": " + rows.data)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_title(title, loc="left", fontweight="bold", fontsize=9)
    axes.tick_params(left=False)
    axes.locator_params(axis="x", nbins=5)
    axes.spines[["left", "top", "right"]].set_visible(False)


def main():
    panels = {title: declared(question) for question, title in PANELS.items()}
    with mpl.rc_context({"font.size": 8.5, "svg.hashsalt": "findings"}):
        figure = Figure(figsize=(9, 4.4), layout="constrained")
        heights = [len(rows) for rows in panels.values()]
        for axes, title in zip(figure.subplots(2, height_ratios=heights), panels, strict=True):
            draw_panel(axes, panels[title], title)
        figure.savefig(FILE, metadata={"Date": None})
