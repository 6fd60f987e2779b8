"""Rolling windows: train on the past, wait for its labels, test on what follows."""

import math

import numpy as np

from ccfbench.base.digests import seed_from
from ccfbench.base.errors import UserError
from ccfbench.data.dataset import Dataset
from ccfbench.data.durations import DAY, seconds
from ccfbench.data.sizes import FEW_FRAUDS_PER_FOLD
from ccfbench.plan.grid import SplitOptions
from ccfbench.plan.splits import DEFAULT_FOLDS, Split
from ccfbench.plan.sweeps import check_size

UNITS = {"d": DAY, "h": 3600.0, "min": 60.0, "s": 1.0}
LONGEST_DEFAULT_DELAY = 7 * DAY
MAX_WINDOWS = 10_000


def _unit(duration: float) -> tuple[str, float]:
    return next(((name, size) for name, size in UNITS.items() if duration >= size), ("s", 1.0))


def _text(duration: float) -> str:
    name, size = _unit(duration)
    return f"{duration / size:.3g} {name}"


def _whole(duration: float) -> float:
    """Round down to whole days, hours, minutes or seconds."""
    size = _unit(duration)[1]
    return duration // size * size or duration


def _test_periods(options: SplitOptions, time: np.ndarray) -> list[tuple[float, float]]:
    first, last = float(time.min()), float(time.max())
    if options.holdout:
        return [(float(np.quantile(time, 1 - options.holdout, method="higher")), math.inf)]
    span = last - first
    if options.window:
        window = seconds(options.window)
    else:
        window = _whole(span / (2 * (options.folds or DEFAULT_FOLDS)))
    if window <= 0:
        raise UserError("A time split needs a window longer than 0 and rows at different times.")
    count = options.folds or max(1, int(span / 2 // window))
    check_size(count, MAX_WINDOWS, "time windows")
    # Ending on a whole unit keeps calendar days whole, for card precision.
    size = _unit(window)[1]
    end = (last // size + 1) * size
    return [(end - (count - i) * window, end - (count - i - 1) * window) for i in range(count)]


def time_splits(
    options: SplitOptions, dataset: Dataset
) -> tuple[dict[tuple[int, int], Split], str, list[str]]:
    """Return the windows by repeat and fold, a sentence about them, and any warnings."""
    name, time = dataset.info.name, dataset.time
    if time is None:
        raise UserError(
            f"Data set {name!r} has no time column, so it cannot be split by time. "
            "Name one with --time, or use --split stratified."
        )
    periods = _test_periods(options, time)
    window = min(periods[0][1], float(time.max())) - periods[0][0]
    if options.delay:
        delay = seconds(options.delay)
    else:
        delay = min(LONGEST_DEFAULT_DELAY, _whole(float(np.ptp(time)) / (2 * DEFAULT_FOLDS)))
    length = seconds(options.train) if options.train else math.inf
    times = [np.sort(time[dataset.y == label]) for label in (0, 1)]

    def classes(start: float, end: float) -> list[int]:
        return [int(np.diff(np.searchsorted(each, [start, end]))[0]) for each in times]

    splits, frauds = {}, []
    for fold, (start, end) in enumerate(periods):
        bounds = (start - delay - length, start - delay, start, end)
        trained, tested = classes(*bounds[:2]), classes(start, end)
        if min(trained) == 0 or sum(tested) == 0:
            raise UserError(
                f"Data set {name!r} spans {_text(float(np.ptp(time)))}. With {len(periods)} "
                f"windows of {_text(window)} and a delay of {_text(delay)}, window {fold + 1} "
                f"would train on {sum(trained):,} rows with {trained[1]:,} frauds and test on "
                f"{sum(tested):,} rows. Change --window, --delay or --folds."
            )
        frauds.append(tested[1])
        share = sum(tested) / (sum(tested) + sum(trained))
        seed = seed_from(options.seed, "window", fold)
        splits[0, fold] = Split("time", share, 0, seed, together=False, bounds=bounds)
    past = f"the {_text(length)}" if options.train else "all rows"
    sentence = (
        f"{len(periods)} test window{'s' * (len(periods) > 1)} of {_text(window)}, each trained "
        f"on {past} before a label delay of {_text(delay)}."
    )
    warning = (
        f"{name} has few frauds: {min(frauds)} in one test window. A window with none has no "
        "ranking metrics. Use a longer --window."
    )
    return splits, sentence, [warning] if min(frauds) < FEW_FRAUDS_PER_FOLD else []
