"""Wilcoxon's signed-rank test, with zero differences split between both sides."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

EXACT_UP_TO = 50


@dataclass(frozen=True)
class SignedRanks:
    """Two-sided tests of paired scores: each field has a value for each test.

    Attributes
    ----------
    statistic
        T, the smaller of the two rank sums.
    rank_biserial
        The effect size, from -1 to 1: the difference of the rank sums over their total.
    """

    statistic: np.ndarray
    rank_biserial: np.ndarray
    p_value: np.ndarray


def wilcoxon(differences: np.ndarray) -> SignedRanks:
    """Test each row of differences, in which round-off must already be `settled`.

    SciPy's exact distribution assumes that there are no ties; this one allows them.
    """
    # Twice the mean rank of a tie is a whole number.
    doubled = (2 * pd.DataFrame(np.abs(differences)).rank(axis=1).to_numpy()).astype(int)
    above, below = ((doubled * side).sum(axis=1) for side in (differences > 0, differences < 0))
    total = doubled.sum(axis=1)
    shared, smaller = (total - above - below) / 2, np.minimum(above, below)
    signed = np.sort(doubled * (differences != 0), axis=1).tolist()
    p = [
        _p_value(tuple(filter(None, ranks)), rank_sum)
        for ranks, rank_sum in zip(signed, smaller.tolist(), strict=True)
    ]
    return SignedRanks((smaller + shared) / 2, (above - below) / total, np.array(p))


def _p_value(ranks: tuple[int, ...], smaller_sum: int) -> float:
    """Return the chance of so uneven a split of the ranks that have a sign.

    It is exact for up to 50 of those, and beyond that the normal limit of the same distribution.
    """
    if len(ranks) <= EXACT_UP_TO:
        return min(1.0, 2 * float(_rank_sum_cdf(ranks)[smaller_sum]))
    z = (sum(ranks) - 2 * smaller_sum) / math.hypot(*ranks)
    return math.erfc(z / math.sqrt(2))


@lru_cache(maxsize=1024)
def _rank_sum_cdf(ranks: tuple[int, ...]) -> np.ndarray:
    """The distribution of the sum of a random subset of the ranks."""
    chances = np.zeros(sum(ranks) + 1)
    chances[0] = 1
    for rank in ranks:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return np.cumsum(chances)
