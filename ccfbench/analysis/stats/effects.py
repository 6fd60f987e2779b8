"""How much each group of test rows adds to a metric: its value with them, less that without.

The spread of these effects is the jackknife's measure of how far other test rows could have
moved the metric. To give a further metric such intervals, add its function to `EFFECTS`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from ccfbench.catalog.metrics import of_counts
from ccfbench.metrics import confusion
from ccfbench.metrics.calibration import ece_bins, row_log_losses
from ccfbench.metrics.card_precision import card_day_keys
from ccfbench.metrics.ranking import Ranking, share_in_top
from ccfbench.metrics.savings import gains
from ccfbench.plan.grid import ScoringOptions


@dataclass(frozen=True, eq=False)
class SplitRows:
    """One split's test rows. Each belongs to one of `n_groups` groups, which leave as a whole."""

    is_fraud: np.ndarray
    groups: np.ndarray
    n_groups: int
    scoring: ScoringOptions
    amounts: np.ndarray | None = None
    cards: np.ndarray | None = None
    days: np.ndarray | None = None
    n_days: float = 1

    def summed(self, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return each group's sum of the values, which belong to these rows or else to all."""
        return np.bincount(self.groups[rows], values, self.n_groups)

    def counted(self, rows: np.ndarray | slice) -> np.ndarray:
        """Return how many of these rows each group has."""
        return np.bincount(self.groups[rows], minlength=self.n_groups)

    @cached_property
    def frauds(self) -> np.ndarray:
        """The positions of the frauds."""
        return np.flatnonzero(self.is_fraud)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.counted(slice(None))

    @cached_property
    def classes(self) -> np.ndarray:
        """Two rows: which groups hold a fraud, and which a legitimate row."""
        frauds = self.counted(self.frauds)
        return np.array([frauds > 0, self.sizes > frauds])

    @cached_property
    def card_days(self) -> tuple[np.ndarray, np.ndarray]:
        """A row of each card on each day, in order of day; and every row's place among those."""
        assert self.days is not None and self.cards is not None
        keys = card_day_keys(self.cards, self.days)
        _, first, place = np.unique(keys, return_index=True, return_inverse=True)
        return first, place

    @cached_property
    def places_by_day(self) -> list[slice]:
        """Each day's part of `card_days`."""
        assert self.days is not None
        first, _ = self.card_days
        starts = np.flatnonzero(np.diff(self.days[first])) + 1
        return [slice(*ends) for ends in pairwise([0, *starts.tolist(), len(first)])]


@dataclass(frozen=True, eq=False)
class Output:
    """What one method made of a split's test rows."""

    rows: SplitRows
    scores: np.ndarray
    flagged: np.ndarray

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.rows.is_fraud, self.scores)

    @cached_property
    def levels_above(self) -> np.ndarray:
        """For each row, how many of the frauds' distinct scores are higher than its own."""
        return np.searchsorted(-self.ranking.levels, -self.scores)

    @cached_property
    def counts(self) -> np.ndarray:
        """The rows `tp`, `fn`, `fp` and `tn`, with a column per group."""
        rows = self.rows
        frauds, tp = rows.counted(rows.frauds), rows.counted(rows.frauds[self.flagged[rows.frauds]])
        fp = rows.counted(self.flagged) - tp
        return np.array([tp, frauds - tp, fp, rows.sizes - frauds - fp])

    @cached_property
    def fingerprint(self) -> int:
        """A number that two methods share only if their scores and flags are the same."""
        return hash((float(np.nansum(self.scores)), *self.counts[[0, 2]].ravel().tolist()))


@dataclass(frozen=True, eq=False)
class Effects:
    """What a metric owes to each group of rows.

    Attributes
    ----------
    step
        For a metric of counts, how far one more row found or missed would move it.
    of_alarms, alarms
        For a metric that depends on where the scores lie, and not only on their order: the part
        of `by_group` that is due to legitimate rows, and how many such rows share in it.
    """

    by_group: np.ndarray
    step: float = 0
    of_alarms: np.ndarray | float = 0
    alarms: float = 0


def _from_here_down(values: np.ndarray) -> np.ndarray:
    """Return the sum of the values from each place to the end, and then a zero."""
    return np.append(values[::-1].cumsum()[::-1], 0)


