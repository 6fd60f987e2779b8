"""The first screen's words: which method to use, which are as good, and how sure that is."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from ccfbench.analysis.questions.recommendation import Recommendation
from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.values import Ranking
from ccfbench.report.formats import count, exact, listing
from ccfbench.report.view import View

MOST_NAMED = 3
MOST_DATASETS_NAMED = 4


@dataclass(frozen=True)
class Answer:
    """A few words, the sentences that explain them, and the method that they recommend."""

    headline: str
    sentences: Sequence[str] = ()
    method: str | None = None


def dataset_name(view: View, dataset: str) -> str:
    """Return a data set's name for a sentence, saying so if it is not real fraud."""
    name = view.label(dataset)
    if dataset in view.positives:
        return f"{name} ({view.positives[dataset]}, not frauds)"
    if "simulated" in view.data_labels.get(dataset, ()):
        return f"{name} (simulated)"
    return name


def on_datasets(view: View, ranking: Ranking) -> str:
    """Name the data sets that a ranking covers, or count them by kind if there are many."""
    names = ranking.datasets
    if len(names) <= MOST_DATASETS_NAMED:
        return f"on {listing(dataset_name(view, name) for name in names)}"
    kinds = Counter(ranking.within[name].kind for name in names)
    counted = ", ".join(f"{n} {kind}" for kind, n in kinds.items() if kind)
    return f"over {count(len(names), 'data set')}{f' ({counted})' if counted else ''}"


def _scores(view: View, analysis: Analysis, ranking: Ranking, chosen: Recommendation) -> str:
    metric, where = analysis.pairs.metric, on_datasets(view, ranking)
    noun, score = view.noun(metric), view.score(ranking.means[chosen.method])
    single = len(ranking.datasets) == 1
    if chosen.method == chosen.leader:
        if not single:
            return f"It ranks first in {noun} {where}, with a mean of {score}."
        best, *others = ranking.within[ranking.datasets[0]].ranked
        return f"It has {'the best ' if others else ''}{noun} {where}: {view.with_interval(best)}."
    leader = f"{view.label(chosen.leader)}, which {'is best' if single else 'ranks first'}"
    return (
        f"Its {'' if single else 'mean '}{noun} {where} is {score}, against "
        f"{view.score(ranking.means[chosen.leader])} for {leader}, and it is {chosen.reason}."
    )


def _some(view: View, methods: Sequence[str]) -> str:
    return view.listing(methods, MOST_NAMED - 1)


def _rivals(
    view: View, analysis: Analysis, ranking: Ranking, chosen: Recommendation
) -> Iterator[str]:
    several = chosen.basis == "within" and len(ranking.datasets) > 1
    leader = view.label(chosen.leader)
    # Verdicts are against the leader, which goes without saying if it is the one to use.
    as_, than, against = (
        f" {word} {leader}" if chosen.method != chosen.leader else ""
        for word in ("as", "than", "against")
    )
    if chosen.equivalent:
        close = f"to within {exact(analysis.rope)}{' on every data set' if several else ''}"
        yield f"As good{as_}, {close}: {_some(view, chosen.equivalent)}."
    if chosen.mixed:
        yield f"Better{than} on some of the data sets: {_some(view, chosen.mixed)}."
    if chosen.inconclusive:
        yield f"Too close to call{against}: {_some(view, chosen.inconclusive)}."
    if chosen.worse:
        where = " on at least one data set, and better on none" if several else ""
        worse = _some(view, chosen.worse)
        if len(chosen.worse) > MOST_NAMED:
            worse = f"{len(chosen.worse):,} of the {len(ranking.means):,} methods"
        yield f"Worse{than}{where}: {worse}."


def _detectable(
    view: View, analysis: Analysis, ranking: Ranking, chosen: Recommendation
) -> Iterator[str]:
    """Say how large a difference would have to be for the tests to find it."""
    if chosen.basis == "across":
        with_leader = [p for p in analysis.pairs.across if chosen.leader in (p.a, p.b)]
        sizes = {"these data sets": median(pair.detectable or 0.0 for pair in with_leader)}
    else:
        tested = {view.label(name): ranking.within[name].detectable for name in ranking.datasets}
        sizes = {name: size for name, size in tested.items() if size is not None}
    low, high = analysis.pairs.metric.bounds or (-math.inf, math.inf)
    if possible := [size for size in sizes.values() if 0 < size < high - low]:
        least, most = view.score(min(possible)), view.score(max(possible))
        size = least if least == most else f"{least} to {most}, depending on the data set"
        yield f"The smallest difference that could reliably be detected is about {size}."
    if blind := [name for name, size in sizes.items() if size >= high - low]:
        yield f"On {listing(blind, MOST_NAMED)}, even a large difference can go undetected."


def _certainty(
    view: View, analysis: Analysis, ranking: Ranking, chosen: Recommendation
) -> Iterator[str]:
    if chosen.basis is None:
        alone = len(ranking.means) == 1
        yield (
            "No other method is ranked." if alone else "This order is untested, and may be chance."
        )
        return
    withins = [ranking.within[name] for name in ranking.datasets]
    if chosen.equivalent or chosen.worse or chosen.mixed:
        each = " on a data set" if chosen.basis == "within" and len(withins) > 1 else ""
        risk = exact(100 * view.alpha)
        yield f"The tests keep the chance of any wrong call{each} to about {risk}%."
    yield from _detectable(view, analysis, ranking, chosen)
    if chosen.basis == "within" and any(within.splits == 1 for within in withins):
        yield "One split tests only these fitted models; several (--folds) would test the methods."


def _unranked_ahead(view: View, analysis: Analysis, ranking: Ranking, leader: str) -> Iterator[str]:
    """Name the methods that lead where they have results, but lack some."""
    sign = analysis.pairs.metric.sign
    ahead: dict[str, float] = {}
    for within in ranking.within.values():
        means = {s.method: s.mean * sign for s in within.standings if s.mean is not None}
        for method in ranking.excluded_methods:
            if method in means and leader in means:
                ahead[method] = ahead.get(method, 0.0) + means[method] - means[leader]
    if names := [method for method, lead in ahead.items() if lead > 0]:
        yield f"Unranked for missing results, but ahead where it has them: {_some(view, names)}."


def answer(view: View, analysis: Analysis, unfinished: bool = False) -> Answer:
    """Return what a reader who stops at the first screen should take away."""
    chosen, metric = analysis.recommendation, analysis.pairs.metric
    if analysis.rankings and HONEST not in analysis.rankings:
        return Answer("No honest result to choose by.")
    if chosen is None:
        reason = f"None has {view.noun(metric)} on every split."
        return Answer("No method can be ranked.", [reason])
    ranking, name = analysis.rankings[HONEST], view.label(chosen.method)
    headline = f"Use {name}."
    if len(ranking.means) == 1:
        headline = f"{name} has no rival here."
    elif unfinished:
        headline = f"So far, use {name}."
    elif len(chosen.inconclusive) >= 3 * (len(chosen.worse) + len(chosen.equivalent)):
        # Three quarters of the rivals, or more, are too close to call.
        headline = f"No clear winner; use {name}."
    sentences = [
        _scores(view, analysis, ranking, chosen),
        *_rivals(view, analysis, ranking, chosen),
        *_unranked_ahead(view, analysis, ranking, chosen.leader),
        *_certainty(view, analysis, ranking, chosen),
    ]
    return Answer(headline, sentences, chosen.method)
