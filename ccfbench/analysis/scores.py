"""Analyse anyone's table of scores."""

import pandas as pd

from ccfbench.analysis.design import find_control, pairs_against, select
from ccfbench.analysis.inputs.score_table import ScoreTable
from ccfbench.analysis.inputs.splits import gather
from ccfbench.analysis.options import apparent_bounds, check_alpha
from ccfbench.analysis.questions.no_worse import no_worse
from ccfbench.analysis.questions.pairs import main_pairs
from ccfbench.analysis.questions.ranking import rank
from ccfbench.analysis.questions.recommendation import recommend
from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.stats.judge import Judge
from ccfbench.analysis.values import ROPE, Criteria, Metric
from ccfbench.plan.report_options import ReportOptions


def analyse_scores(
    table: ScoreTable,
    lower_is_better: bool = False,
    control: str | None = None,
    alpha: float = 0.05,
    options: ReportOptions | None = None,
) -> Analysis:
    """Rank and test the methods of a score table."""
    options = options or ReportOptions()
    bounds = apparent_bounds(table.cells["score"], not lower_is_better)
    metric = Metric(table.label, table.label, not lower_is_better, bounds=bounds)
    cells = select(table.cells, options.methods)
    design = pd.DataFrame(index=cells["method"].unique())
    chosen = find_control(control, design) if control else None
    rope = ROPE if options.rope is None else options.rope
    declared = tuple(pairs_against(chosen, design)) if chosen else ()
    criteria = Criteria(metric, check_alpha(alpha), rope, declared)

    found = gather(cells)
    judges = {name: Judge(evidence, criteria) for name, evidence in found.evidence.items()}
    ranking = rank(judges, criteria, found.unranked)
    pairs, notes = main_pairs(judges, ranking, chosen, criteria)
    reference = find_control(options.no_worse_than, design) if options.no_worse_than else None
    return Analysis(
        metric.name,
        alpha,
        rope,
        chosen,
        {HONEST: ranking},
        pairs,
        recommend(judges, ranking, pairs, criteria),
        no_worse=no_worse(judges, reference, design, criteria) if reference else None,
        notes=(*table.notes, *notes),
        judges=judges,
    )
