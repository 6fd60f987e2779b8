"""What a leaking protocol adds to the honest scores of the same methods."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ccfbench.analysis.stats.evidence import Evidence
from ccfbench.analysis.stats.judge import quantile


@dataclass(frozen=True)
class Excess:
    """A leaked mean, how far it lies above the honest one, and that difference's interval."""

    mean: float
    difference: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Inflation:
    """One method on one data set: leaked on `all` its test rows, and on the `real` ones alone."""

    dataset: str
    method: str
    honest: float
    all: Excess
    real: Excess | None


def _excess(honest: Evidence, leaked: Evidence, method: str, alpha: float) -> Excess | None:
    """Welch's interval on corrected variances: the two protocols do not share their test rows."""
    if method not in leaked.column:
        return None
    ours, theirs = honest.column[method], leaked.column[method]
    mean = float(leaked.means[theirs])
    difference = mean - float(honest.means[ours])
    if honest.test is None or honest.splits < 2 or leaked.splits != honest.splits:
        return Excess(mean, difference)
    variances = honest.scale * np.var([honest.draws[:, ours], leaked.draws[:, theirs]], 1, ddof=1)
    half = 0.0
    if total := variances.sum():
        df = honest.df * total**2 / (variances**2).sum()
        half = float(quantile(df, alpha) * np.sqrt(total))
    return Excess(mean, difference, difference - half, difference + half)


def inflation(
    honest: dict[str, Evidence],
    leaked: dict[str, Evidence],
    real: dict[str, Evidence],
    alpha: float,
) -> Iterator[Inflation]:
    """Compare the honest evidence with a leaking protocol's, on all test rows and on real ones."""
    for dataset in (name for name in honest if name in leaked):
        ours = honest[dataset]
        for method, mean in zip(ours.methods, ours.means.tolist(), strict=True):
            whole, part = (_excess(ours, e[dataset], method, alpha) for e in (leaked, real))
            if whole:
                yield Inflation(dataset, method, mean, whole, part)
