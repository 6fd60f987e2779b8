"""From a classifier's scores to alerts: calibration, then a cutoff, then the daily cap."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ccfbench.base.errors import NotApplicable
from ccfbench.metrics import cutoffs
from ccfbench.pipeline.calibration import Calibration
from ccfbench.pipeline.review import ReviewDays
from ccfbench.plan.grid import EXPECTED_LOSS
from ccfbench.plan.scoring import Scoring


@dataclass(frozen=True)
class Scores:
    """What a method says of some rows. It may lack `values`, or a rule for what is `flagged`."""

    values: np.ndarray | None
    flagged: np.ndarray | None
    probabilities: bool


@dataclass(frozen=True)
class Decision:
    """Rows are flagged above `cutoff`, up to `cap` a day. With neither, the classifier decides.

    Attributes
    ----------
    by_loss
        Whether rows are ranked, and cut off, by probability times amount in place of score.
    risk
        What makes that probability of a score, if `calibration` has not.
    """

    calibration: Calibration | None = None
    cutoff: float | None = None
    cap: int | None = None
    by_loss: bool = False
    risk: Calibration | None = None

    @property
    def description(self) -> str:
        if self.cap:
            ranked = "expected losses (probability × amount)" if self.by_loss else "scores"
            above = "" if self.cutoff is None else f" above {self.cutoff:.6g}"
            return f"It flags each day's highest {ranked}{above}, {self.cap:,} at most."
        if self.cutoff is not None:
            return f"It flags scores above {self.cutoff:.6g}."
        if self.calibration:
            return "It flags calibrated probabilities above 0.5."
        return "It flags by the classifier's own decision."

    def calibrated(self, scores: Scores) -> Scores:
        if scores.values is None or self.calibration is None:
            return scores
        values = self.calibration.apply(scores.values)
        return Scores(values, values > 0.5, probabilities=True)

    def places(self, calibrated: Scores, days: ReviewDays) -> np.ndarray:
        """Return each row's place in its day's list; infinity if it is not worth an alert."""
        priority, cutoff = calibrated.values, self.cutoff
        if priority is None:
            priority, cutoff = np.asarray(calibrated.flagged, dtype=float), 0.5
        if self.by_loss:
            probability = self.risk.apply(priority) if self.risk else priority
            priority = probability * np.fmax(days.amounts, 0)
        places = days.places(priority)
        return places if cutoff is None else np.where(priority > cutoff, places, np.inf)

    def apply(self, scores: Scores, days: ReviewDays | None = None) -> Scores:
        """Return the calibrated scores with their flags. A cap needs the rows' `days`."""
        scores = self.calibrated(scores)
        if self.cap:
            assert days is not None
            return replace(scores, flagged=self.places(scores, days) < days.allowance(self.cap))
        if self.cutoff is None or scores.values is None:
            return scores
        return replace(scores, flagged=scores.values > self.cutoff)


def learn_calibration(kind: str, y: np.ndarray, scores: Scores) -> Calibration | None:
    if kind == "none" or scores.values is None:
        return None
    return Calibration.learn(kind, y, scores.values, scores.probabilities)


def choose_decision(
    threshold: str, scoring: Scoring, calibration: Calibration | None, validation: dict[str, Any]
) -> Decision:
    """Return a threshold's decision, given the metrics' arguments on calibrated validation rows."""
    decision = Decision(calibration, cap=scoring.options.alerts_per_day)
    if threshold == "default":
        return decision
    y, scores = validation["y_true"], validation["y_score"]
    if scores is None:
        raise NotApplicable("The classifier gives labels only, so it has no threshold to tune.")
    if threshold != EXPECTED_LOSS:
        return replace(decision, cutoff=_cutoff(threshold, decision.cap, validation))
    # An isotonic fit uses only the order of the scores, so their scale does not matter.
    risk = None if calibration else Calibration.learn("isotonic", y, scores, probabilities=False)
    return replace(decision, cutoff=scoring.options.alert_cost, by_loss=True, risk=risk)


def _cutoff(threshold: str, cap: int | None, validation: dict[str, Any]) -> float:
    y, scores, amounts = validation["y_true"], validation["y_score"], validation["amounts"]
    if threshold == "f1":
        return cutoffs.best_f1(y, scores)
    if threshold != "cost":
        return cutoffs.alert_rate(scores, float(threshold.removeprefix("alert-")))
    if amounts is None:
        raise NotApplicable(
            "The cost threshold needs an amount for every row. Name the column with --amount."
        )
    if cap:
        # Rows beyond the cap are never checked, so they neither save nor cost anything.
        days = validation["review_days"]
        listed = days.places(scores) < days.allowance(cap)
        if not listed.any():
            raise NotApplicable("The validation rows span too little of a day to have an alert.")
        y, scores, amounts = y[listed], scores[listed], amounts[listed]
    return cutoffs.least_cost(y, scores, amounts, validation["alert_cost"])
