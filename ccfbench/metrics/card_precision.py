"""Precision of a daily list of cards to check."""

import numpy as np

from ccfbench.metrics.ranking import share_in_top


def _run_starts(*sorted_columns: np.ndarray) -> np.ndarray:
    changed = np.logical_or.reduce([column[1:] != column[:-1] for column in sorted_columns])
    return np.flatnonzero(np.concatenate([[True], changed]))


def card_day_keys(cards: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Return a number that the rows of one card on one day share, and that sorts by day."""
    return (days - days.min()).astype(np.int64) * (np.ptp(cards) + 1) + cards


def card_precision_at_k(
    y_true: np.ndarray,
    y_score: np.ndarray,
    cards: np.ndarray,
    days: np.ndarray,
    k: int,
    found_cards: str,
) -> float:
    """The share of each day's k most suspicious cards that had a fraud, averaged over days.

    A card takes its highest score of the day. With `found_cards` as ``keep``, a card that was
    caught yesterday can be listed again today; with ``drop`` it is left out of later days, as if
    blocked. Undefined if no day has more than k cards, since every method would list them all.
    """
    if not y_true.any():
        return np.nan
    card_days = card_day_keys(cards, days)
    order = np.argsort(card_days)
    starts = _run_starts(card_days[order])
    score = np.maximum.reduceat(y_score[order], starts)
    fraud = np.maximum.reduceat(y_true[order], starts)
    day_starts = _run_starts(days[order[starts]])
    cards_of_day = np.diff(day_starts, append=len(starts))
    if cards_of_day.max() <= k:
        return np.nan
    if found_cards == "drop":
        card = np.unique(cards[order[starts]], return_inverse=True)[1]
        return _dropping_found_cards(card, score, fraud, day_starts, k)

    # Cards are already in order of day. One integer key then sorts by day, and by score within.
    rank = np.unique(-score, return_inverse=True)[1]
    day = np.repeat(np.arange(len(day_starts)), cards_of_day)
    keys = day * len(starts) + rank
    listed, hits = np.sort(keys), fraud > 0
    first = np.searchsorted(listed, keys[hits], "left")
    tied = np.searchsorted(listed, keys[hits], "right") - first
    found = share_in_top(k, first - day_starts[day[hits]], tied)
    return float(np.sum(found / np.minimum(k, cards_of_day)[day[hits]]) / len(day_starts))


def _dropping_found_cards(
    card: np.ndarray, score: np.ndarray, fraud: np.ndarray, day_starts: np.ndarray, k: int
) -> float:
    """Go through the days in turn, given one entry for each card and day.

    Cards that tie for the last places share them equally. So a card can be found in part, and
    only the rest of it takes up room on later lists; the order of the rows plays no part.
    """
    unfound = np.ones(card.max() + 1)
    precisions = []
    for today in np.split(np.arange(len(card)), day_starts[1:]):
        today = today[unfound[card[today]] > 0]
        if len(today) == 0:
            continue
        present = unfound[card[today]]
        rank = np.unique(-score[today], return_inverse=True)[1]
        tied = np.bincount(rank, present)
        listed = present * share_in_top(k, np.cumsum(tied) - tied, tied)[rank]
        found = listed * fraud[today]
        unfound[card[today]] -= found
        precisions.append(found.sum() / listed.sum())
    return float(np.mean(precisions))
