"""How a model's ranking holds up with its age: the time since its last training row could occur.

A run scores each model on one window only, so the ages reach from the label delay to the delay
plus a window.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ccfbench.analysis.stats.judge import quantile
from ccfbench.base.durations import DAY
from ccfbench.metrics.ranking import Ranking, average_precision

MOST_STEPS = 6


@dataclass(frozen=True)
class Decay:
    """Average precision by age, in days.

    Attributes
    ----------
    by_age
        For the middle of each step of age, the `mean` over windows and its standard error, `sem`.
    youngest, middle, oldest
        The ages that were seen, and where they are divided into halves.
    change, margin
        The older half less the younger, as a mean over windows, and half the width of its
        interval. NaN if too few windows have frauds in both.
    """

    by_age: pd.DataFrame
    youngest: float
    middle: float
    oldest: float
    change: float
    margin: float


def _precision(rows: pd.DataFrame, part: np.ndarray) -> pd.DataFrame:
    """Return average precision with a row per window and a column per part."""

    def of(group: pd.DataFrame) -> float:
        ranking = Ranking(group["label"].to_numpy(), group["score"].to_numpy())
        return average_precision(ranking) if ranking.has_both_classes else math.nan

    return rows.groupby(["fold", part])[["label", "score"]].apply(of).unstack()


def _divisions(longest: float) -> tuple[float, float, float]:
    """Return the days that the ages span, those of one step, and those of the younger half."""
    if longest < 1:
        part_of_a_day = float(np.nextafter(longest, 1))
        return part_of_a_day, part_of_a_day / MOST_STEPS, part_of_a_day / 2
    # Whole days keep the hours of the day from passing for age.
    days = math.floor(longest) + 1
    return days, math.ceil(days / MOST_STEPS), days // 2


def decay(rows: pd.DataFrame, starts: Sequence[float], delay: float, alpha: float) -> Decay | None:
    """Return the decay in one method's `decided_rows`; None if they have one age, or no scores."""
    elapsed = (rows["time"].to_numpy() - np.asarray(starts)[rows["fold"]]) / DAY
    if rows["score"].isna().any() or np.ptp(elapsed) == 0:
        return None
    span, width, half = _divisions(elapsed.max())
    youngest = delay / DAY
    begins = elapsed // width * width
    steps = _precision(rows, youngest + (begins + np.minimum(begins + width, span)) / 2)
    by_age = pd.DataFrame({"mean": steps.mean(), "sem": steps.sem()}).dropna(subset="mean")
    halves = _precision(rows, (elapsed >= half).astype(int)).reindex(columns=[0, 1])
    changes = (halves[1] - halves[0]).dropna()
    margin = quantile(len(changes) - 1, alpha) * changes.sem() if len(changes) > 1 else math.nan
    return Decay(by_age, youngest, youngest + half, youngest + span, changes.mean(), float(margin))
