"""Turning a split into row positions."""

import itertools
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from ccfbench.base.durations import DAY
from ccfbench.base.errors import NotApplicable
from ccfbench.data.dataset import Dataset
from ccfbench.plan.splitting.splits import Split, Timing

Sides = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Rows:
    """Positions of the rows on each side of a chain of cuts.

    Attributes
    ----------
    outer, train
        The training rows after the first cut, and after the last.
    held
        ``test``, held out by the first cut, and ``validation``, by the last of any others.
    labels
        Every row's label to learn from, with any noise.
    """

    outer: np.ndarray
    train: np.ndarray
    held: dict[str, np.ndarray]
    labels: np.ndarray


def _shuffled(split: Split, y: np.ndarray) -> Sides:
    """Exactly scikit-learn's splits, so that a paper's `random_state` gives the paper's rows."""
    stratified, rows = split.kind == "stratified", np.arange(len(y))
    rarest, needed = int(np.bincount(y, minlength=2).min()), max(2, int(split.parts))
    if stratified and rarest < needed:
        raise NotApplicable(
            f"The training rows hold {rarest} distinct rows of the rarer class, and an inner "
            f"split needs {needed}. Use more data."
        )
    if split.parts < 1:
        train, held = train_test_split(
            rows,
            test_size=split.parts,
            stratify=y if stratified else None,
            random_state=split.random_state,
        )
        return train, held
    folds = (StratifiedKFold if stratified else KFold)(
        split.parts, shuffle=True, random_state=split.random_state
    )
    return next(itertools.islice(folds.split(rows, y), split.index, None))


def _together(split: Split, y: np.ndarray, copies: np.ndarray) -> Sides:
    """Split the groups of copies; a group with any fraud counts as one."""
    group = np.unique(copies, return_inverse=True)[1]
    label = np.zeros(group.max() + 1, dtype=y.dtype)
    label[group[y == 1]] = 1
    is_held = np.zeros(len(label), dtype=bool)
    is_held[_shuffled(split, label)[1]] = True
    return np.flatnonzero(~is_held[group]), np.flatnonzero(is_held[group])


def _held_period(split: Split, time: np.ndarray) -> tuple[float, float]:
    """An inner split holds out the latest rows; inner folds move forward through the later half."""
    if split.window:
        return split.window
    held = split.parts if split.parts < 1 else 0.5 / split.parts
    later = 0 if split.parts < 1 else int(split.parts) - 1 - split.index
    start, end = np.quantile(time, [1 - held * (later + 1), 1 - held * later], method="higher")
    return start, end if later else np.inf


def _not_yet_known(held: np.ndarray, since: float, delay: float, dataset: Dataset) -> np.ndarray:
    """Keep the rows whose card has no fraud, from `since`, that was known when their day began."""
    time, cards = dataset.time, dataset.entity
    assert time is not None and cards is not None
    frauds = np.flatnonzero((dataset.y == 1) & (time >= since))
    first_fraud = np.full(cards.max() + 1, np.inf)
    np.minimum.at(first_fraud, cards[frauds], time[frauds])
    return held[first_fraud[cards[held]] >= time[held] // DAY * DAY - delay]


def _in_time(
    split: Split, timing: Timing, rows: np.ndarray, dataset: Dataset, reach_back: bool
) -> Sides:
    time = dataset.time
    assert time is not None
    start, end = _held_period(split, time[rows])
    held = rows[(time[rows] >= start) & (time[rows] < end)]
    if reach_back:
        # A training period of fixed length moves back with an inner split, as it does outside.
        rows = np.union1d(rows, np.flatnonzero(time < time[rows].min()))
    until = start - timing.delay
    since = max(until - timing.length, timing.earliest)
    if timing.drop_known:
        held = _not_yet_known(held, since, timing.delay, dataset)
    return rows[(time[rows] >= since) & (time[rows] < until)], held


def _sides(
    split: Split, rows: np.ndarray, y: np.ndarray, dataset: Dataset | None, reach_back: bool
) -> Sides:
    """Divide some rows into training and held-out ones."""
    if not split.parts:
        return rows, rows[:0]
    if dataset and split.timing:
        return _in_time(split, split.timing, rows, dataset, reach_back)
    if dataset and split.together and dataset.copies is not None:
        train, held = _together(split, y[rows], dataset.copies[rows])
    else:
        train, held = _shuffled(split, y[rows])
    return rows[train], np.sort(rows[held])


def _thinned(train: np.ndarray, y: np.ndarray, count: int, seed: list[int]) -> np.ndarray:
    """Return a stratified sample. Smaller ones lie within larger ones, so only the size varies."""
    rng, share = np.random.default_rng(seed), count / len(train)
    legitimate, frauds = (rng.permutation(train[y[train] == label]) for label in (0, 1))
    n_frauds = round(share * len(frauds))
    return np.sort(np.concatenate([legitimate[: count - n_frauds], frauds[:n_frauds]]))


def _swap_labels(y: np.ndarray, train: np.ndarray, share: float, seed: list[int]) -> np.ndarray:
    """Exchange the labels of a share of the training frauds with as many legitimate rows."""
    rng, noisy = np.random.default_rng(seed), y.copy()
    legitimate, frauds = (train[y[train] == label] for label in (0, 1))
    count = min(round(share * len(frauds)), len(legitimate))
    noisy[rng.permutation(frauds)[:count]] = 0
    noisy[rng.permutation(legitimate)[:count]] = 1
    return noisy


def outer_rows(split: Split, y: np.ndarray, dataset: Dataset | None = None) -> Rows:
    """Apply an outer split. Without `dataset`, rows have neither times nor copies."""
    everything, seed = np.arange(len(y)), [split.random_state, split.index]
    train, test = _sides(split, everything, y, dataset, reach_back=False)
    if split.train_rows and split.train_rows < len(train):
        train = _thinned(train, y, split.train_rows, seed)
    labels = _swap_labels(y, train, split.label_noise, seed) if split.label_noise else y
    held = {}
    if split.score_all:
        held["test"] = everything
    elif split.parts:
        held["test"] = test
    return Rows(train, train, held, labels)


def cut(cuts: tuple[Split, ...], y: np.ndarray, dataset: Dataset | None = None) -> Rows:
    """Apply each cut to the training rows of the one before."""
    if not cuts:
        return Rows(np.arange(len(y)), np.arange(len(y)), {}, y)
    rows = outer_rows(cuts[0], y, dataset)
    _check_classes("training", rows.labels[rows.train])
    for split in cuts[1:]:
        train, held = _sides(split, rows.train, rows.labels, dataset, not cuts[0].train_rows)
        rows = Rows(rows.outer, train, rows.held | {"validation": held}, rows.labels)
        delayed = split.timing and split.timing.delay
        cure = "Use more data, or a shorter --delay." if delayed else "Use more data."
        _check_classes("inner training", rows.labels[train], cure)
        _check_classes("inner validation", rows.labels[held], cure)
    return rows


def _check_classes(name: str, y: np.ndarray, cure: str = "Use more data.") -> None:
    if not 0 < y.sum() < len(y):
        raise NotApplicable(f"The {len(y):,} {name} rows of this split lack a class. {cure}")
