"""The range of values that would reproduce a published number."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ccfbench.base.errors import UserError
from ccfbench.catalog.metrics import COUNTS
from ccfbench.studies.keys import EXPERIMENT_FIELDS, Key, spelled
from ccfbench.studies.published import Number
from ccfbench.studies.quantities import OF_COUNTS, from_counts
from ccfbench.studies.results import StudyResults, Value
from ccfbench.studies.schema import Band, Rule
from ccfbench.studies.study import Study

# Spares a value on the edge of its range from floating-point error.
ROUND_OFF = 1e-9
# The share of further runs of the same method that a band from the spread should admit.
COVERAGE = 0.95
# Each count as a rate, and the two counts of its class.
AS_RATES = {
    "tp": ("recall", ("tp", "fn")),
    "fn": ("fnr", ("tp", "fn")),
    "fp": ("fpr", ("fp", "tn")),
    "tn": ("specificity", ("fp", "tn")),
}


class Tolerance(NamedTuple):
    """The ends of the range, the rule behind it in words, and the rule's note."""

    lowest: float
    highest: float
    words: str
    note: str = ""

    def admits(self, value: float) -> bool:
        return self.lowest - ROUND_OFF <= value <= self.highest + ROUND_OFF


def published_counts(study: Study, key: Key) -> dict[str, float]:
    """Return those counts of a key's method that any table prints, corrected."""
    wanted = {field: key[field] for field in EXPERIMENT_FIELDS if field in key}
    return {
        number.key["metric"]: number.target.value
        for number in study.numbers
        if number.key["metric"] in COUNTS and wanted.items() <= number.key.items()
    }


def _in_words(band: Band, percentage: bool = False) -> str:
    absolute = f"±{band.absolute * 100:g} points" if percentage else f"±{band.absolute:g}"
    parts = [absolute] if band.absolute else []
    if band.relative:
        parts.append(f"±{band.relative * 100:g}%")
    return " or ".join(parts) or "exact"


def _reach(metric: str, counts: dict[str, float], by_tp: float, by_fp: float) -> list[float]:
    """Return how far down and up a metric can move, if TP and FP move by so many rows."""
    frauds, legitimate = counts["tp"] + counts["fn"], counts["fp"] + counts["tn"]

    def moved(better: int) -> float:
        tp = min(max(counts["tp"] + better * by_tp, 0), frauds)
        fp = min(max(counts["fp"] - better * by_fp, 0), legitimate)
        return from_counts(metric, {"tp": tp, "fn": frauds - tp, "fp": fp, "tn": legitimate - fp})

    # Every metric of counts gets better with more TP and fewer FP, so two corners bound it.
    return sorted(float(moved(better) - moved(0)) for better in (-1, 1))


def _through_counts(study: Study, number: Number, rule: Rule) -> Tolerance:
    metric, counts = study.reading(number.key)["metric"], published_counts(study, number.key)
    if metric not in OF_COUNTS or len(counts) < len(COUNTS):
        raise UserError(
            f"A rule with `tp` or `fp` covers {spelled(number.key)}, which does not follow from "
            "four published counts. Put a rule with `within` for it before that one."
        )
    bands = {"tp": rule.tp or Band(), "fp": rule.fp or Band()}
    low, high = _reach(metric, counts, *(bands[name].around(counts[name]) for name in bands))
    value, rounding = number.target.value, number.target.last_digit
    words = ", ".join(f"{name.upper()} {_in_words(band)}" for name, band in bands.items())
    lowest, highest = float(value + low - rounding), float(value + high + rounding)
    return Tolerance(lowest, highest, words, rule.note)


def our_value(study: Study, number: Number, results: StudyResults) -> Value:
    """Return our counterpart of a published number.

    Under a rule with `spread`, the splits may differ in their class sizes. A count is then our
    rate on the paper's class size, so that TP stands or falls with the share of missed frauds.
    """
    key, rule = study.reading(number.key), study.rule(number.key)
    ours = results.value(key)
    if ours.value is None or not (rule and rule.spread and key["metric"] in COUNTS):
        return ours
    rate, parts = AS_RATES[key["metric"]]
    counts = published_counts(study, number.key)
    if not counts.keys() >= set(parts):
        return ours
    size = sum(counts[part] for part in parts)
    draws = tuple(round(size * draw, 6) for draw in results.value(key | {"metric": rate}).draws)
    return replace(ours, value=float(np.mean(draws)), draws=draws)


def _from_spread(study: Study, number: Number, rule: Rule, ours: Value) -> Tolerance:
    """Return the prediction interval of one more run, centred on the published number.

    Its width follows our errors, not the score: 99.98% and 99.90% are far apart.
    """
    metric, counts = study.reading(number.key)["metric"], published_counts(study, number.key)
    centre, width = number.target.value, number.target.last_digit
    one_row = [0.0, 0.0]
    if metric in OF_COUNTS and len(counts) == len(COUNTS):
        # Near 100%, the printed digits hide most of the error rate; the paper's counts do not.
        unrounded = float(from_counts(metric, counts))
        if abs(unrounded - centre) <= width:
            centre, width = unrounded, 0.0
        if ours.is_random:
            # A few equal counts do not show that the next run's could not be one row off.
            one_row = _reach(metric, counts, 1, 1)
    draws, n = ours.draws, len(ours.draws)
    if n > 1 and np.isfinite(draws).all():
        quantile = stdtrit(n - 1, (1 + COVERAGE) / 2)
        width += float(quantile * np.std(draws, ddof=1) * math.sqrt(1 + 1 / n))
    words = f"where {COVERAGE:.0%} of further runs would lie, from the spread of our {n} runs"
    lowest, highest = centre + min(-width, one_row[0]), centre + max(width, one_row[1])
    return Tolerance(lowest, highest, words, rule.note)


def tolerance(study: Study, number: Number, ours: Value | None = None) -> Tolerance | str:
    """Return a number's tolerance, or the reason why it has none."""
    rule, target = study.rule(number.key), number.target
    if rule is None and number.key["source"]:
        return "Quoted from another paper, whose split and settings are not given."
    if rule is None:
        width, words = target.last_digit, "the last printed digit" if target.last_digit else "exact"
    elif rule.within:
        width, words = rule.within.around(target.value), _in_words(rule.within, target.scale > 1)
    elif rule.spread:
        return _from_spread(study, number, rule, ours or Value(None))
    else:
        return rule.not_comparable or _through_counts(study, number, rule)
    return Tolerance(target.value - width, target.value + width, words, rule.note if rule else "")
