"""Which methods are no worse than a reference: shown to be at most the rope behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ccfbench.analysis.design import Control, pairs_against
from ccfbench.analysis.questions.ranking import gaps_across, shared_scores
from ccfbench.analysis.stats.holm import holm
from ccfbench.analysis.stats.judge import Judge, standardised
from ccfbench.analysis.stats.ties import settled
from ccfbench.analysis.stats.wilcoxon import wilcoxon
from ccfbench.analysis.values import Criteria, MethodPair


@dataclass(frozen=True)
class OneSided:
    """A test that `a` is less than the rope behind `b`. Failing it does not make `a` worse."""

    a: str
    b: str
    difference: float
    p_value: float
    p_adjusted: float
    no_worse: bool


@dataclass(frozen=True)
class NoWorse:
    """The tests against a reference. Holm's correction covers `across`, and each data set's."""

    reference: Control
    across: tuple[OneSided, ...]
    within: dict[str, tuple[OneSided, ...]]


def _family(
    pairs: Sequence[MethodPair], gaps: np.ndarray, p: np.ndarray, ahead: np.ndarray, alpha: float
) -> tuple[OneSided, ...]:
    """Take two-sided p-values, and whether each result lies on the side that is to be shown."""
    one_sided = np.where(ahead, p / 2, 1 - p / 2)
    rows = np.column_stack([gaps, one_sided, holm(one_sided)]).tolist()
    return tuple(
        OneSided(a, b, gap, p_value, adjusted, adjusted <= alpha)
        for (a, b), (gap, p_value, adjusted) in zip(pairs, rows, strict=True)
    )


def no_worse(
    judges: Mapping[str, Judge], reference: Control, design: pd.DataFrame, criteria: Criteria
) -> NoWorse:
    """Give each method the rope as a head start, and test whether it is then ahead."""
    pairs, sign = pairs_against(reference, design), criteria.metric.sign
    within = {}
    for name, judge in judges.items():
        present, columns = judge.columns(pairs)
        if present:
            gap, error, df = judge.evidence.estimate(*columns)
            t = standardised(gap * sign + criteria.rope, error)
            within[name] = _family(present, gap, judge.p_values(t, df), t > 0, criteria.alpha)
    present, gaps = gaps_across(shared_scores(judges)[1], pairs)
    if not present:
        return NoWorse(reference, (), within)
    test = wilcoxon(settled(gaps * sign + criteria.rope, np.append(gaps, criteria.rope)))
    across = _family(
        present, gaps.mean(axis=1), test.p_value, test.rank_biserial > 0, criteria.alpha
    )
    return NoWorse(reference, across, within)
