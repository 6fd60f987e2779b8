"""A whole analysis, as Python users and `stats.json` see it."""

import html
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from typing import Any

import pandas as pd

from ccfbench.analysis.design import Control
from ccfbench.analysis.questions.factors import Factor
from ccfbench.analysis.questions.inflation import Inflation
from ccfbench.analysis.questions.no_worse import NoWorse
from ccfbench.analysis.questions.recommendation import Recommendation
from ccfbench.analysis.stats.judge import Judge
from ccfbench.analysis.values import Contrasts, Ranking

HONEST = "honest"
LEADERBOARD = ["method", "protocol", "mean", "mean_rank", "splits", "datasets", "in_best_set"]


@dataclass(frozen=True, repr=False)
class Analysis:
    """Every ranking and test of one metric. Only the honest protocol is tested.

    Attributes
    ----------
    rankings
        By protocol, honest first.
    pairs
        Each method against the control or, without one, all pairs; see `Contrasts.to_frame`.
    recommendation
        The method to use; None if no honest result can be ranked.
    no_worse
        The tests that the option `no_worse_than` asks for.
    kinds
        The ranking on each kind of data set, if there are several kinds.
    factors
        The levels of `classifier`, `features`, `sampler` and `selector`, where there are several.
    features, resampling
        Each set of features, and each sampler, against none, all else being equal.
    tuned
        The same with both sides' thresholds tuned, by metric (`f1`, `savings`).
    variation
        By data set, each factor's share of the variation between methods.
    inflation
        By leaking protocol, what it adds to each honest score.
    judges
        By data set, what tests any two methods. Not in `stats.json`.
    """

    metric: str
    alpha: float
    rope: float
    control: Control | None
    rankings: dict[str, Ranking]
    pairs: Contrasts
    recommendation: Recommendation | None = None
    no_worse: NoWorse | None = None
    kinds: dict[str, Ranking] = field(default_factory=dict)
    factors: dict[str, Factor] = field(default_factory=dict)
    features: Contrasts | None = None
    resampling: Contrasts | None = None
    tuned: dict[str, Contrasts] = field(default_factory=dict)
    variation: dict[str, dict[str, float]] = field(default_factory=dict)
    inflation: dict[str, list[Inflation]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    judges: dict[str, Judge] = field(default_factory=dict)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row per method and protocol, best first; see `leaderboard`."""
        return leaderboard(self.rankings)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of `stats.json`: plain values, with None for what is undefined."""
        honest = self.rankings.get(HONEST)
        headline = {
            "mean_ranks": honest.mean_ranks if honest else {},
            "friedman": honest.friedman if honest else None,
            "critical_difference": honest.critical_difference if honest else None,
            "n_datasets": honest.blocks if honest else 0,
            "pairs": self.pairs.across,
            "pairs_within": self.pairs.within,
            "detectable": {n: w.detectable for n, w in honest.within.items()} if honest else {},
            "no_rejection_possible": self.pairs.limit,
            "notes": [*self.notes, *(honest.notes if honest else ())],
        }
        rest = {name: value for name, value in vars(self).items() if name not in headline}
        del rest["judges"]
        return dict(_plain(headline | rest))

    def to_json(self) -> str:
        """Return the text of `stats.json`."""
        return json.dumps(self.to_dict(), indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    def __repr__(self) -> str:
        return f"Analysis of {self.metric}\n{self.leaderboard}"

    def _repr_html_(self) -> str:
        title = f"Analysis of {self.pairs.metric.label}"
        if self.recommendation:
            title += f": use {self.recommendation.method}"
        board = self.leaderboard.to_html(index=False, max_rows=20, float_format="{:.3f}".format)
        tests = self.pairs._repr_html_() if self.pairs.across or self.pairs.within else ""
        return f"<p><b>{html.escape(title)}</b></p>{board}{tests}"


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if value is None or isinstance(value, str | int):
        return value
    return _plain(vars(value)) if is_dataclass(value) else value


def leaderboard(rankings: Mapping[str, Ranking]) -> pd.DataFrame:
    """Return the methods of each protocol by mean rank, then those that cannot be ranked.

    `mean` is over data sets, and `splits` counts the splits behind it. An unranked method has
    no `mean_rank`, and a `mean` of whatever it completed.
    """
    rows = []
    for protocol, ranking in rankings.items():
        scored: dict[str, list] = {m: [] for m in [*ranking.mean_ranks, *ranking.excluded_methods]}
        for dataset, within in ranking.within.items():
            for standing in within.standings:
                counted = dataset in ranking.datasets or standing.method not in ranking.means
                if counted and standing.mean is not None:
                    scored[standing.method].append(standing)
        best_set = set(ranking.best_set or ())
        for method, found in scored.items():
            mean = sum(s.mean for s in found) / len(found) if found else math.nan
            mean = ranking.means.get(method, mean)
            place = ranking.mean_ranks.get(method, math.nan)
            splits = sum(s.splits for s in found)
            marked = method in best_set if best_set and method in ranking.means else None
            rows.append((method, protocol, mean, place, splits, len(found), marked))
    return pd.DataFrame(rows, columns=LEADERBOARD).astype({"in_best_set": "boolean"})
