"""Find the integer confusion matrices that meet some conditions, or prove that there are none.

The search is a branch and bound in two stages. Scores do not change when a matrix is scaled, so
the first stage fixes TP and bounds the ratios of the other counts to it. Most claims that cannot
hold end there. The second takes each whole TP, and narrows the box that those ratios leave it.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ccfbench.claims.conditions import Condition

Conditions = tuple[Condition, ...]
BATCH = 1500
# Limits on the work, in boxes, so that the outcome does not depend on the machine's speed.
MOST_RATIO_BOXES = 12_000
MOST_BOXES = 60_000
BOXES_FOR_A_CHOICE = 6_000
MOST_TP_VALUES = 700_000
# Stands for TP in the first stage. It is so large that a ratio of 1 to it is as good as 0.
UNIT = 1e11


class Found(NamedTuple):
    """Matrices as columns of TP, FN, FP and TN. With none, `decided` says whether none exists."""

    matrices: np.ndarray
    decided: bool = True


def _sort_out(conditions: Conditions, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the boxes in which every matrix fits, and those in which some may."""
    inside = np.ones(boxes.shape[2], dtype=bool)
    for condition in conditions:
        low, high = condition.bounds(*boxes)
        overlaps = (high >= condition.low) & (low <= condition.high)
        inside &= (low >= condition.low) & (high <= condition.high)
        boxes, inside = boxes[:, :, overlaps], inside[overlaps]
    return boxes[:, :, inside], boxes[:, :, ~inside]


def _count_to_split(conditions: Conditions, boxes: np.ndarray) -> np.ndarray:
    """Return, for each box, the count whose range most keeps the conditions undecided."""
    # Each box as it is, and then with FN, FP and TN in turn held at its middle.
    variants = np.repeat(boxes[:, :, None], 4, axis=2)
    for count in (1, 2, 3):
        variants[:, count, count] = np.sqrt((boxes[0, count] + 1) * (boxes[1, count] + 1)) - 1
    votes = np.zeros((3, boxes.shape[2]))
    for condition in conditions:
        low, high = condition.bounds(*variants.reshape(2, 4, -1)).reshape(2, 4, -1)
        spread = high - low
        gains = np.maximum(spread[0] - spread[1:], 0)
        outside = np.maximum(condition.low - low[0], 0) + np.maximum(high[0] - condition.high, 0)
        doubt = outside / (spread[0] + condition.high - condition.low + 1e-300)
        votes += doubt * gains / (gains.sum(axis=0) + 1e-300)
    # A little for width alone settles ties, and a count with one value cannot be split.
    widths = np.log1p(boxes[1, 1:]) - np.log1p(boxes[0, 1:])
    return 1 + np.where(widths > 0, votes + 1e-3 * widths, -1).argmax(axis=0)


