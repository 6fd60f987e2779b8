"""Which pairs an analysis lists: those with the control, or else as many of all pairs as fit."""

from collections.abc import Mapping
from itertools import combinations

from ccfbench.analysis.design import Control
from ccfbench.analysis.questions.ranking import contrast, pairs_across, shared_scores
from ccfbench.analysis.stats.judge import Judge
from ccfbench.analysis.stats.power import no_rejection_possible
from ccfbench.analysis.values import Contrasts, Criteria, Ranking

# Past these many methods, all pairs are too many to list. A data set then lists those of its best.
ALL_PAIRS_ACROSS = 200
ALL_PAIRS_WITHIN = 50


def main_pairs(
    judges: Mapping[str, Judge], ranking: Ranking, control: Control | None, criteria: Criteria
) -> tuple[Contrasts, list[str]]:
    """Test each method against the control, or else all pairs; also return what was left out."""
    if control:
        found = contrast(judges, criteria.declared, criteria)
        note = f"Nothing was tested against the control {control.name}"
        if found.across or (found.within and ranking.blocks < 2):
            return found, []
        where = " across data sets" if found.within else ""
        return found, [f"{note}{where}: it has no complete, testable results beside another's."]
    methods = [*ranking.mean_ranks, *ranking.excluded_methods]
    if len(methods) <= ALL_PAIRS_WITHIN:
        return contrast(judges, list(combinations(methods, 2)), criteria), []

    within = {}
    for name, judge in judges.items():
        order = [standing.method for standing in ranking.within[name].ranked]
        if with_the_best := judge.differences([(order[0], other) for other in order[1:]]):
            within[name] = with_the_best
    pairs = list(combinations(methods, 2)) if len(methods) <= ALL_PAIRS_ACROSS else []
    across = pairs_across(shared_scores(judges)[1], pairs, criteria)
    limit, notes = None, []
    if ranking.blocks > 1:
        limit = no_rejection_possible(ranking.blocks, len(across) or 1, criteria.alpha)
        if not pairs:
            notes.append(
                f"{len(methods):,} methods make too many pairs to test across data sets. Declare "
                "a control to test against."
            )
    return Contrasts(criteria.metric, across, within, limit, criteria.rope), notes
