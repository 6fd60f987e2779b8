"""What a confusion matrix must meet, and how far that can vary over a box of matrices.

A box is a pair of arrays, the least and the most of TP, FN, FP and TN, each of shape (4, boxes).
Every measure moves one way with each count, so two corners of a box bound it exactly.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ccfbench.claims.claim import Score
from ccfbench.metrics import confusion

# Whether a measure rises with TP, FN, FP and TN. A score rises with the right answers.
_OF_A_SCORE = (True, False, False, True)
_OF_AN_ERROR = (False, True, True, False)
_RISES = {
    **dict.fromkeys(("fpr", "fnr", "error_rate", "lr_minus"), _OF_AN_ERROR),
    "fraud_rate": (True, True, False, False),
    **dict.fromkeys(("rows", "frauds", "legitimate"), (True, True, True, True)),
}
_SIZES = {"rows": slice(0, 4), "frauds": slice(0, 2), "legitimate": slice(2, 4)}
_SAME_FOR_BOTH_CLASSES = ("accuracy", "error_rate", "mcc", "balanced_accuracy", "g_mean")
_UNBOUNDED = ("lr_plus", "lr_minus")
_TRACE = 1e-60


def measure(name: str, counts: np.ndarray) -> np.ndarray:
    """Return a score or a size. An undefined score is 0, as scikit-learn prints it."""
    if name in _SIZES:
        return counts[_SIZES[name]].sum(axis=0)
    # A trace of error leaves no ratio undefined, and keeps each measure moving one way.
    tp, fn, fp, tn = counts[0], counts[1] + _TRACE, counts[2] + _TRACE, counts[3]
    if name == "fraud_rate":
        return (tp + fn) / (tp + fn + fp + tn)
    return _bounded(name, getattr(confusion, name)(tp, fn, fp, tn))


def _bounded(name: str, value: Any) -> Any:
    """Take a likelihood ratio as odds, and return their share. The search needs finite ranges."""
    return 1 - 1 / (1 + np.maximum(value, 0)) if name in _UNBOUNDED else value


@dataclass(frozen=True)
class Condition:
    """A measure must lie from `low` to `high`.

    Attributes
    ----------
    fraud_weight
        The measure is a mean over both classes as the positive one, and fraud has this weight.
        None weighs each class by its size.
    """

    name: str
    low: float
    high: float
    fraud_weight: float | None = 1.0

    @property
    def is_of_size(self) -> bool:
        return self.name in _SIZES

    def mirrored(self) -> "Condition":
        """Return the same condition for matrices whose classes are swapped."""
        if self.name == "fraud_rate":
            return replace(self, low=1 - self.high, high=1 - self.low)
        if self.is_of_size:
            other = {"frauds": "legitimate", "legitimate": "frauds"}
            return replace(self, name=other.get(self.name, self.name))
        if self.name in _SAME_FOR_BOTH_CLASSES or self.fraud_weight is None:
            return self
        return replace(self, fraud_weight=1 - self.fraud_weight)

    def bounds(self, least: np.ndarray, most: np.ndarray) -> np.ndarray:
        """Return the lowest and the highest value in each box, as two rows."""
        corners = _corners(self.name, least, most)
        if self.fraud_weight == 1:
            return measure(self.name, corners)
        legitimate = measure(self.name, corners[::-1])
        if self.fraud_weight == 0:
            return legitimate
        gap = measure(self.name, corners) - legitimate
        if self.fraud_weight is not None:
            return legitimate + self.fraud_weight * gap
        weights = measure("fraud_rate", _corners("fraud_rate", least, most))
        return legitimate + np.array([(weights * gap[0]).min(0), (weights * gap[1]).max(0)])


def _corners(name: str, least: np.ndarray, most: np.ndarray) -> np.ndarray:
    """Return the corners where a measure is lowest and highest, with shape (4, 2, boxes)."""
    return np.array(
        [
            (few, many) if rises else (many, few)
            for few, many, rises in zip(least, most, _RISES.get(name, _OF_A_SCORE), strict=True)
        ]
    )


@dataclass(frozen=True)
class Average:
    """A way to make one score from two classes.

    Attributes
    ----------
    equals
        Scores that this average turns into another one.
    plain
        Scores that stay the fraud class's, because libraries have no average of them.
    """

    name: str
    words: str
    fraud_weight: float | None
    equals: dict[str, str] = field(default_factory=dict, hash=False)
    plain: tuple[str, ...] = ()

    def conditions(self, scores: Iterable[Score]) -> tuple[Condition, ...]:
        """Return one condition for each distinct measure. It is empty if its scores disagree."""
        ranges: dict[tuple[str, float | None], tuple[float, float]] = {}
        for score in scores:
            name = score.name
            if name not in self.plain:
                name = self.equals.get(name, name)
            is_averaged = name not in (*self.plain, *_SAME_FOR_BOTH_CLASSES)
            key = name, self.fraud_weight if is_averaged else 1.0
            low, high = ranges.get(key, (-np.inf, np.inf))
            ranges[key] = max(low, _bounded(name, score.low)), min(high, _bounded(name, score.high))
        return tuple(Condition(name, *ends, weight) for (name, weight), ends in ranges.items())


FRAUD = Average("fraud", "with fraud as the positive class", 1.0)
LEGITIMATE = Average("legitimate", "with the legitimate class as the positive one", 0.0)
WEIGHTED = Average(
    "weighted", "as averages of both classes, weighted by their sizes", None, {"recall": "accuracy"}
)
MACRO = Average(
    "macro",
    "as macro averages of both classes",
    0.5,
    dict.fromkeys(("recall", "specificity"), "balanced_accuracy"),
)
MICRO = Average(
    "micro",
    "as micro averages of both classes, which all equal the accuracy",
    1.0,
    dict.fromkeys(("precision", "recall", "specificity", "f1"), "accuracy"),
)
