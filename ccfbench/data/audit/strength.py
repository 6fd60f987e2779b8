"""How much one column, on its own, says about the label."""

from dataclasses import dataclass

import numpy as np

_SAMPLE_PER_CLASS = 100_000
_FEW_VALUES = 50
_PURE = 0.99
_PURE_ROWS = 10


@dataclass(frozen=True)
class Strength:
    """The best that one cut through a column achieves.

    Attributes
    ----------
    mcc, roc_auc
        Matthews correlation at the best cut, and the area under the curve over all cuts.
    pure_share
        The share of frauds past a cut beyond which nearly every row is a fraud.
    """

    mcc: float
    roc_auc: float
    pure_share: float


class StrengthMeter:
    """Measures columns against one set of labels, on a fixed sample if there are many rows.

    A column is reduced to the frauds and the legitimate rows at each of its values. Every way of
    ranking the rows is then an order of those counts.
    """

    def __init__(self, y: np.ndarray) -> None:
        rng = np.random.default_rng(0)
        classes = [np.flatnonzero(y == label) for label in (0, 1)]
        self._legitimate, self._frauds = (
            np.sort(rng.permutation(rows)[:_SAMPLE_PER_CLASS]) for rows in classes
        )
        self._rows = np.concatenate([self._legitimate, self._frauds])
        self._legitimate_weight = len(classes[0]) / len(self._legitimate)
        self._fraud_weight = len(classes[1]) / len(self._frauds)

    def measure(self, values: np.ndarray, as_levels: bool) -> Strength:
        """Try the orders in which a column can rank rows, and keep the best of each measure.

        `values` are numbers with NaN for a blank, or with `as_levels` any codes.
        """
        distinct, rows = np.unique(values[self._rows], return_counts=True)
        places = np.searchsorted(distinct, np.sort(values[self._frauds]))
        frauds = np.bincount(places, minlength=len(distinct))
        counts = np.array([frauds, rows - frauds], dtype=float)
        orders = []
        if not as_levels:
            orders.append(counts)
            blank = bool(np.isnan(distinct[-1]))
            if blank:
                # Sorting put the blanks above the largest value; try below the smallest too.
                orders.append(np.concatenate([counts[:, -1:], counts[:, :-1]], axis=1))
            # A common value may be a filler, such as 0 for "no chargeback".
            filled = rows[:-1] if blank and len(rows) > 1 else rows
            commonest = filled.argmax()
            if rows[commonest] >= _PURE_ROWS:
                filler = counts[:, commonest]
                orders.append(np.array([filler, counts.sum(axis=1) - filler]).T)
        results = [self._cuts(order, both_ways=True) for order in orders]
        if as_levels or len(distinct) <= _FEW_VALUES:
            results.append(self._cuts(self._by_fraud_rate_of_others(counts), both_ways=False))
        return Strength(*map(max, zip(*results, strict=True)))

    def _by_fraud_rate_of_others(self, counts: np.ndarray) -> np.ndarray:
        """Rank a row by the other rows of its level, or else any id would look perfect."""
        frauds, legitimate = counts
        others = frauds + legitimate - 1
        # The first line is what a fraud sees of its level, the second what a legitimate row sees.
        rates = np.array([frauds - 1, frauds]) / np.maximum(others, 1)
        rates[:, others == 0] = len(self._frauds) / len(self._rows)
        distinct, rank = np.unique(-rates.ravel(), return_inverse=True)
        rank = rank.reshape(2, -1)
        return np.array([np.bincount(rank[i], counts[i], len(distinct)) for i in (0, 1)])

    def _cuts(self, counts: np.ndarray, both_ways: bool) -> tuple[float, float, float]:
        """Measure flagging the first groups; with `both_ways`, also flagging the last."""
        caught, alarms = counts.cumsum(axis=1)
        tp, fp = caught * self._fraud_weight, alarms * self._legitimate_weight
        frauds, legitimate = tp[-1], fp[-1]
        flagged = tp + fp
        spread = flagged * (flagged[-1] - flagged) * (frauds * legitimate)
        mcc = (tp * legitimate - fp * frauds) / np.sqrt(np.maximum(spread, 1))
        area = float(counts[1] @ (caught - counts[0] / 2) / (caught[-1] * alarms[-1]))
        best, pure = float(mcc.max()), self._pure(tp, flagged)
        if both_ways:
            best, area = max(best, -float(mcc.min())), max(area, 1 - area)
            pure = max(pure, self._pure(frauds - tp, flagged[-1] - flagged))
        return best, area, pure / frauds

    def _pure(self, tp: np.ndarray, flagged: np.ndarray) -> float:
        most = float(tp[tp >= _PURE * flagged].max(initial=0))
        return most if most >= (_PURE_ROWS - 0.5) * self._fraud_weight else 0.0
