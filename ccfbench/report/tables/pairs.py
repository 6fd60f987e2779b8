"""Tables of tests between pairs of methods."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from ccfbench.analysis.questions.no_worse import NoWorse
from ccfbench.analysis.stats.evidence import CORRECTED_T
from ccfbench.analysis.values import Contrast, Contrasts, Metric
from ccfbench.report.document import Cell, Column, Row, Table
from ccfbench.report.formats import count, exact, listing, number_cell, p_cell
from ccfbench.report.view import TEST_NAMES, View

# A larger family of all pairs is cut down to those of one method.
MOST_PAIRS = 66
Tested = TypeVar("Tested", bound=Contrast)


def _shown(pairs: Sequence[Tested], focus: str | None) -> list[Tested]:
    if focus is None or len(pairs) <= MOST_PAIRS:
        return list(pairs)
    return [pair for pair in pairs if focus in (pair.a, pair.b)]


def _half_interval(view: View, pair: Contrast) -> str:
    if pair.low is None or pair.high is None:
        return ""
    # One end may be cut off at the largest difference that the metric allows.
    return view.score(max(pair.high - pair.difference, pair.difference - pair.low))


def outcome(view: View, pair: Contrast, compact: bool = False) -> list[Cell]:
    """Return the cells under `outcome_columns`. With `compact`, the interval joins the estimate."""
    difference = view.cell(pair.difference, signed=True)
    if compact:
        estimate = [difference._replace(spread=_half_interval(view, pair))]
    else:
        estimate = [difference, Cell(view.interval(pair.low, pair.high), pair.low)]
    verdict = Cell(pair.verdict, bold=pair.verdict in ("better", "worse"))
    return [*estimate, p_cell(pair.p_adjusted), verdict]


def outcome_columns(view: View, compact: bool = False) -> list[Column]:
    numbers = ["A − B", "p"] if compact else ["A − B", f"{view.confidence} interval", "p (Holm)"]
    return [*map(Column, numbers), Column("Verdict on A", False)]


def verdict_note(view: View, rope: float, compact: bool = False) -> str:
    spread = (
        f"Differences are given ± half of their {view.confidence} interval. " if compact else ""
    )
    return (
        f"{spread}Each interval is for its own difference; p and the verdict allow for the whole "
        f"family, at α = {view.alpha:g}. Equivalent: shown to be within {exact(rope)}."
    )


def _sides(
    view: View, pairs: Sequence[Contrast], compact: bool
) -> tuple[list[Column], list[Row], str]:
    """Return the columns and cells that name A and B, or words for a B that never changes."""
    if compact and len({pair.b for pair in pairs}) == 1 and not view.marks.get(pairs[0].b):
        rows: list[Row] = [[view.method(pair.a)] for pair in pairs]
        return [Column("A", False)], rows, f" from {view.label(pairs[0].b)} (B)"
    rows = [[view.method(pair.a), view.method(pair.b)] for pair in pairs]
    return [Column("A", False), Column("B", False)], rows, ""


def across(
    view: View,
    name: str,
    found: Contrasts,
    datasets: Sequence[str],
    focus: str | None = None,
    compact: bool = False,
) -> Table:
    """Return Wilcoxon's tests across data sets."""
    pairs = _shown(found.across, focus)
    sides, rows, against = _sides(view, pairs, compact)
    for row, pair in zip(rows, pairs, strict=True):
        row.append(Cell(f"{pair.wins}/{pair.ties}/{pair.losses}", pair.wins - pair.losses))
        if not compact:
            row += [number_cell(pair.rank_biserial, 2, signed=True), p_cell(pair.p_value)]
        row += outcome(view, pair, compact)
    caption = view.caption(
        f"Differences in {view.noun(found.metric)}{against} across data sets.",
        "W/T/L: wins, ties and losses of A.",
        "" if compact else "Effect: rank-biserial correlation.",
        "Two-sided Wilcoxon signed-rank test with Holm's correction for "
        f"{count(len(found.across), 'comparison')}, and t intervals.",
        "Those of the first-ranked are shown." if len(pairs) < len(found.across) else "",
        verdict_note(view, found.rope, compact),
        found.limit or "",
        datasets=datasets,
        methods=[method for pair in pairs for method in (pair.a, pair.b)],
    )
    titles = ["W/T/L"] if compact else ["W/T/L", "Effect", "p"]
    columns = [*sides, *map(Column, titles), *outcome_columns(view, compact)]
    for_print = partial(across, view, name, found, datasets, focus, compact=True)
    return Table(name, caption, columns, rows, keys=len(sides), compact=for_print)


