"""Fitting one method on all labelled rows, for use on new ones."""

import math
from dataclasses import replace

from ccfbench.pipeline.decision import Decision, choose_decision, learn_calibration
from ccfbench.pipeline.measuring import review_arguments, score_arguments
from ccfbench.pipeline.method import FittedMethod
from ccfbench.pipeline.scratch import Scratch
from ccfbench.pipeline.tuning import train
from ccfbench.plan.model import Model
from ccfbench.plan.plan import Plan, PlannedData
from ccfbench.plan.scoring import method_name
from ccfbench.plan.splitting.protocol import Protocol
from ccfbench.plan.splitting.splits import Split


def all_rows(split: Split) -> Split:
    """Return a split that holds nothing out, and whose inner splits follow another's rules."""
    timing = split.timing and replace(split.timing, length=math.inf, earliest=-math.inf)
    return Split(split.kind, 0, 0, split.random_state, split.together, timing=timing)


def fitted_method(
    plan: Plan, data: PlannedData, model: Model, threshold: str, split: Split, threads: int = 1
) -> FittedMethod:
    """Fit a model on a split's training rows, and its decision on their validation rows."""
    fit, scoring, dataset = plan.fit(data, model, Protocol(), split), plan.scoring, data.dataset
    assert dataset is not None
    with Scratch.in_this_process() as scratch:
        scratch.put(data.key, dataset)
        main = train(fit.main, scratch, threads)
        calibration, known = None, {}
        if scoring.needs_validation(threshold):
            second = train(fit.validation, scratch, threads) if fit.validation else main
            held = second.held["validation"]
            scores = second.method.score_encoded(held.matrix)
            calibration = learn_calibration(scoring.calibrate, held.y, scores)
            scores = Decision(calibration).calibrated(scores)
            known = score_arguments(held.rows, held.y, scores, dataset, scoring.options)
            known |= review_arguments(held.rows, dataset, scoring.options)
        decision = choose_decision(threshold, scoring, calibration, known)
    return replace(main.method, decision=decision, name=method_name(model.name, threshold))
