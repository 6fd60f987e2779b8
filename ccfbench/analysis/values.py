"""What the analyses return. A difference is always `a` minus `b`, in the metric's units."""

from dataclasses import dataclass, fields
from typing import Literal

import pandas as pd

from ccfbench.analysis.stats.friedman import Friedman

# Of `a` against `b`. A difference that is real but lies within the rope is `equivalent`.
Verdict = Literal["better", "worse", "equivalent", "inconclusive"]
MethodPair = tuple[str, str]
# By default, scores this close count as equivalent.
ROPE = 0.01


@dataclass(frozen=True)
class Metric:
    """What is compared, and which way is up. An `own` metric is a user's function."""

    name: str
    label: str
    higher_is_better: bool = True
    uses_threshold: bool = False
    bounds: tuple[float, float] | None = None
    own: bool = False

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    def winner(self, pair: MethodPair, difference: float) -> str:
        return pair[0] if difference * self.sign > 0 else pair[1]


@dataclass(frozen=True)
class Criteria:
    """How one metric is judged.

    Attributes
    ----------
    rope
        Scores this close count as equivalent.
    declared
        The pairs with the control. They were chosen beforehand, so they are a family of their own.
    """

    metric: Metric
    alpha: float = 0.05
    rope: float = ROPE
    declared: tuple[MethodPair, ...] = ()


@dataclass(frozen=True)
class Standing:
    """One method on one data set.

    Attributes
    ----------
    sd, low, high
        The standard deviation over splits, and the confidence interval of the mean.
    rank
        None if the method lacks a split that the others have.
    gap, margin
        How far it is behind the best, and the gap at which it would be separable.
    verdict
        Of this method against the best; None for the best itself, or without a test.
    in_best_set
        Whether it is not shown to be worse than the best; None without a test.
    """

    method: str
    mean: float | None
    splits: int
    sd: float | None = None
    rank: float | None = None
    gap: float | None = None
    low: float | None = None
    high: float | None = None
    margin: float | None = None
    in_best_set: bool | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Within:
    """The methods on one data set, best first, and how many splits they were compared on.

    Attributes
    ----------
    detectable
        The median of `Contrast.detectable` over the comparisons with the best.
    kind
        Such as ``real fraud`` or ``credit risk``; empty if unknown.
    """

    test: str | None
    splits: int
    standings: tuple[Standing, ...]
    detectable: float | None = None
    kind: str = ""

    @property
    def ranked(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.rank is not None]


@dataclass(frozen=True)
class Ranking:
    """Methods in order, within each data set and across those that they share.

    Attributes
    ----------
    datasets, blocks
        The data sets compared across, and how many independent ones that makes.
    mean_ranks, means
        Over those data sets, best first, for the methods that have all of them.
    groups
        Runs of methods that Nemenyi's test cannot separate.
    best_set
        The methods that cannot be separated from the first; None without a test.
    notes
        What was left out, and why a test was not made.
    """

    within: dict[str, Within]
    datasets: tuple[str, ...]
    blocks: int
    mean_ranks: dict[str, float]
    means: dict[str, float]
    friedman: Friedman | None
    critical_difference: float | None
    groups: tuple[tuple[str, ...], ...]
    best_set: tuple[str, ...] | None
    excluded_methods: tuple[str, ...]
    excluded_datasets: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Contrast:
    """Two methods, tested.

    Attributes
    ----------
    low, high
        The confidence interval of this difference alone.
    winner
        The better method, if the adjusted p-value rejects, however small the difference.
    verdict
        Allows for the whole family of comparisons.
    detectable
        The smallest true difference that would be found significant four times in five; None
        if none could be.
    """

    a: str
    b: str
    difference: float
    low: float
    high: float
    statistic: float
    p_value: float
    p_adjusted: float
    winner: str | None
    verdict: Verdict
    detectable: float | None


@dataclass(frozen=True)
class Difference(Contrast):
    """Two methods on one data set.

    Attributes
    ----------
    comparisons, margin
        The size of its family, and half the width of the interval that allows for them all.
    p_better, p_equivalent, p_worse
        The same t distribution read as a posterior: the chance that `a` is better than `b` by
        more than the rope, is within it, or is worse.
    """

    test: str
    comparisons: int
    margin: float
    p_better: float
    p_equivalent: float
    p_worse: float


@dataclass(frozen=True)
class Pair(Contrast):
    """Two methods across data sets, by Wilcoxon's test. The difference is their mean.

    Attributes
    ----------
    rank_biserial
        From -1 to 1; positive if `a` has the higher scores.
    wins, ties, losses
        Data sets on which `a` is better, equal and worse.
    """

    rank_biserial: float
    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class Contrasts:
    """Some pairs, tested across data sets as one family, and as each data set's judge has them.

    Attributes
    ----------
    limit
        Why no pair could have been significant across data sets, if none could.
    """

    metric: Metric
    across: tuple[Pair, ...]
    within: dict[str, tuple[Difference, ...]]
    limit: str | None = None
    rope: float = ROPE

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each test. `dataset` is missing for those across data sets."""
        rows = [{"dataset": None, **vars(pair)} for pair in self.across]
        for dataset, pairs in self.within.items():
            rows += [{"dataset": dataset, **vars(pair)} for pair in pairs]
        shared = ["dataset", *(field.name for field in fields(Contrast))]
        return pd.DataFrame(rows, columns=None if rows else shared)

    def _repr_html_(self) -> str:
        shown = ["dataset", "a", "b", "difference", "low", "high", "p_adjusted", "verdict"]
        frame = self.to_frame()[shown].fillna({"dataset": "across data sets"})
        return frame.to_html(index=False, max_rows=20, float_format="{:.3f}".format)