def _of_sums(
    function: Callable[..., np.ndarray],
    of_frauds: np.ndarray,
    of_legitimate: np.ndarray,
    alarms: float,
    step: float = 0,
) -> Effects:
    """Return the effects on a function of several sums, given each group's sums in each class."""
    sums = of_frauds + of_legitimate
    totals = sums.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        whole = function(*totals)
        by_group = whole - function(*(totals - sums))
        return Effects(by_group, step, whole - function(*(totals - of_legitimate)), alarms)


def _of_mean(rows: SplitRows, values: np.ndarray) -> Effects:
    of_frauds = np.array([rows.summed(values[rows.frauds], rows.frauds), rows.counted(rows.frauds)])
    of_all = np.array([rows.summed(values), rows.sizes])
    legitimate = np.abs(values[~rows.is_fraud])
    # Kish's effective number: n equal values count as n, and a few large ones as few.
    alarms = legitimate.sum() ** 2 / (legitimate @ legitimate or 1)
    return _of_sums(np.divide, of_frauds, of_all - of_frauds, alarms)


def of_confusion(metric: Callable[..., np.ndarray], output: Output) -> Effects:
    counts, of_fraud = output.counts, np.array([[1], [1], [0], [0]])
    totals = counts.sum(axis=1, keepdims=True)
    found, missed, false_alarm, passed = metric(*(totals + np.eye(4)))
    step = np.fmax(abs(found - missed), abs(false_alarm - passed))
    return _of_sums(metric, counts * of_fraud, counts * (1 - of_fraud), totals[2, 0], step)


def savings(output: Output) -> Effects | None:
    rows = output.rows
    if rows.amounts is None:
        return None
    frauds, cost = rows.frauds, rows.scoring.alert_cost
    saved, lost = (gains(rows.is_fraud[frauds], rows.amounts[frauds], c) for c in (cost, 0))
    of_frauds = [rows.summed(saved * output.flagged[frauds], frauds), rows.summed(lost, frauds)]
    _, _, false_alarms, _ = output.counts
    of_legitimate = np.outer([-cost, 0], false_alarms)
    return _of_sums(
        np.divide, np.array(of_frauds), of_legitimate, false_alarms.sum(), 1 / len(frauds)
    )


def net_savings(output: Output) -> Effects | None:
    """A flagged row adds its own gain. The cap keeps the number of false alarms from drifting."""
    rows = output.rows
    if rows.amounts is None:
        return None
    daily = gains(rows.is_fraud, rows.amounts, rows.scoring.alert_cost) / rows.n_days
    step = np.abs(daily[rows.frauds]).sum() / max(len(rows.frauds), 1)
    return Effects(rows.summed(daily[output.flagged], output.flagged), step)


def brier(output: Output) -> Effects:
    return _of_mean(output.rows, (output.scores - output.rows.is_fraud) ** 2)


def log_loss(output: Output) -> Effects:
    return _of_mean(output.rows, row_log_losses(output.rows.is_fraud, output.scores))


def ece(output: Output) -> Effects:
    bins = ece_bins(output.scores)
    errors = output.scores - output.rows.is_fraud
    return _of_mean(output.rows, errors * np.sign(np.bincount(bins, errors))[bins])


def average_precision(output: Output) -> Effects:
    """A row changes the precision at its own score and at every lower one."""
    order, level, frauds = output.ranking, output.levels_above, output.rows.frauds
    reached = order.tp + order.fp
    fewer = np.maximum(reached - 1, 1)
    precision, less_a_fraud = order.tp / reached, (order.tp - 1) / fewer
    total = order.tied @ precision

    effects = _from_here_down(order.tied * (precision - order.tp / fewer))[level] / len(frauds)
    lost = _from_here_down(order.tied * (precision - less_a_fraud))[:-1] + less_a_fraud
    without = (total - lost) / max(len(frauds) - 1, 1)
    effects[frauds] = total / len(frauds) - without[level[frauds]]
    return Effects(output.rows.summed(effects))


def roc_auc(output: Output) -> Effects:
    """A row adds the share of the other class that it is rightly ordered against, as in DeLong."""
    order, level, frauds = output.ranking, output.levels_above, output.rows.frauds
    outscored = 1 - (order.fp + order.fp_above) / (2 * len(order.legitimate))
    area = order.tied @ outscored / len(frauds)

    above = np.append(0, order.tp)[level]
    tied = np.append(order.tied, 0)[level] * (np.append(order.levels, 0)[level] == output.scores)
    effects = ((above + tied / 2) / len(frauds) - area) / max(len(order.legitimate) - 1, 1)
    effects[frauds] = (outscored[level[frauds]] - area) / max(len(frauds) - 1, 1)
    return Effects(output.rows.summed(effects))


