"""Put methods in order, and test pairs of them, within and across data sets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
import pandas as pd
from scipy import special

from ccfbench.analysis.questions.holes import complete_block
from ccfbench.analysis.stats.friedman import critical_difference, friedman, inseparable_groups
from ccfbench.analysis.stats.holm import holm, last_level
from ccfbench.analysis.stats.judge import POWER, Judge, interval, quantile, verdict
from ccfbench.analysis.stats.power import no_rejection_possible
from ccfbench.analysis.stats.ties import ranks, settled
from ccfbench.analysis.stats.wilcoxon import wilcoxon
from ccfbench.analysis.values import (
    Contrasts,
    Criteria,
    MethodPair,
    Pair,
    Ranking,
    Standing,
    Within,
)


def _within(judge: Judge, unranked: Sequence[Standing]) -> Within:
    evidence, metric = judge.evidence, judge.criteria.metric
    if not evidence.methods:
        return Within(None, evidence.splits, tuple(unranked), kind=evidence.kind)
    means = evidence.means
    places = ranks(means, metric.higher_is_better)
    order = np.argsort(places, kind="stable")
    fields = {"mean": means, "rank": places, "gap": np.abs(settled(means - means[order[0]], means))}
    if evidence.splits > 1:
        fields["sd"] = evidence.draws.std(axis=0, ddof=1)
    if evidence.test:
        _, error, df = evidence.estimate(np.arange(len(means)))
        half = quantile(df, judge.criteria.alpha) * error
        ends = np.clip([means - half, means + half], *metric.bounds or (-np.inf, np.inf))
        fields["low"], fields["high"] = ends
    best, *rest = (
        Standing(
            evidence.methods[i],
            splits=evidence.splits,
            **{name: values[i].item() for name, values in fields.items()},
        )
        for i in order
    )
    if not evidence.test:
        return Within(None, evidence.splits, (best, *rest, *unranked), kind=evidence.kind)
    tests = judge.differences([(other.method, best.method) for other in rest])
    rest = [
        replace(
            other, margin=test.margin, verdict=test.verdict, in_best_set=test.verdict != "worse"
        )
        for other, test in zip(rest, tests, strict=True)
    ]
    standings = (replace(best, margin=0.0, in_best_set=True), *rest, *unranked)
    detectable = median(test.detectable or 0.0 for test in tests) if tests else None
    return Within(evidence.test, evidence.splits, standings, detectable, evidence.kind)


def shared_scores(judges: Mapping[str, Judge]) -> tuple[list[str], pd.DataFrame]:
    """Return the data sets that can be compared across, and their scores with no hole.

    The scores have a column per method, and a row per source: variants of one table are
    averaged, since they are not independent evidence.
    """
    evidence = {name: judge.evidence for name, judge in judges.items()}
    ready = {name: e for name, e in evidence.items() if not e.awaited} or evidence
    everyone = list(dict.fromkeys(method for e in ready.values() for method in e.methods))
    present = np.array([[method in e.column for method in everyone] for e in ready.values()])
    shape = len(ready), len(everyone)
    datasets, methods = complete_block(pd.DataFrame(present.reshape(shape), list(ready), everyone))
    variants: dict[str, list[np.ndarray]] = {}
    for name in datasets:
        own = evidence[name]
        scores = own.means[[own.column[method] for method in methods]]
        variants.setdefault(own.source or name, []).append(scores)
    means = [np.mean(rows, axis=0) for rows in variants.values()]
    return datasets, pd.DataFrame(np.array(means) if means else None, list(variants), methods)


def rank(
    judges: Mapping[str, Judge],
    criteria: Criteria,
    unranked: Mapping[str, Sequence[Standing]] | None = None,
    tested: bool = True,
) -> Ranking:
    """Order methods on each data set, and by mean rank over the data sets that they share.

    Parameters
    ----------
    unranked
        By data set, the methods that lack some of its splits.
    tested
        Whether to test across data sets.
    """
    metric, alpha = criteria.metric, criteria.alpha
    within = {name: _within(j, (unranked or {}).get(name, ())) for name, j in judges.items()}
    datasets, block = shared_scores(judges)
    methods, n = list(block.columns), len(block)
    places = np.array([ranks(row, metric.higher_is_better) for row in block.to_numpy()])
    means = block.mean().to_dict()
    by_rank = dict(zip(methods, places.mean(axis=0).tolist(), strict=True)) if methods else {}
    order = sorted(methods, key=lambda m: (by_rank[m], -metric.sign * means[m]))
    everyone = dict.fromkeys(s.method for w in within.values() for s in w.standings)
    ranking = Ranking(
        within=within,
        datasets=tuple(datasets),
        blocks=n,
        mean_ranks={method: by_rank[method] for method in order},
        means={method: means[method] for method in order},
        friedman=None,
        critical_difference=None,
        groups=(),
        best_set=None,
        excluded_methods=tuple(method for method in everyone if method not in means),
        excluded_datasets=tuple(name for name in judges if name not in datasets),
        notes=(),
    )
    if not tested or len(methods) < 2:
        return ranking
    if n == 1:
        note = "Friedman's test is skipped: it needs several data sets, and splits are not those."
        only = within[datasets[0]]
        tied = tuple(s.method for s in only.standings if s.in_best_set and len(datasets) == 1)
        return replace(ranking, best_set=tied or None, notes=(note,))
    if len(methods) == 2:
        note = "Friedman's test is skipped: it needs three methods, so Wilcoxon's compares the two."
        if no_rejection_possible(n, 1, alpha):
            return replace(ranking, notes=(note,))
        (pair,) = pairs_across(block, [(order[0], order[1])], criteria)
        decided = {"better": (pair.a,), "worse": (pair.b,)}
        return replace(ranking, best_set=decided.get(pair.verdict, tuple(order)), notes=(note,))
    omnibus = friedman(places)
    gap = critical_difference(len(methods), n, alpha)
    groups = inseparable_groups(ranking.mean_ranks, gap if omnibus.rejects(alpha) else np.inf)
    best_set = groups[0] if groups and order[0] in groups[0] else (order[0],)
    return replace(
        ranking,
        friedman=omnibus,
        critical_difference=gap,
        groups=tuple(groups),
        # No two mean ranks can lie further apart than first and last place.
        best_set=best_set if gap <= len(methods) - 1 else None,
    )


def gaps_across(
    block: pd.DataFrame, pairs: Sequence[MethodPair]
) -> tuple[list[MethodPair], np.ndarray]:
    """Return the pairs that a table of several data sets has, and a row of differences for each."""
    if len(block) < 2:
        return [], np.empty((0, len(block)))
    column = {method: index for index, method in enumerate(block.columns)}
    pairs = [(a, b) for a, b in pairs if a in column and b in column]
    scores = block.to_numpy().T
    first, second = (scores[[column[pair[side]] for pair in pairs]] for side in (0, 1))
    return pairs, settled(first - second, scores)


def pairs_across(
    block: pd.DataFrame, pairs: Sequence[MethodPair], criteria: Criteria
) -> tuple[Pair, ...]:
    """Test pairs of columns of a table with a row per data set, as one family.

    Wilcoxon's test says whether they differ, and the mean's t interval whether by too little.
    """
    pairs, gaps = gaps_across(block, pairs)
    if not pairs:
        return ()
    metric, alpha, n = criteria.metric, criteria.alpha, len(block)
    test = wilcoxon(gaps)
    adjusted = holm(test.p_value)
    mean, error = gaps.mean(axis=1), gaps.std(axis=1, ddof=1) / n**0.5
    low, high = interval(mean, quantile(n - 1, alpha) * error, metric)
    margins = quantile(n - 1, last_level(adjusted, alpha)) * error
    detectable = margins + special.stdtrit(n - 1, POWER) * error
    hopeless = no_rejection_possible(n, len(pairs), alpha)
    numbers = {
        "difference": mean,
        "low": low,
        "high": high,
        "statistic": test.statistic,
        "p_value": test.p_value,
        "p_adjusted": adjusted,
        "detectable": np.full(len(pairs), None) if hopeless else detectable,
        "rank_biserial": test.rank_biserial,
        "wins": (gaps * metric.sign > 0).sum(axis=1),
        "ties": (gaps == 0).sum(axis=1),
        "losses": (gaps * metric.sign < 0).sum(axis=1),
    }
    rows = zip(*(values.tolist() for values in numbers.values()), strict=True)
    results = []
    for pair, row, margin in zip(pairs, rows, margins.tolist(), strict=True):
        found = dict(zip(numbers, row, strict=True))
        significant = found["p_adjusted"] <= alpha
        # The ranks give the direction, which one extreme data set can reverse in the mean.
        gain = math.copysign(found["difference"], found["rank_biserial"]) * metric.sign
        winner = metric.winner(pair, found["rank_biserial"]) if significant else None
        judged = verdict(gain, margin, significant, criteria.rope)
        results.append(Pair(*pair, **found, winner=winner, verdict=judged))
    return tuple(results)


def contrast(
    judges: Mapping[str, Judge], pairs: Sequence[MethodPair], criteria: Criteria
) -> Contrasts:
    """Test some pairs across data sets, and on each of them."""
    _, block = shared_scores(judges)
    across = pairs_across(block, pairs, criteria)
    within = {name: found for name in judges if (found := judges[name].differences(pairs))}
    limit = no_rejection_possible(len(block), len(across), criteria.alpha)
    return Contrasts(criteria.metric, across, within, limit, criteria.rope)
