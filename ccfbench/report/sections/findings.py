"""What the tests found beyond the first screen's answer, in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from ccfbench.analysis.design import Control
from ccfbench.analysis.questions.factors import Factor
from ccfbench.analysis.questions.no_worse import NoWorse
from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.run import Analyst
from ccfbench.analysis.values import Contrast, Contrasts, Metric, Ranking, Within
from ccfbench.report.formats import count, exact, listing, p_clause
from ccfbench.report.sections.answer import MOST_NAMED, dataset_name, on_datasets
from ccfbench.report.view import ENOUGH_DATASETS, View

WITHOUT = {"features": "no added features", "sampler": "no resampling", "selector": "no selection"}


def level_noun(factor: str) -> str:
    """Return what one level of a factor is called."""
    return "feature set" if factor == "features" else factor


def _against_the_best(view: View, within: Within) -> str:
    """Say how the best of a data set stands against the others."""
    if within.test is None:
        return "The gap is untested."
    phrases = {
        "worse": "significantly better than",
        "equivalent": "equivalent to",
        "inconclusive": "too close to call against",
    }
    clauses = []
    for verdict, phrase in phrases.items():
        names = [s.method for s in within.ranked if s.verdict == verdict]
        if len(names) > MOST_NAMED:
            clauses.append(f"{phrase} {len(names):,} others")
        elif names:
            clauses.append(f"{phrase} {view.listing(names)}")
    return f"It is {'; '.join(clauses)}."


def on_dataset(view: View, metric: Metric, dataset: str, within: Within) -> str:
    """Say what won on one data set, by how much, and whether that is real."""
    place, noun = f"On {dataset_name(view, dataset)}", view.noun(metric)
    if not within.ranked:
        return f"{place}, no method has {noun} on every split, so none is ranked."
    best, *rest = within.ranked
    name, score = view.label(best.method), view.with_interval(best)
    if not rest:
        return f"{place}, {name} has {noun} {score}. No other method is ranked beside it."
    second = view.label(rest[0].method)
    gap = "just" if view.score(rest[0].gap) == view.score(0) else view.score(rest[0].gap)
    lead = f"{gap} ahead of {second}" if rest[0].gap else f"level with {second}"
    verdicts = _against_the_best(view, within)
    return f"{place}, {name} has the best {noun}: {score}, {lead}. {verdicts}"


def _rank_test(view: View, ranking: Ranking) -> str:
    """Say how far the order of mean ranks is more than chance."""
    first, *rest = ranking.mean_ranks
    if ranking.blocks < 2 and len(ranking.datasets) == 1:
        return _against_the_best(view, ranking.within[ranking.datasets[0]])
    if ranking.best_set is None:
        return "This order is descriptive: no test across data sets could confirm it."
    if first not in ranking.best_set:
        return "By Wilcoxon's test, though, the second is significantly better."
    if ranking.friedman is None:
        if len(ranking.best_set) == 1:
            return "By Wilcoxon's test it is significantly better."
        return "Neither is shown to be better by enough to matter."
    if not ranking.friedman.rejects(view.alpha):
        p = max(ranking.friedman.p_value, ranking.friedman.iman_davenport.p_value)
        return f"By Friedman's test, this order could be chance ({p_clause(p)})."
    separated = len(ranking.mean_ranks) - len(ranking.best_set) or "none"
    return f"Nemenyi's test separates its rank from {separated} of the {len(rest):,} others."


def across_datasets(view: View, metric: Metric, ranking: Ranking, where: str) -> str:
    """Say what ranks first over some data sets, by how much, and whether that is real."""
    first, *rest = ranking.mean_ranks
    opening, mean = f"{where}, {view.label(first)}", f"mean {view.score(ranking.means[first])}"
    if not rest:
        return f"{opening} is the only ranked method on {view.noun(metric)} ({mean})."
    place, second = ranking.mean_ranks[first], ranking.mean_ranks[rest[0]]
    return (
        f"{opening} ranks {'joint first' if place == second else 'first'} on {view.noun(metric)} "
        f"(mean rank {place:.2f}, {mean}); next is {view.label(rest[0])} ({second:.2f}, "
        f"{view.score(ranking.means[rest[0]])}). {_rank_test(view, ranking)}"
    )


def winners(view: View, analysis: Analysis, ranking: Ranking) -> Iterator[str]:
    """Say what won: on each data set if they are few, across them, and on each kind of them."""
    metric, several = analysis.pairs.metric, len(ranking.datasets) > 1
    if len(ranking.within) == 1 and analysis.recommendation:
        # The answer has said it all.
        return
    tested = any(within.test for within in ranking.within.values())
    if not several or (tested and ranking.blocks < ENOUGH_DATASETS):
        for name, within in list(ranking.within.items())[:ENOUGH_DATASETS]:
            yield on_dataset(view, metric, name, within)
    if several:
        where = f"Across {count(len(ranking.datasets), 'data set')}"
        yield across_datasets(view, metric, ranking, where)
    for kind, part in analysis.kinds.items():
        # A kind with one data set has had its sentence, unless data sets are many.
        if len(part.datasets) > 1 or (part.datasets and ranking.blocks >= ENOUGH_DATASETS):
            where = f"On the {count(len(part.datasets), f'{kind} data set')}"
            yield across_datasets(view, metric, part, where)


def _tally(found: Contrasts, flipped: bool = False) -> str:
    """Count the verdicts on the `a` side, or on the `b` side if `flipped`."""
    families: dict[str, list[Contrast]] = {
        "across data sets": [] if found.limit else list(found.across),
        "within data sets": [pair for pairs in found.within.values() for pair in pairs],
    }
    wins, losses = ("worse", "better") if flipped else ("better", "worse")
    clauses = []
    for where, pairs in families.items():
        verdicts: Counter[str] = Counter(pair.verdict for pair in pairs)
        counted = {
            "significantly better": verdicts[wins],
            "significantly worse": verdicts[losses],
            "equivalent": verdicts["equivalent"],
            "too close to call": verdicts["inconclusive"],
        }
        total = count(len(pairs), "comparison")
        if found.across or len(found.within) > 1:
            total += f" {where}"
        if parts := [f"{words} in {n:,}" for words, n in counted.items() if n]:
            clauses.append(f"{listing(parts)} of {total}")
    return "; and ".join(clauses) or "not testable on so few data sets"


def _largest_gain(view: View, found: Contrasts) -> list[str]:
    gains = [(d, p) for d, pairs in found.within.items() for p in pairs if p.verdict == "better"]
    if not gains:
        return []
    dataset, pair = max(gains, key=lambda gain: abs(gain[1].difference))
    return [
        f"The largest significant gain is {view.score(abs(pair.difference))}, for "
        f"{view.label(pair.a)} on {dataset_name(view, dataset)}."
    ]


def control_name(view: View, control: Control) -> str:
    return levels_view(view, control.factor).label(control.name)


def _others(control: Control) -> str:
    if control.factor == "method":
        return "the other methods"
    return f"the other {level_noun(control.factor)}s, all else being equal"


def _no_worse(view: View, analysis: Analysis, found: NoWorse) -> str:
    families = {f"on {dataset_name(view, name)}": tests for name, tests in found.within.items()}
    if len(families) > ENOUGH_DATASETS or not families:
        families = {"across data sets": found.across} if found.across else {}
    clauses = []
    for where, tests in families.items():
        shown = [test.a for test in tests if test.no_worse]
        clauses.append(f"{where}, {view.listing(shown, MOST_NAMED) or 'no method'}")
    return (
        f"Shown to be no worse than “{control_name(view, found.reference)}”, give or take "
        f"{exact(analysis.rope)}: {'; '.join(clauses) or 'no method, as no test was possible'}."
    )


def asked_for(view: View, analysis: Analysis) -> Iterator[str]:
    """Answer what the user asked: about the control, and about being no worse."""
    control = analysis.control
    if control and (analysis.pairs.across or analysis.pairs.within):
        yield (
            f"Against {_others(control)}, the control “{control_name(view, control)}” is "
            f"{_tally(analysis.pairs, flipped=True)}."
        )
    if analysis.no_worse:
        yield _no_worse(view, analysis, analysis.no_worse)


def levels_view(view: View, factor: str) -> View:
    """Return a view that names a factor's levels, and has no marks of methods."""
    names = {**view.names, "none": WITHOUT[factor]} if factor in WITHOUT else view.names
    return replace(view, names=names, marks={})


