"""The parts of a report that need only an analysis, whether of a run or of a score table."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from ccfbench.analysis.result import Analysis
from ccfbench.analysis.stats.evidence import CORRECTED_T, JACKKNIFE
from ccfbench.analysis.stats.wilcoxon import EXACT_UP_TO
from ccfbench.analysis.values import Contrasts, Metric, Ranking
from ccfbench.report.document import Block, Cite, Details, Figure, Paragraph, Section, Switch
from ccfbench.report.figures import critical_difference, intervals
from ccfbench.report.formats import MISSING, count, exact, number, p_clause, shorten, slug
from ccfbench.report.sections.findings import control_name
from ccfbench.report.tables import pairs as pair_tables
from ccfbench.report.tables import rankings
from ccfbench.report.view import ENOUGH_DATASETS, View

MOST_IN_FIGURE = 20
MOST_PANELS = 4
DATASET_SWITCH = "Data set"


def rank_diagram(view: View, name: str, metric: Metric, ranking: Ranking) -> list[Block]:
    """Return the critical-difference diagram, if Nemenyi's test could separate anything."""
    if ranking.critical_difference is None or ranking.best_set is None:
        return []
    shown = {m: ranking.mean_ranks[m] for m in view.leading(ranking.mean_ranks, MOST_IN_FIGURE)}
    bars: list[tuple[float, float]] = []
    for group in ranking.groups:
        places = [shown[method] for method in group if method in shown]
        if len(places) > 1 and (not bars or places[-1] > bars[-1][1]):
            bars.append((places[0], places[-1]))
    total = len(ranking.mean_ranks)
    caption = view.caption(
        f"Mean ranks in {view.noun(metric)} over {count(ranking.blocks, 'data set')}; 1 is best.",
        f"{len(shown)} of {total:,} are shown." if total > len(shown) else "",
        "Bars join those that Friedman's test followed by Nemenyi's cannot separate at "
        f"α = {view.alpha:g}.",
        datasets=ranking.datasets,
    )
    named = [(view.label(method), place) for method, place in shown.items()]
    draw = partial(critical_difference.draw, named, bars, ranking.critical_difference)
    return [Figure(name, caption, draw)]


def score_figure(view: View, metric: Metric, ranking: Ranking) -> list[Block]:
    """Return the leading methods' intervals on each data set, if there are only a few."""
    tested = {name: within for name, within in ranking.within.items() if within.test}
    rows = {method: row for row, method in enumerate(view.leading(ranking.means, MOST_IN_FIGURE))}
    if not 0 < len(tested) <= MOST_PANELS or len(rows) < 2:
        return []
    panels = [
        (
            view.label(name),
            [
                intervals.Estimate(rows[s.method], s.mean, s.low, s.high, bool(s.in_best_set))
                for s in within.ranked
                if s.method in rows
                and s.mean is not None
                and s.low is not None
                and s.high is not None
            ],
        )
        for name, within in tested.items()
    ]
    total = len(ranking.means)
    caption = view.caption(
        f"{view.title(metric)} on {view.listing(tested)}, with {view.confidence} intervals.",
        f"{len(rows)} of {total:,} methods are shown." if total > len(rows) else "",
        "Filled points are not shown to be worse than the best by the paired test; the "
        "overlap of intervals is no such test.",
        datasets=tested,
    )
    names = [view.label(method) for method in rows]
    label = shorten(view.title(metric), 40)
    return [Figure("scores", caption, partial(intervals.draw, names, panels, label))]


def contrast_blocks(
    view: View, name: str, found: Contrasts, ranking: Ranking, leaders: bool = False
) -> list[Block]:
    """Return a family's tables, with those within data sets first if there are few data sets.

    With `leaders`, a large family is shown only as far as it concerns the first-ranked method.
    """
    options = []
    for dataset in found.within:
        focus = ranking.within[dataset].standings[0].method if leaders else None
        table = pair_tables.within(view, f"{name}-{slug(dataset)}", found, dataset, focus)
        options.append((view.label(dataset), [table]))
    within: list[Block] = [Switch(DATASET_SWITCH, options)] if options else []
    if not found.across:
        return within
    focus = next(iter(ranking.mean_ranks), None) if leaders else None
    across = pair_tables.across(view, name, found, ranking.datasets, focus)
    if not within:
        return [across]
    if ranking.blocks < ENOUGH_DATASETS:
        return [*within, Details("Across data sets", [across], printed=False)]
    return [across, Details("On each data set", within, printed=False)]


def kinds_section(view: View, analysis: Analysis) -> Section:
    """Return a leaderboard for each kind of data set, if there are several kinds."""
    metric, blocks = analysis.pairs.metric, []
    for kind, ranking in analysis.kinds.items():
        name = slug(kind.replace(" ", "-"))
        parts = [
            rankings.leaderboard(view, f"kind-{name}", metric, ranking, remark=f"Kind: {kind}."),
            *rank_diagram(view, f"ranks-{name}", metric, ranking),
        ]
        title = f"{kind.capitalize()}: {count(len(ranking.within), 'data set')}"
        blocks.append(Details(title, parts))
    return Section("By kind of data", blocks)


