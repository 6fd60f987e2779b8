"""The section on the factors: heat maps, and what features and resampling do."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from ccfbench.analysis.design import levels
from ccfbench.analysis.questions.factors import factorial_part
from ccfbench.analysis.result import Analysis
from ccfbench.analysis.values import Contrast, Contrasts, Metric, Ranking
from ccfbench.report.document import (
    Block,
    Cell,
    Column,
    Details,
    Figure,
    Paragraph,
    Row,
    Section,
    Switch,
    Table,
)
from ccfbench.report.figures import heat_map, intervals
from ccfbench.report.formats import count, number_cell, shorten, slug
from ccfbench.report.sections.comparison import (
    DATASET_SWITCH,
    MOST_PANELS,
    contrast_blocks,
    rank_diagram,
)
from ccfbench.report.sections.findings import level_noun, levels_view
from ccfbench.report.tables import pairs as pair_tables
from ccfbench.report.tables import rankings
from ccfbench.report.view import View

DECIDED = ("better", "worse")
MOST_EFFECTS = 40


def heat_table(
    view: View,
    name: str,
    metric: Metric,
    design: pd.DataFrame,
    means: Mapping[str, float | None],
    datasets: Sequence[str],
) -> list[Table]:
    """Return samplers by classifiers, if both vary. Other steps are named with the sampler."""
    crossed = factorial_part(design)
    scores = {}
    parts = crossed[["features", "selector", "sampler", "classifier"]]
    for method, *before, sampler, classifier in parts.itertuples():
        row = " + ".join([*(step for step in before if step != "none"), sampler])
        scores[row, classifier] = means.get(method)
    rows, columns = list(dict.fromkeys(row for row, _ in scores)), levels(crossed, "classifier")
    known = [score * metric.sign for score in scores.values() if score is not None]
    if len(rows) < 2 or len(columns) < 2 or not known:
        return []
    worst, best = min(known), max(known)

    def cell(score: float | None) -> Cell:
        if score is None:
            return view.cell(None)
        shade = (score * metric.sign - worst) / ((best - worst) or 1)
        return view.cell(score)._replace(shade=shade, bold=score * metric.sign == best)

    where = f"on {view.label(datasets[0])}"
    if len(datasets) > 1:
        where = f"averaged over {count(len(datasets), 'data set')}"
    if metric.uses_threshold:
        where += f", at the {crossed['threshold'].iloc[0]} threshold"
    caption = view.caption(
        f"{view.title(metric)} by sampler and classifier, {where} ({rankings.direction(metric)}).",
        "A dash stands for an unranked method." if len(known) < len(rows) * len(columns) else "",
        datasets=datasets,
    )
    return [
        Table(
            name,
            caption,
            [Column("Sampler", False), *(Column(view.label(column)) for column in columns)],
            [[view.label(row), *(cell(scores.get((row, c))) for c in columns)] for row in rows],
        )
    ]


def heat_figure(table: Table) -> list[Block]:
    """Return a heat table as figures for LaTeX, whose tables have no colour."""
    rows, columns = [row[0].text for row in table.rows], [c.title for c in table.columns[1:]]
    parts = heat_map.parts(rows, columns, [row[1:] for row in table.rows])
    figures: list[Block] = []
    for number, draw in enumerate(parts, start=1):
        name = "heat-map" if number == 1 else f"heat-map-{number}"
        note = "Darker is better."
        if len(parts) > 1:
            note += f" Part {number} of {len(parts)}, which share one scale."
        figures.append(Figure(name, table.caption, draw, print_only=True, note=note))
    return figures


def _effects_figure(
    view: View, name: str, found: Contrasts, ranking: Ranking, order: list[str]
) -> list[Block]:
    families: Mapping[str, Sequence[Contrast]] = found.within
    where = f"on {view.listing(families)}"
    if not 0 < len(families) <= MOST_PANELS:
        families = {"": found.across}
        where = f"as the mean over {count(ranking.blocks, 'data set')}"
    present = {pair.a for pairs in families.values() for pair in pairs}
    rows = {method: row for row, method in enumerate(m for m in order if m in present)}
    if not 0 < len(rows) <= MOST_EFFECTS:
        return []
    panels = [
        (
            view.label(dataset),
            [
                intervals.Estimate(rows[p.a], p.difference, p.low, p.high, p.verdict in DECIDED)
                for p in pairs
            ],
        )
        for dataset, pairs in families.items()
    ]
    caption = view.caption(
        f"Change in {view.noun(found.metric)} from the same method without {name}, {where}.",
        f"Bars are unadjusted {view.confidence} intervals. Filled points are better or worse after "
        "Holm's correction.",
        datasets=ranking.within,
    )
    label = f"Change in {shorten(view.noun(found.metric), 30)}"
    draw = partial(intervals.draw, [view.label(method) for method in rows], panels, label, True)
    return [Figure(f"{name}-effects", caption, draw)]


def _variation(view: View, analysis: Analysis) -> Table:
    names = list(dict.fromkeys(name for shares in analysis.variation.values() for name in shares))
    rows: list[Row] = [
        [view.label(dataset), *(number_cell(100 * shares.get(name, 0), 0) for name in names)]
        for dataset, shares in analysis.variation.items()
    ]
    caption = view.caption(
        f"Per cent of the variation in {view.noun(analysis.pairs.metric)} due to each factor.",
        "Shares are sums of squares of the methods' means.",
        datasets=analysis.variation,
    )
    columns = [Column("Data set", False), *(Column(name.capitalize()) for name in names)]
    return Table("variation", caption, columns, rows)


def _added(view: View, analysis: Analysis, compact: bool = False) -> Table:
    """Return what each factor adds on each data set, side by side."""
    datasets = dict.fromkeys(d for factor in analysis.factors.values() for d in factor.added)
    rows: list[Row] = [
        [
            view.label(dataset),
            level_noun(name).capitalize(),
            *map(levels_view(view, name).label, (factor.level, factor.baseline)),
            *pair_tables.outcome(view, factor.added[dataset], compact),
        ]
        for dataset in datasets
        for name, factor in analysis.factors.items()
    ]
    columns = [Column(title, False) for title in ("Data set", "Factor", "A", "B")]
    columns += pair_tables.outcome_columns(view, compact)
    where, keys = "", 2
    if compact and len(datasets) == 1:
        where, keys = f" on {view.listing(datasets)}", 1
        columns, rows = columns[1:], [row[1:] for row in rows]
    caption = view.caption(
        f"What each choice adds to {view.noun(analysis.pairs.metric)}{where}.",
        "A is a factor's first-ranked level, and B is none or else the last-ranked; both are "
        "averaged over the other factors. P-values have Holm's correction.",
        pair_tables.verdict_note(view, analysis.rope, compact),
        datasets=datasets,
    )
    for_print = partial(_added, view, analysis, compact=True)
    return Table("added", caption, columns, rows, keys=keys, compact=for_print)


def _against_none(
    view: View, name: str, title: str, found: Contrasts, ranking: Ranking, design: pd.DataFrame
) -> list[Block]:
    classifiers = levels(design, "classifier")
    order = [method for c in classifiers for method in design.index[design["classifier"] == c]]
    figure = _effects_figure(view, name, found, ranking, order)
    tables = contrast_blocks(view, name, found, ranking)
    return [*figure, Details(title, tables)] if figure else tables


def section(
    view: View, analysis: Analysis, ranking: Ranking, design: pd.DataFrame, tuned: bool
) -> Section:
    """Return the answers to which level of each factor is best, and what each adds.

    `tuned` says whether the run tuned any threshold.
    """
    metric = analysis.pairs.metric
    blocks: list[Block] = []
    if len(analysis.factors) > 1 and any(factor.added for factor in analysis.factors.values()):
        blocks.append(_added(view, analysis))
    if found := analysis.features:
        title = "Each feature set against none"
        blocks += _against_none(view, "features", title, found, ranking, design)
    if found := analysis.resampling:
        title = "Each sampler against none"
        blocks += _against_none(view, "resampling", title, found, ranking, design)
        if not tuned:
            advice = (
                "Resampling also moves the threshold. To see whether it beats simply tuning the "
                "threshold, run again with --thresholds default,f1."
            )
            blocks.append(Paragraph(advice, tone="note"))
    for name, found in analysis.tuned.items():
        title = f"Each sampler against none, with thresholds tuned for {view.noun(found.metric)}"
        blocks.append(Details(title, contrast_blocks(view, f"tuned-{name}", found, ranking)))
    for name, factor in analysis.factors.items():
        noun, named = level_noun(name), levels_view(view, name)
        remark = f"Each {noun} is averaged over {count(factor.over, 'matched method')}."
        stem = noun.replace(" ", "-")
        parts: list[Block] = [
            rankings.leaderboard(
                named, f"{stem}s", metric, factor.ranking, noun.capitalize(), remark
            ),
            *rank_diagram(named, f"ranks-{stem}s", metric, factor.ranking),
            *contrast_blocks(named, f"{stem}-pairs", factor.pairs, factor.ranking, leaders=True),
        ]
        blocks.append(Details(f"Which {noun}?", parts))
    maps = []
    for dataset, within in ranking.within.items() if len(ranking.within) > 1 else ():
        means = {standing.method: standing.mean for standing in within.ranked}
        if table := heat_table(view, f"grid-on-{slug(dataset)}", metric, design, means, [dataset]):
            maps.append((view.label(dataset), table))
    if maps:
        blocks.append(
            Details("Heat map of each data set", [Switch(DATASET_SWITCH, maps)], printed=False)
        )
    if analysis.variation:
        blocks.append(Details("Which factor matters?", [_variation(view, analysis)]))
    title = (
        "Features, samplers and classifiers" if analysis.features else "Samplers and classifiers"
    )
    return Section(title, blocks)