def _split(conditions: Conditions, boxes: np.ndarray, whole: bool) -> np.ndarray:
    """Cut each box along one count, evenly on a log scale; into more parts if boxes are few."""
    n_boxes = boxes.shape[2]
    parts = int(np.clip(400 // n_boxes, 2, 16))
    count = _count_to_split(conditions, boxes)
    least, most = boxes[:, count, np.arange(n_boxes)]
    # Pieces of whole counts do not share their edges: each ends one before the next begins.
    gap = 1 if whole else 0
    edges = np.geomspace(least + 1, most + 1 + gap, parts + 1, axis=1) - 1
    if whole:
        edges = np.clip(np.rint(edges), least[:, None] + 1, most[:, None])
    edges[:, 0], edges[:, -1] = least, most + gap
    pieces = np.repeat(boxes, parts, axis=2)
    where = np.repeat(count, parts), np.arange(n_boxes * parts)
    pieces[0][where], pieces[1][where] = edges[:, :-1].ravel(), edges[:, 1:].ravel() - gap
    return pieces[:, :, (pieces[0] <= pieces[1]).all(axis=0)]


@lru_cache(maxsize=256)
def _ratios(conditions: Conditions) -> np.ndarray | None:
    """Return the least and the most of each count over TP, or None if no ratios fit."""
    boxes = np.array([[UNIT, 0, 0, 0], [UNIT, UNIT**2, UNIT**2, UNIT**2]])[:, :, None]
    kept, work = [], 0
    while True:
        work += max(boxes.shape[2], 300)
        inside, boxes = _sort_out(conditions, boxes)
        kept.append(inside)
        # Once part of a wide range is known to fit, tracing its edge gains little.
        if not 0 < boxes.shape[2] < BATCH or work > MOST_RATIO_BOXES or inside.shape[2] > 20:
            break
        boxes = _split(conditions, boxes, whole=False)
    left = np.concatenate([*kept, boxes], axis=2) / UNIT
    return np.array([left[0].min(axis=1), left[1].max(axis=1)]) if left.size else None


def _is_of_the_legitimate_class(conditions: Sequence[Condition]) -> bool:
    """Return whether the scores bear on ratios to TN, so that the classes should be swapped."""
    return any(condition.fraud_weight in (0, None) for condition in conditions)


def _ratios_that_fit(conditions: Sequence[Condition]) -> np.ndarray | None:
    if any(condition.low > condition.high for condition in conditions):
        return None
    return _ratios(tuple(each for each in conditions if not each.is_of_size))


def any_ratios_fit(conditions: Sequence[Condition]) -> bool:
    """Return False only if no matrix of any size meets the conditions."""
    if _is_of_the_legitimate_class(conditions):
        conditions = [condition.mirrored() for condition in conditions]
    return _ratios_that_fit(conditions) is not None


def _first_boxes(ratios: np.ndarray, rows: tuple[int, int], frauds: int) -> tuple[np.ndarray, bool]:
    """Return a box for each TP that leaves whole counts, and whether every TP was tried."""
    first = max(1, int(rows[0] / ratios[1].sum()))
    last = min(frauds, int(rows[1] / ratios[0].sum()) + 1)
    step = max(last - first, 0) // MOST_TP_VALUES + 1
    tp = np.arange(first, last + 1, step, dtype=float)
    scaled = ratios * [[1 - 1e-14], [1 + 1e-14]]
    for least, most in scaled.T[1:]:
        tp = tp[np.ceil(least * tp) <= most * tp]
    complete = step == 1 and len(tp) <= MOST_BOXES
    tp = tp[:: len(tp) // MOST_BOXES + 1]
    boxes = np.array([np.ceil(np.outer(scaled[0], tp)), np.floor(np.outer(scaled[1], tp))])
    none_caught = np.array([[0, 0, 0, 0], [0, frauds, rows[1], rows[1]]])[:, :, None]
    return np.minimum(np.concatenate([boxes, none_caught], axis=2), rows[1]), complete


def find(conditions: Sequence[Condition]) -> Found:
    """Return some matrices that fit. The conditions must limit rows, frauds and legitimate rows."""
    if not _is_of_the_legitimate_class(conditions):
        return _find(tuple(conditions))
    found = _find(tuple(condition.mirrored() for condition in conditions))
    return Found(found.matrices[::-1], found.decided)


def _find(conditions: Conditions) -> Found:
    found = [np.zeros((4, 0))]
    ratios = _ratios_that_fit(conditions)
    if ratios is None:
        return Found(found[0])
    sizes = {each.name: (int(each.low), int(each.high)) for each in conditions if each.is_of_size}
    boxes, complete = _first_boxes(ratios, sizes["rows"], sizes["frauds"][1])
    # Each batch spans all values of TP, so that the first finds are a fair choice.
    batches = boxes.shape[2] // BATCH + 1
    stack = [boxes[:, :, start::batches] for start in range(batches)]
    work, limit = 0, MOST_BOXES
    while stack and work < limit:
        boxes = stack.pop()
        work += max(boxes.shape[2], 300)
        inside, boxes = _sort_out(conditions, boxes)
        if inside.size:
            found.append(np.floor(inside.mean(axis=0)))
            limit = min(limit, work + BOXES_FOR_A_CHOICE)
        if boxes.size:
            boxes = _split(conditions, boxes, whole=True)
            stack += np.array_split(boxes, boxes.shape[2] // BATCH + 1, axis=2)
    return Found(np.concatenate(found, axis=1), complete and not stack)
