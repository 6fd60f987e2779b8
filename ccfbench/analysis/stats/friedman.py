"""Friedman's test on ranks within data sets, and Nemenyi's critical difference."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special


@dataclass(frozen=True)
class FTest:
    """Iman and Davenport's form of the test."""

    statistic: float
    p_value: float
    df: tuple[int, int]


@dataclass(frozen=True)
class Friedman:
    """Whether methods rank alike. `kendall_w`, from 0 to 1, is how far the data sets agree."""

    statistic: float
    p_value: float
    df: int
    iman_davenport: FTest
    kendall_w: float

    def rejects(self, alpha: float) -> bool:
        """Both forms must reject, since the F form is too ready to with few data sets."""
        return max(self.p_value, self.iman_davenport.p_value) <= alpha


def friedman(ranks: np.ndarray, tie_correction: bool = True) -> Friedman:
    """Test a table of ranks with a row per data set and at least two rows and columns.

    The statistic is that of `scipy.stats.friedmanchisquare`, except that it is 0, not NaN,
    when everything ties. Papers often print it without the `tie_correction`.
    """
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    spread = float((centred**2).sum()) if tie_correction else n * k * (k * k - 1) / 12
    agreement = min(1.0, float((centred.sum(axis=0) ** 2).sum()) / (n * spread)) if spread else 0.0
    chi2 = agreement * n * (k - 1)
    df = (k - 1, (k - 1) * (n - 1))
    f = (n - 1) * agreement / (1 - agreement) if agreement < 1 else math.inf
    # No result is rarer than all data sets agreeing, though the F distribution says 0 there.
    rarest = math.exp((1 - n) * math.lgamma(k + 1))
    f_test = FTest(f, max(float(special.fdtrc(*df, f)), rarest), df)
    return Friedman(chi2, float(special.chdtrc(k - 1, chi2)), k - 1, f_test, agreement)


def _range_quantile(k: int, chance: float) -> float:
    """Return the range within which `k` standard normal values lie with this chance.

    It is ``scipy.stats.studentized_range`` at infinite degrees of freedom. Importing that takes
    longer than a small report's whole analysis.
    """
    highest, step = np.linspace(-10, 10, 1001, retstep=True)
    weights = k * step * np.exp(-(highest**2) / 2) / math.sqrt(2 * math.pi)
    low, high = 0.0, 20.0
    for _ in range(50):
        middle = (low + high) / 2
        within = weights @ (special.ndtr(highest) - special.ndtr(highest - middle)) ** (k - 1)
        low, high = (middle, high) if within < chance else (low, middle)
    return low


@cache
def critical_difference(n_methods: int, n_datasets: int, alpha: float) -> float:
    """Return the least gap in mean rank that Nemenyi's test calls significant."""
    q = _range_quantile(n_methods, 1 - alpha)
    return q * math.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets))


def inseparable_groups(mean_ranks: Mapping[str, float], gap: float) -> list[tuple[str, ...]]:
    """Return the longest runs of two or more methods whose mean ranks lie within `gap`.

    >>> inseparable_groups({"a": 1.0, "b": 1.8, "c": 2.6, "d": 4.0}, gap=1.0)
    [('a', 'b'), ('b', 'c')]
    """
    names = sorted(mean_ranks, key=mean_ranks.__getitem__)
    values = np.array([mean_ranks[name] for name in names])
    ends = np.searchsorted(values, values + gap, "left")
    return [
        tuple(names[start:end])
        for start, end in enumerate(ends)
        if end - start > 1 and (start == 0 or end > ends[start - 1])
    ]