def _added(view: View, name: str, factor: Factor, metric: Metric) -> str:
    view, means = levels_view(view, name), factor.ranking.means
    gain = (means[factor.level] - means[factor.baseline]) * metric.sign
    return (
        f"the {level_noun(name)} {view.score(gain, signed=True)} ({view.label(factor.level)} "
        f"against {view.label(factor.baseline)})"
    )


def _best_level(view: View, name: str, factor: Factor) -> str:
    view, ranking = levels_view(view, name), factor.ranking
    first = next(iter(ranking.mean_ranks))
    text = (
        f"First among {level_noun(name)}s: {view.label(first)} (mean "
        f"{view.score(ranking.means[first])})."
    )
    if len(ranking.datasets) == 1:
        return f"{text} {_against_the_best(view, ranking.within[ranking.datasets[0]])}"
    pairs = factor.pairs
    own = replace(
        pairs,
        across=tuple(pair for pair in pairs.across if pair.a == first),
        within={d: tuple(p for p in found if p.a == first) for d, found in pairs.within.items()},
    )
    return f"{text} Against the others it is {_tally(own)}."


def factorial(view: View, analysis: Analysis) -> Iterator[str]:
    """Answer the questions of the factorial design."""
    metric = analysis.pairs.metric
    if len(analysis.factors) > 1:
        added = [_added(view, name, factor, metric) for name, factor in analysis.factors.items()]
        where = on_datasets(view, next(iter(analysis.factors.values())).ranking)
        yield f"What each choice gains in {view.noun(metric)} {where}: {listing(added)}."
    if found := analysis.features:
        text = f"Against the same method without them, added features are {_tally(found)}."
        yield " ".join([text, *_largest_gain(view, found)])
    if found := analysis.resampling:
        text = f"Against the same classifier without it, resampling is {_tally(found)}."
        yield " ".join([text, *_largest_gain(view, found)])
    for found in analysis.tuned.values():
        gain = _largest_gain(view, found)
        beaten = gain or any(pair.verdict == "better" for pair in found.across)
        text = (
            f"With thresholds tuned on both sides, "
            f"{'a sampler beats' if beaten else 'no sampler is shown to beat'} no resampling on "
            f"{view.noun(found.metric)}: resampling is {_tally(found)}."
        )
        yield " ".join([text, *gain])
    yield from (_best_level(view, name, factor) for name, factor in analysis.factors.items())
    if shares := list(analysis.variation.values()):
        parts = [
            f"{'their interaction' if name == 'interaction' else f'the {level_noun(name)}'} for "
            f"{fmean(share.get(name, 0) for share in shares):.0%}"
            for name in max(shares, key=len)
        ]
        text = listing(parts).replace(" for ", " accounts for ", 1)
        yield f"Of the variation in {view.noun(metric)} between methods, {text}."


