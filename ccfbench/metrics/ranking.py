"""Metrics of the order that scores put rows in. All of them share one sort."""

import numpy as np
from numpy.typing import ArrayLike


class Ranking:
    """The scores of each class, sorted, with the counts at every distinct fraud score.

    Attributes
    ----------
    levels
        The frauds' distinct scores, highest first.
    tp, fp
        Frauds and legitimate rows that score at least each level.
    fp_above
        Legitimate rows that score more than each level.
    """

    def __init__(self, y_true: np.ndarray, y_score: np.ndarray) -> None:
        is_fraud = np.asarray(y_true, dtype=bool)
        self.frauds = np.sort(y_score[is_fraud])
        self.legitimate = np.sort(y_score[~is_fraud])
        levels, tied = np.unique(self.frauds, return_counts=True)
        self.levels, self.tied = levels[::-1], tied[::-1]
        self.tp = np.cumsum(self.tied)
        self.fp = len(self.legitimate) - np.searchsorted(self.legitimate, levels, "left")[::-1]
        self.fp_above = (
            len(self.legitimate) - np.searchsorted(self.legitimate, levels, "right")[::-1]
        )
        self.has_both_classes = len(self.frauds) > 0 and len(self.legitimate) > 0


def average_precision(ranking: Ranking) -> float:
    """Precision at each fraud's score, averaged over the frauds; no interpolation.

    >>> average_precision(Ranking(np.arange(1000) < 10, np.zeros(1000)))
    0.01
    """
    if not ranking.has_both_classes:
        return np.nan
    return float(np.average(ranking.tp / (ranking.tp + ranking.fp), weights=ranking.tied))


def roc_auc(ranking: Ranking) -> float:
    """The chance that a fraud outscores a legitimate row, ties counting half."""
    if not ranking.has_both_classes:
        return np.nan
    beaten_by = np.average((ranking.fp + ranking.fp_above) / 2, weights=ranking.tied)
    return float(1 - beaten_by / len(ranking.legitimate))


def share_in_top(k: int, above: ArrayLike, tied: ArrayLike) -> np.ndarray:
    """The chance that a row is among the top k, if ties are broken at random."""
    return np.clip(np.subtract(k, above) / tied, 0, 1)


def precision_at_k(ranking: Ranking, k: int) -> float:
    """The share of frauds among the k highest scores, or among all rows if there are fewer."""
    if not ranking.has_both_classes:
        return np.nan
    above = ranking.tp - ranking.tied + ranking.fp_above
    found = ranking.tied @ share_in_top(k, above, ranking.tp + ranking.fp - above)
    return float(found / min(k, len(ranking.frauds) + len(ranking.legitimate)))


def recall_at_fpr(ranking: Ranking, fpr: float) -> float:
    """The highest recall of any cutoff whose false-positive rate is at most `fpr`."""
    if not ranking.has_both_classes:
        return np.nan
    allowed = ranking.fp / len(ranking.legitimate) <= fpr
    return float(ranking.tp[allowed].max(initial=0) / len(ranking.frauds))