def within(
    view: View,
    name: str,
    found: Contrasts,
    dataset: str,
    focus: str | None = None,
    compact: bool = False,
) -> Table:
    """Return the tests on one data set."""
    pairs = _shown(found.within[dataset], focus)
    test = found.within[dataset][0].test
    sides, rows, against = _sides(view, pairs, compact)
    columns = [*sides, *outcome_columns(view, compact)]
    for row, pair in zip(rows, pairs, strict=True):
        row += outcome(view, pair, compact)
    families = sorted({pair.comparisons for pair in pairs})
    holm = count(families[-1], "comparison")
    if len(families) > 1:
        holm += f", or for the {families[0]:,} with the control"
    notes = [f"Two-sided {TEST_NAMES[test]} with Holm's correction for {holm}."]
    if len(pairs) < len(found.within[dataset]):
        notes.append("Those of the best are shown.")
    notes.append(verdict_note(view, found.rope, compact))
    if test == CORRECTED_T:
        columns += map(Column, ("P(A)", "P(=)", "P(B)"))
        for row, pair in zip(rows, pairs, strict=True):
            row += [number_cell(p, 2) for p in (pair.p_better, pair.p_equivalent, pair.p_worse)]
        notes.append(
            "P(A), P(=), P(B): the Bayesian correlated t-test's probability that A is better, "
            "that they are equivalent, and that B is better."
        )
    caption = view.caption(
        f"Differences in {view.noun(found.metric)}{against} on {view.label(dataset)}.",
        *notes,
        datasets=[dataset],
        methods=[method for pair in pairs for method in (pair.a, pair.b)],
    )
    for_print = partial(within, view, name, found, dataset, focus, compact=True)
    return Table(name, caption, columns, rows, keys=len(sides), compact=for_print)


def no_worse(view: View, metric: Metric, found: NoWorse, rope: float) -> list[Table]:
    """Return the one-sided tests against a reference, if any was possible."""
    families = {view.label(name): tests for name, tests in found.within.items()}
    if found.across:
        families["Across data sets"] = found.across
    rows: list[Row] = [
        [
            where,
            view.method(test.a),
            view.method(test.b),
            view.cell(test.difference, signed=True),
            p_cell(test.p_adjusted),
            Cell("no worse" if test.no_worse else "not shown", bold=test.no_worse),
        ]
        for where, tests in families.items()
        for test in tests
    ]
    if not rows:
        return []
    tested = [test for tests in families.values() for test in tests]
    places = {"on each data set": found.within, "across them, by Wilcoxon's test": found.across}
    caption = view.caption(
        f"Whether A is at most {exact(rope)} behind B in {view.noun(metric)}.",
        f"One-sided tests at α = {view.alpha:g}, with Holm's correction "
        f"{listing(place for place, tests in places.items() if tests)}.",
        "A method that is not shown to be no worse need not be worse.",
        datasets=found.within,
        methods=[method for test in tested for method in (test.a, test.b)],
    )
    columns = [Column(title, False) for title in ("Data set", "A", "B")]
    columns += [Column("A − B"), Column("p (Holm)"), Column("Verdict on A", False)]
    return [Table("no-worse", caption, columns, rows, keys=3)]
