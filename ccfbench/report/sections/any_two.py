"""The section in which a reader compares any two methods.

A large run has millions of pairs, so the page gets each data set's evidence, and
scripts/compare.js works out the one pair that is asked for as `Judge.differences` does.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.stats.judge import Judge
from ccfbench.analysis.values import Metric
from ccfbench.report.document import Block, Only, Paragraph, Section, Widget
from ccfbench.report.sections.by_metric import metric_switch
from ccfbench.report.tables.pairs import verdict_note
from ccfbench.report.view import View

# Evidence is rounded to whole steps: fine ones, unless that would make the page large.
FINE_STEPS, COARSE_STEPS = 1_000_000, 300
MOST_FINE_NUMBERS = 300_000
# About 4 MB. Metrics that would go beyond it are left out.
MOST_NUMBERS = 1_700_000


def _rounded(values: Iterable[float], digits: int) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values]


def _columns(values: np.ndarray, steps: int) -> dict[str, Any]:
    """Return each method's column as whole numbers, and the size of its step."""
    units = _rounded(np.abs(values).max(axis=0, initial=0) / steps, 1)
    whole = np.rint(values / [unit or 1 for unit in units]).astype(int)
    return {"units": units, "steps": whole.T.tolist()}


@lru_cache(maxsize=1024)  # Holm's correction leaves most of a large family with the same value.
def _thousandths(p: float) -> int:
    """Return a p-value as the tables print it; 0 stands for less than 0.001."""
    return 0 if p < 0.001 else round(round(p, 3) * 1000)


def _evidence(judge: Judge, places: Mapping[str, int], steps: int) -> dict[str, Any]:
    evidence, rows = judge.evidence, judge.evidence.rows
    digits = len(str(steps))
    described: dict[str, Any] = {
        "methods": [places[method] for method in evidence.methods],
        "means": _rounded(evidence.means, digits + 3),
        "test": evidence.test,
    }
    if not evidence.test or len(evidence.methods) < 2:
        return described
    every, declared = judge.all_pairs, judge.declared
    return described | {
        "splits": _columns(evidence.draws - evidence.draws.mean(axis=0), steps),
        "scale": evidence.scale,
        "df": evidence.df,
        "p_without_error": float(judge.p_values(np.array([np.inf]), np.ones(1))[0]),
        "rows": rows
        and {
            **_columns(rows.draws, steps),
            "df": int(rows.df),
            "per_split": rows.per_split,
            "floors": _rounded(rows.floors, digits),
            "twins": rows.twins.tolist(),
        },
        "pairs": every.size,
        "level": every.level,
        "adjusted": [_thousandths(p) for _, p in sorted(every.adjusted.items())],
        "declared_level": declared.level,
        "declared": {f"{a},{b}": _thousandths(p) for (a, b), p in declared.adjusted.items()},
    }


def _across(view: View, analysis: Analysis, places: Mapping[str, int]) -> dict[str, list[Any]]:
    """Return the pairs that were tested across data sets, if any test there could succeed."""
    digits = view.options.digits
    return {
        f"{places[pair.a]},{places[pair.b]}": [
            *(round(value, digits) for value in (pair.difference, pair.low, pair.high)),
            _thousandths(pair.p_adjusted),
            pair.verdict,
        ]
        for pair in (() if analysis.pairs.limit else analysis.pairs.across)
    }


def _first_pair(view: View, analysis: Analysis, methods: Iterable[str]) -> list[str]:
    """Return the recommended method, and the control or else its nearest rival."""
    recommended = [analysis.recommendation.method] if analysis.recommendation else []
    order = dict.fromkeys([*recommended, *analysis.rankings[HONEST].means, *methods])
    return view.leading(order, 2)


def _widget(view: View, analysis: Analysis, steps: int) -> list[Block]:
    names = {method for judge in analysis.judges.values() for method in judge.evidence.methods}
    if len(names) < 2:
        return []
    methods = sorted(names, key=lambda method: (view.label(method).lower(), method))
    places = {method: place for place, method in enumerate(methods)}
    metric = analysis.pairs.metric
    data = {
        "noun": view.noun(metric),
        "sign": metric.sign,
        "widest": _widest(metric),
        "alpha": analysis.alpha,
        "confidence": view.confidence,
        "rope": analysis.rope,
        "digits": view.options.digits,
        "note": view.caption("", verdict_note(view, analysis.rope), datasets=analysis.judges),
        "methods": [(method, view.label(method)) for method in methods],
        "first": _first_pair(view, analysis, methods),
        "across": _across(view, analysis, places),
        "datasets": [
            {"label": view.label(name), **_evidence(judge, places, steps)}
            for name, judge in analysis.judges.items()
        ],
    }
    without = Paragraph("Choosing two methods takes JavaScript. See also Tests.", tone="note")
    return [Widget("compare", data, [without])]


def _widest(metric: Metric) -> float | None:
    width = metric.bounds[1] - metric.bounds[0] if metric.bounds else np.inf
    return float(width) if np.isfinite(width) else None


def _numbers(analysis: Analysis) -> int:
    evidence = [judge.evidence for judge in analysis.judges.values()]
    of_rows = sum(int(np.count_nonzero(e.rows.draws)) for e in evidence if e.rows)
    return of_rows + sum(e.draws.size for e in evidence) + 5 * len(analysis.pairs.across)


def section(view: View, analyses: Mapping[Metric, Analysis]) -> Section:
    """Return the section, from the analysis of each metric; the headline one first."""
    totals = np.cumsum([_numbers(analysis) for analysis in analyses.values()])
    steps = FINE_STEPS if totals[-1] <= MOST_FINE_NUMBERS else COARSE_STEPS
    blocks: dict[Metric, list[Block]] = {}
    for (metric, analysis), total in zip(analyses.items(), totals, strict=True):
        if blocks and total > MOST_NUMBERS:
            advice = (
                "This run is too large for the page to compare any two methods on every metric. "
                f"For {view.noun(metric)}, write the report again with --metric {metric.name}."
            )
            blocks[metric] = [Paragraph(advice, tone="note")]
        else:
            blocks[metric] = _widget(view, analysis, steps)
    return Section("Compare", [Only("html", metric_switch(view, blocks))])