def _tuned_untested(view: View, metric: Metric, gaps: Sequence[float]) -> str:
    ahead = sum(gap * metric.sign > 0 for gap in gaps)
    return (
        f"With thresholds tuned on both sides, resampling is ahead on {view.noun(metric)} in "
        f"{ahead:,} of {count(len(gaps), 'comparison')}. Testing that takes several splits."
    )


def of_scores(view: View, analysis: Analysis) -> list[str]:
    """Return the findings that need only an analysis, most wanted first."""
    ranking = analysis.rankings.get(view.protocol)
    if ranking is None or not any(within.ranked for within in ranking.within.values()):
        return []
    return [
        *asked_for(view, analysis),
        *winners(view, analysis, ranking),
        *factorial(view, analysis),
    ]


def of_run(view: View, analyst: Analyst, analysis: Analysis) -> list[str]:
    """Return the findings of a run, most wanted first."""
    findings, noun = of_scores(view, analysis), view.noun(analysis.pairs.metric)
    for metric, pairs in analyst.tuned_pairs.items():
        if view.protocol == HONEST and pairs and metric.name not in analysis.tuned:
            means = analyst.rankings(metric)[HONEST].means
            if gaps := [means[a] - means[b] for a, b in pairs if a in means and b in means]:
                findings.append(_tuned_untested(view, metric, gaps))
    for protocol, both in analysis.inflation.items():
        if both:
            honest, leaked = fmean(i.honest for i in both), fmean(i.all.mean for i in both)
            findings.append(
                f"Under the {protocol} protocol, mean {noun} is {view.score(leaked)}, where the "
                f"same methods honestly score {view.score(honest)}."
            )
    return findings