def _in_top(is_fraud: np.ndarray, scores: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    """Return the rows among the top k, their share of a place, and their effect on precision.

    A listed row takes the place of one from about the end of the list.
    """
    k = min(k, len(scores))
    falling = np.sort(scores)[::-1]
    early, last, late = falling[(k - 1) // 2], falling[k - 1], falling[: k + k // 2 + 1][-1]
    (rows,) = (scores >= last).nonzero()
    listed = np.ones(len(rows))
    if len(rows) > k:
        tied = scores[rows] == last
        n_tied = np.count_nonzero(tied)
        listed[tied] = share_in_top(k, len(rows) - n_tied, n_tied)
    near = is_fraud[(late <= scores) & (scores <= early)]
    return rows, listed, listed * (is_fraud[rows] - np.count_nonzero(near) / len(near)) / k


def precision_at_k(output: Output) -> Effects:
    rows = output.rows
    top, listed, effects = _in_top(rows.is_fraud, output.scores, rows.scoring.k)
    return Effects(rows.summed(effects, top), step=1 / listed.sum())


def card_precision_at_k(output: Output) -> Effects | None:
    rows = output.rows
    if rows.cards is None or rows.days is None:
        return None
    first, place = rows.card_days
    scores, is_fraud = np.full(len(first), -np.inf), np.zeros(len(first), dtype=bool)
    np.maximum.at(scores, place, output.scores)
    is_fraud[place[rows.frauds]] = True
    cards, days = rows.cards[first], rows.places_by_day

    effects, free = np.zeros(len(first)), np.ones(cards.max() + 1, dtype=bool)
    for day in days:
        today = day.start + free[cards[day]].nonzero()[0]
        if len(today):
            top, listed, effect = _in_top(is_fraud[today], scores[today], rows.scoring.k)
            top = today[top]
            effects[top] = effect / len(days)
            if rows.scoring.found_cards == "drop":
                free[cards[top[is_fraud[top] & (listed > 0.5)]]] = False
    return Effects(rows.summed(effects, first), step=1 / (rows.scoring.k * len(days)))


def recall_at_fpr(output: Output) -> Effects:
    """A legitimate row above the cutoff costs the recall that one false alarm buys near there."""
    rows, order = output.rows, output.ranking
    allowed = int(rows.scoring.fpr * len(order.legitimate))
    reach = max(allowed // 2, 1)
    places = [allowed - reach, allowed, allowed + reach]
    stricter, cutoff, looser = order.legitimate[::-1].take(places, mode="clip")
    slope = np.mean((looser < order.frauds) & (order.frauds <= stricter)) / (2 * reach)
    caught = output.scores[rows.frauds] > cutoff
    of_frauds = rows.summed(caught - caught.mean(), rows.frauds) / max(len(caught) - 1, 1)
    false_alarms = rows.counted((output.scores > cutoff) & ~rows.is_fraud)
    return Effects(of_frauds - slope * false_alarms, step=1 / len(caught))


def of_left_out(
    value: float, without: Sequence[float], output: Output, uses_threshold: bool
) -> Effects:
    """Return the effects on a user's metric, from what `execution.left_out` stored."""
    *by_group, of_one_alarm = value - np.array(without)
    if not uses_threshold:
        return Effects(np.array(by_group))
    _, _, false_alarms, _ = output.counts
    return Effects(
        np.array(by_group), abs(of_one_alarm), of_one_alarm * false_alarms, false_alarms.sum()
    )


# By metric. A function returns None if the rows lack what it needs.
EFFECTS: dict[str, Callable[[Output], Effects | None]] = {
    **{name: partial(of_confusion, getattr(confusion, name)) for name in of_counts()},
    "average_precision": average_precision,
    "roc_auc": roc_auc,
    "brier": brier,
    "log_loss": log_loss,
    "ece": ece,
    "savings": savings,
    "net_savings": net_savings,
    "precision_at_k": precision_at_k,
    "card_precision_at_k": card_precision_at_k,
    "recall_at_fpr": recall_at_fpr,
}
