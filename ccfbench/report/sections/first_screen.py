"""A report's first screen: the answer in plain words, above one chart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.values import Metric, Ranking, Standing
from ccfbench.report.document import Block, Bullets, Details, Figure, Only, Paragraph, Section
from ccfbench.report.figures import standing
from ccfbench.report.figures.standing import Point
from ccfbench.report.formats import count, exact, shorten
from ccfbench.report.sections.answer import Answer
from ccfbench.report.sections.comparison import MOST_PANELS
from ccfbench.report.tables.rankings import direction
from ccfbench.report.view import View

MOST_ROWS = 10
MARKS = "Filled: the best, or as good. Hollow: too close to call. Cross: worse."


@dataclass(frozen=True)
class Opening:
    """What a report says first, on the page and in the terminal.

    Attributes
    ----------
    alarm
        What changes the meaning of all else, if anything does.
    answer
        It stands above the chart.
    findings, caveats
        What else was found, and what limits the results. They come below the chart.
    """

    answer: Answer
    findings: Sequence[str]
    caveats: Sequence[str]
    alarm: str = ""

    def lines(self) -> list[str]:
        """Return all that is said, most important first."""
        answer = " ".join([self.answer.headline, *self.answer.sentences])
        return [line for line in (self.alarm, answer, *self.findings, *self.caveats) if line]


def _rows(view: View, ranking: Ranking, recommended: str | None) -> list[str]:
    """Return the leading methods, with the control and the recommended one."""
    order = list(ranking.means)
    first = sorted(order, key=lambda method: method != recommended)
    return sorted(view.leading(first, MOST_ROWS), key=order.index)


def _point(row: int, found: Standing, metric: Metric) -> Point:
    mean = found.mean or 0.0
    margin = (found.margin or 0.0) if found.gap else 0.0
    least, most = metric.bounds or (-math.inf, math.inf)
    low, high = max(mean - margin, least), min(mean + margin, most)
    filled = not found.gap or found.verdict == "equivalent"
    return Point(row, mean, low, high, filled, found.verdict == "worse")


def _scores_chart(
    view: View, analysis: Analysis, ranking: Ranking, rows: list[str], chosen: int | None
) -> Figure:
    metric = analysis.pairs.metric
    withins = {name: ranking.within[name] for name in ranking.datasets}
    panels = []
    for name, within in withins.items():
        points = [
            _point(rows.index(s.method), s, metric) for s in within.ranked if s.method in rows
        ]
        panels.append((view.label(name), points))
    bests = [within.ranked[0].mean or 0.0 for within in withins.values()]
    tested = any(within.test for within in withins.values())
    bands = [best - metric.sign * analysis.rope if tested else best for best in bests]
    note = "The line is the best score. The differences are untested."
    if tested:
        note = (
            f"The line is the best score, and the shading reaches {exact(analysis.rope)} behind "
            f"it. A bar is the margin of error against the best. {MARKS}"
        )
    where = f" on {view.listing(withins)}" if len(withins) == 1 else ""
    caption = f"{view.title(metric)} of {_some(rows, ranking)}{where} ({direction(metric)})."
    names, axis = [view.label(method) for method in rows], _axis(view, view.title(metric))
    draw = partial(standing.draw, names, panels, axis, bests, bands, chosen)
    return Figure("answer", caption, draw, note=note)


def _ranks_chart(
    view: View, analysis: Analysis, ranking: Ranking, rows: list[str], chosen: int | None
) -> Figure:
    ranks: dict[str, list[float]] = {method: [] for method in rows}
    for dataset in ranking.datasets:
        ranked = [s for s in ranking.within[dataset].ranked if s.method in ranking.means]
        # Among the methods that every data set has, as mean ranks are.
        places = pd.Series({s.method: s.rank for s in ranked}).rank()
        for method in rows:
            ranks[method].append(places[method])
    said = analysis.recommendation
    equals, worse = ([said.leader, *said.equivalent], said.worse) if said else ([], [])
    points = []
    for row, method in enumerate(rows):
        low, high = np.percentile(ranks[method], [25, 75])
        mean = ranking.mean_ranks[method]
        points.append(Point(row, mean, low, high, method in equals, method in worse))
    best = min(ranking.mean_ranks.values())
    note = "A bar covers the middle half of a method's ranks. "
    note += MARKS if said and said.basis else "The order is untested."
    caption = (
        f"Mean rank in {view.noun(analysis.pairs.metric)} of {_some(rows, ranking)}, over "
        f"{count(len(ranking.datasets), 'data set')} (1 is best)."
    )
    names, axis = [view.label(method) for method in rows], _axis(view, "Mean rank")
    draw = partial(standing.draw, names, [("", points)], axis, [best], [best], chosen)
    return Figure("answer", caption, draw, note=note)


def _axis(view: View, title: str) -> str:
    """Return an axis's title, which admits a leak even once the chart is saved alone."""
    title = shorten(title, 40)
    return title if view.protocol == HONEST else f"{title} ({view.protocol})"


def _some(rows: Sequence[str], ranking: Ranking) -> str:
    if len(rows) == len(ranking.means):
        return "each method"
    return f"{len(rows)} of the {len(ranking.means):,} methods"


def _chart(view: View, analysis: Analysis, recommended: str | None) -> list[Block]:
    """Return the scores on each data set if there are few, and else the mean ranks."""
    ranking = analysis.rankings.get(view.protocol)
    if ranking is None or len(ranking.means) < 2:
        return []
    rows = _rows(view, ranking, recommended)
    chosen = rows.index(recommended) if recommended in rows else None
    chart = _scores_chart if len(ranking.datasets) <= MOST_PANELS else _ranks_chart
    return [chart(view, analysis, ranking, rows, chosen)]


def section(view: View, analysis: Analysis, opening: Opening) -> Section:
    """Return the first screen of an analysis."""
    blocks: list[Block] = []
    if opening.alarm:
        blocks.append(Paragraph(opening.alarm, tone="warning"))
    blocks += [
        Paragraph(opening.answer.headline, tone="headline"),
        Paragraph(*opening.answer.sentences[:1]),
        Bullets(opening.answer.sentences[1:]),
        Only("html", _chart(view, analysis, opening.answer.method)),
        Bullets(opening.caveats, tone="warning"),
    ]
    if opening.findings:
        title = count(len(opening.findings), "more finding")
        blocks.append(Details(title, [Bullets(opening.findings)]))
    return Section("Findings", blocks)
