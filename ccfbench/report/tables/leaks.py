"""The table of what a leak adds."""

from collections.abc import Sequence

from ccfbench.analysis.questions.inflation import Excess, Inflation
from ccfbench.analysis.values import Metric
from ccfbench.report.document import Cell, Column, Row, Table
from ccfbench.report.formats import MISSING, slug
from ccfbench.report.view import View


def honest_beside_leaky(view: View, metric: Metric, found: Sequence[Inflation]) -> Table:
    """Return each score without and with the leak. `view` is that of the leaking protocol."""
    has_real = any(item.real for item in found)
    has_intervals = any(item.all.low is not None for item in found)
    titles = ["Score", "Excess"]
    if has_intervals:
        titles.append(f"{view.confidence} interval")

    def cells(excess: Excess | None) -> list[Cell]:
        if excess is None:
            return [Cell(MISSING) for _ in titles]
        shown = [view.cell(excess.mean), view.cell(excess.difference, signed=True)]
        if has_intervals:
            shown.append(Cell(view.interval(excess.low, excess.high), excess.low))
        return shown

    rows: list[Row] = []
    for item in found:
        opening = [Cell(view.label(item.dataset)), view.method(item.method), view.cell(item.honest)]
        rows.append([*opening, *cells(item.all), *(cells(item.real) if has_real else [])])
    columns = [Column("Data set", False), Column("Method", False), Column("Honest")]
    columns += [Column(title, group="Leaky") for title in titles]
    notes = ["Leaky scores are not valid estimates."]
    if has_real:
        columns += [Column(title, group="Leaky, real test rows only") for title in titles]
        notes.append(
            "After oversampling, the real test rows have the true fraud rate and show the leak "
            "alone; after undersampling they have the changed rate too."
        )
    if has_intervals:
        notes.append("Intervals: Welch's, unadjusted, corrected for overlapping training sets.")
    caption = view.caption(
        f"{view.title(metric)} without and with the leak.",
        *notes,
        datasets=dict.fromkeys(item.dataset for item in found),
        methods=[item.method for item in found],
    )
    return Table(f"honest-beside-{slug(view.protocol)}", caption, columns, rows, keys=2)