def significance_section(view: View, analysis: Analysis, ranking: Ranking) -> Section:
    """Return the omnibus test, the pairs, and each data set's standings."""
    metric = analysis.pairs.metric
    blocks: list[Block] = [Paragraph(note, tone="note") for note in ranking.notes]
    if test := ranking.friedman:
        f = test.iman_davenport
        statistic = number(f.statistic, 2).replace(MISSING, "∞")
        blocks.append(
            Paragraph(
                f"Friedman's test of {len(ranking.means):,} methods on N = {ranking.blocks} data "
                f"sets: χ²({test.df}) = {test.statistic:.2f}, {p_clause(test.p_value)}; Iman and "
                f"Davenport's F({f.df[0]},{f.df[1]}) = {statistic}, "
                f"{p_clause(f.p_value)}. The data sets agree with Kendall's W = "
                f"{test.kendall_w:.2f}. Nemenyi's critical difference is "
                f"{number(ranking.critical_difference, 2)} ranks."
            )
        )
    blocks += contrast_blocks(view, "pairs", analysis.pairs, ranking, analysis.control is None)
    if analysis.no_worse:
        blocks += pair_tables.no_worse(view, metric, analysis.no_worse, analysis.rope)
    options = [
        (view.label(name), [rankings.standings(view, f"standings-{slug(name)}", metric, name, w)])
        for name, w in ranking.within.items()
        if w.test and len(ranking.within) > 1
    ]
    if options:
        title = "Intervals, and distance from the best, on each data set"
        blocks.append(Details(title, [Switch(DATASET_SWITCH, options)], printed=False))
    return Section("Tests", blocks if len(ranking.means) > 1 or options else [])


def _across_in_words(ranking: Ranking, paired: bool) -> Iterator[str | Cite]:
    if ranking.blocks < len(ranking.datasets):
        yield (
            f"Variants of one table were averaged, so the {len(ranking.datasets)} data sets count "
            f"as {ranking.blocks}. "
        )
    if ranking.friedman:
        yield "Across data sets, we applied Friedman's test"
        yield from (Cite(["friedman1937"]), " with a correction for ties, its F form")
        yield from (Cite(["iman1980"]), " and Nemenyi's post-hoc test")
        yield from (Cite(["nemenyi1963", "demsar2006"]), ". ")
    if paired:
        how = "exact"
        if ranking.blocks > EXACT_UP_TO:
            how = f"exact for up to {EXACT_UP_TO} non-zero differences"
        yield "Pairs were compared across data sets by Wilcoxon's signed-rank test"
        yield from (Cite(["wilcoxon1945"]), f" (two-sided, {how}, zero differences split). ")


def _within_in_words(view: View, ranking: Ranking) -> Iterator[str | Cite]:
    by_test: dict[str | None, list[str]] = defaultdict(list)
    for name, within in ranking.within.items():
        by_test[within.test].append(name)

    def where(test: str) -> str:
        return "Within a data set" if len(by_test) == 1 else f"On {view.listing(by_test[test])}"

    if JACKKNIFE in by_test:
        yield f"{where(JACKKNIFE)}, standard errors came from a paired jackknife"
        yield from (Cite(["efron1993"]), " of the test rows, or of cards where there were any")
        if any(ranking.within[name].splits > 1 for name in by_test[JACKKNIFE]):
            yield (
                ", widened for shared training rows, plus any further variance between splits, "
                "corrected for training overlap"
            )
            yield from (Cite(["nadeau2003"]), ", with Satterthwaite's degrees of freedom")
            yield Cite(["satterthwaite1946"])
        yield ". "
    if CORRECTED_T in by_test:
        yield f"{where(CORRECTED_T)}, t-tests and intervals were corrected for training overlap"
        yield Cite(["nadeau2003"])
        if len(ranking.means) > 1:
            yield from (", and accompanied by the Bayesian correlated t-test", Cite(["corani2015"]))
        yield ". "


def statistics_in_words(view: View, analysis: Analysis, ranking: Ranking) -> Iterator[str | Cite]:
    """Describe the tests that ran, for the methods paragraph."""
    contrasts = [analysis.pairs, analysis.resampling, *analysis.tuned.values()]
    across = any(found.across for found in contrasts if found)
    within = any(w.test and len(w.ranked) > 1 for w in ranking.within.values())
    yield from _across_in_words(ranking, across)
    yield from _within_in_words(view, ranking)
    if across or within:
        yield from ("P-values were adjusted by Holm's method", Cite(["holm1979"]))
        if analysis.control:
            yield f", over the comparisons with the control, {control_name(view, analysis.control)}"
            yield ", and otherwise over all pairs. " if within else ". "
        else:
            yield ", over all pairs. "
        yield (
            "Two methods count as equivalent if their difference's interval, widened likewise, "
            f"lies within ±{exact(analysis.rope)}. "
        )
    if analysis.no_worse:
        reference = control_name(view, analysis.no_worse.reference)
        yield f"Being no worse than {reference} was tested one-sidedly, with the same margin. "
    if across or ranking.friedman or any(w.test for w in ranking.within.values()):
        yield f"The significance level was {analysis.alpha:g}."
