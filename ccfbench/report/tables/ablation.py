"""The scores of a sweep's variants, with a column for each parameter."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from ccfbench.analysis.values import Metric, Standing
from ccfbench.report.document import Cell, Column, Table
from ccfbench.report.formats import MISSING, is_number, setting
from ccfbench.report.sweeps import Sweep, Variant
from ccfbench.report.tables.rankings import direction, mean_cell
from ccfbench.report.view import View

TICK = "✓"


def _value_cell(value: Any) -> Cell:
    if isinstance(value, bool):
        return Cell(TICK if value else MISSING)
    return Cell(setting(value), value if is_number(value) else None)


def _in_order(sweep: Sweep, variants: Sequence[Variant]) -> list[Variant]:
    """Sort by the switches that are on, so that the whole method is last, and then by number."""
    numeric = sweep.numeric

    def place(variant: Variant) -> tuple[float, ...]:
        on = sum(value is True for value in variant.values.values())
        return (on, *(variant.values[name] for name in numeric))

    return sorted(variants, key=place)


def _best_in_bold(cells: Sequence[Cell], metric: Metric) -> list[Cell]:
    printed = {cell.text: cell.value * metric.sign for cell in cells if cell.value is not None}
    if len(printed) < 2:
        return list(cells)
    best = max(printed, key=printed.__getitem__)
    return [cell._replace(bold=cell.text == best) for cell in cells]


def ablation_table(
    view: View,
    name: str,
    metric: Metric,
    sweep: Sweep,
    datasets: Sequence[str],
    scores: Mapping[tuple[str, str], Standing],
    remark: str,
) -> Table:
    """Return a block of rows for each series of the sweep, and a column for each data set."""
    several = len(sweep.series) > 1
    rows: list[list[Cell]] = []
    starts = []
    for title, unordered in sweep.series.items():
        starts.append(len(rows))
        variants = _in_order(sweep, unordered)
        columns = [[mean_cell(view, scores.get((d, v.model))) for v in variants] for d in datasets]
        if len(datasets) > 1:
            by_variant = [[cell.value for cell in row] for row in zip(*columns, strict=True)]
            columns.append([view.cell(None if None in row else fmean(row)) for row in by_variant])
        bold = [_best_in_bold(column, metric) for column in columns]
        for variant, *cells in zip(variants, *bold, strict=True):
            values = [_value_cell(variant.values[parameter]) for parameter in sweep.parameters]
            rows.append([Cell(title), *values, *cells] if several else [*values, *cells])

    keys = [Column("Method", False)] if several else []
    keys += [Column(view.label(parameter)) for parameter in sweep.parameters]
    headings = [Column(view.label(dataset)) for dataset in datasets]
    if len(datasets) > 1:
        headings.append(Column("Mean"))
    notes = [remark]
    if any(cell.text == TICK for row in rows for cell in row):
        notes.append(f"{TICK}: switched on.")
    if any(cell.spread for row in rows for cell in row):
        notes.append("Mean ± standard deviation over splits.")
    notes.append(f"Bold: best{' in its block' if several else ''}, untested; {direction(metric)}.")
    subject = view.label(sweep.entry) if several else next(iter(sweep.series))
    title = f"{view.title(metric)} of the variants of {subject}."
    caption = view.caption(title, *notes, datasets=datasets)
    return Table(name, caption, [*keys, *headings], rows, keys=len(keys), breaks=starts[1:])
