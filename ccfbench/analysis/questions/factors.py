"""The questions of a factorial design: which level of a factor is best, and which matters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from ccfbench.analysis.design import STEPS, levels
from ccfbench.analysis.questions.holes import complete_block
from ccfbench.analysis.questions.ranking import contrast, rank
from ccfbench.analysis.stats.evidence import Evidence
from ccfbench.analysis.stats.judge import Judge
from ccfbench.analysis.stats.ties import settled
from ccfbench.analysis.values import Contrasts, Criteria, Difference, Ranking


@dataclass(frozen=True)
class Factor:
    """A factor's levels, each averaged over the same `over` combinations of the other factors.

    Attributes
    ----------
    level, baseline, added
        What the factor adds on each data set: its first-ranked level against `none`, or
        against the last-ranked if it has no `none`.
    """

    over: int
    ranking: Ranking
    pairs: Contrasts
    level: str
    baseline: str
    added: dict[str, Difference]


def factorial_part(design: pd.DataFrame) -> pd.DataFrame:
    """Return the methods that cross the factors, at the default threshold or else the first."""
    crossed = design.dropna(subset=STEPS)
    thresholds = levels(crossed, "threshold")
    chosen = ["default"] if "default" in thresholds else thresholds[:1]
    return crossed[crossed["threshold"].isin(chosen)]


def compare_levels(
    factor: str,
    design: pd.DataFrame,
    evidence: Mapping[str, Evidence],
    criteria: Criteria,
) -> Factor | None:
    """Compare a factor's levels. Every method of the design must be in all of the evidence."""
    names = levels(design, factor)
    if len(names) < 2:
        return None
    # For each choice of the other factors, the method that has each level.
    twins: dict[tuple[str, ...], dict[str, str]] = {}
    others = zip(*(design[step] for step in STEPS if step != factor), strict=True)
    for method, level, rest in zip(design.index, design[factor], others, strict=True):
        twins.setdefault(rest, {})[level] = method
    matched = list(twins.values())
    present = [[level in methods for methods in matched] for level in names]
    kept, combined = complete_block(pd.DataFrame(np.array(present), names))
    if len(kept) < 2:
        return None
    groups = {level: [matched[column][level] for column in combined] for level in kept}
    criteria = replace(criteria, declared=())
    judges = {name: Judge(scores.averaged(groups), criteria) for name, scores in evidence.items()}
    ranking = rank(judges, criteria)
    order = list(ranking.mean_ranks)
    baseline = "none" if "none" in order else order[-1]
    best = next(level for level in order if level != baseline)
    added = {}
    for dataset, judge in judges.items():
        if tests := judge.differences([(best, baseline)]):
            added[dataset] = tests[0]
    pairs = contrast(judges, list(combinations(order, 2)), criteria)
    return Factor(len(combined), ranking, pairs, best, baseline, added)


def variation(design: pd.DataFrame, evidence: Evidence) -> dict[str, float]:
    """Return the share of the variation between methods' mean scores due to each factor.

    Shares are sums of squares, taken in turn for classifier, features, sampler and selector; the
    order matters only where methods are missing. What is left is their `interaction`.
    """
    design = design[design.index.isin(evidence.methods)]
    varied = [f for f in sorted(STEPS) if len(levels(design, f)) > 1]
    if len(varied) < 2:
        return {}
    scores = evidence.means[[evidence.column[method] for method in design.index]]
    residual = pd.Series(settled(scores - scores.mean(), scores), design.index)
    total = float((residual**2).sum())
    if not total:
        return {}
    shares = {}
    for factor in varied:
        effect = residual.groupby(design[factor]).transform("mean")
        shares[factor] = float((effect**2).sum()) / total
        residual -= effect
    return shares | {"interaction": float((residual**2).sum()) / total}
