"""Rolling windows: train on the past, wait for its labels, test on what follows."""

import math
import re
from datetime import UTC, datetime

import numpy as np

from ccfbench.base.digests import seed_from
from ccfbench.base.durations import DAY, seconds
from ccfbench.base.errors import UserError
from ccfbench.data.dataset import Dataset
from ccfbench.data.sizes import FEW_FRAUDS_PER_FOLD
from ccfbench.plan.datasets import Source
from ccfbench.plan.grid import SplitOptions
from ccfbench.plan.splitting.splits import DEFAULT_FOLDS, Split, Timing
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


def label_delay(options: SplitOptions, time: np.ndarray) -> float:
    """Return the seconds that labels take to arrive."""
    if options.delay:
        return seconds(options.delay)
    return min(LONGEST_DEFAULT_DELAY, _whole(float(np.ptp(time)) / (2 * DEFAULT_FOLDS)))


def _start(text: str, dataset: Dataset, time: np.ndarray) -> float:
    """Return the time of a date, or of a duration after the first row."""
    if not re.match(r"\d{4}-", text):
        return float(time.min()) + seconds(text)
    if not dataset.calendar:
        raise UserError(
            f"`start` is a date, but the times of {dataset.info.name!r} are not. Give a duration "
            'after the first row, such as "30d".'
        )
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(f"`start` is {text!r}. Write a date such as 2018-07-25.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _timing(options: SplitOptions, dataset: Dataset, time: np.ndarray, start: float) -> Timing:
    if options.known_frauds == "drop" and dataset.entity is None:
        raise UserError(
            f"`known_frauds` leaves out cards, and {dataset.info.name!r} has none. Name their "
            "column with --entity."
        )
    return Timing(
        label_delay(options, time),
        length=seconds(options.train) if options.train else math.inf,
        earliest=-math.inf if options.train else start,
        drop_known=options.known_frauds == "drop",
    )


def _test_periods(
    options: SplitOptions, time: np.ndarray, first_test: float
) -> list[tuple[float, float]]:
    """Return windows that begin at `first_test` if it is finite, and else end with the data."""
    last, span = float(time.max()), float(np.ptp(time))
    if options.holdout:
        return [(float(np.quantile(time, 1 - options.holdout, method="higher")), math.inf)]
    tested = last - first_test if math.isfinite(first_test) else span / 2
    if options.window:
        window = seconds(options.window)
    else:
        window = _whole(tested / (options.folds or DEFAULT_FOLDS))
    if window <= 0:
        raise UserError("A time split needs a window longer than 0 and rows at different times.")
    count = options.folds or max(1, int(tested // window))
    check_size(count, MAX_WINDOWS, "time windows")
    if not math.isfinite(first_test):
        # Ending on a whole unit keeps calendar days whole, for card precision.
        size = _unit(window)[1]
        first_test = (last // size + 1) * size - count * window
    return [(first_test + i * window, first_test + (i + 1) * window) for i in range(count)]


def time_splits(
    options: SplitOptions, source: Source, dataset: Dataset
) -> tuple[dict[tuple[int, int], Split], str, list[str]]:
    """Return the windows by repeat and fold, a sentence about them, and any warnings."""
    name, time = dataset.info.name, dataset.time
    if time is None:
        raise UserError(
            f"Data set {name!r} has no time column, so it cannot be split by time. "
            "Name one with --time, or use --split stratified."
        )
    begin = _start(options.start, dataset, time) if options.start else -math.inf
    if begin >= time.max():
        raise UserError(f"`start` is after the last row of {name!r}. Give an earlier one.")
    timing = _timing(options, dataset, time, begin)
    delay, length = timing.delay, timing.length
    first_test = begin + length + delay if options.start and options.train else math.inf
    periods = _test_periods(options, time[time >= begin], first_test)
    window = (periods[0][1] if not options.holdout else float(time.max())) - periods[0][0]
    times = [np.sort(time[dataset.y == label]) for label in (0, 1)]

    def classes(start: float, end: float) -> list[int]:
        return [int(np.diff(np.searchsorted(each, [start, end]))[0]) for each in times]

    splits, frauds = {}, []
    for fold, (start, end) in enumerate(periods):
        trained = classes(max(start - delay - length, timing.earliest), start - delay)
        tested = classes(start, end)
        if min(trained) == 0 or sum(tested) == 0:
            raise UserError(
                f"Data set {name!r} spans {_text(float(np.ptp(time)))}. With {len(periods)} "
                f"windows of {_text(window)} and a delay of {_text(delay)}, window {fold + 1} "
                f"would train on {sum(trained):,} rows with {trained[1]:,} frauds and test on "
                f"{sum(tested):,} rows. Change --window, --delay or --folds."
            )
        frauds.append(tested[1])
        share = sum(tested) / len(time)
        seed = seed_from(options.seed, "window", fold)
        splits[0, fold] = Split(
            "time",
            share,
            0,
            seed,
            together=False,
            timing=timing,
            window=(start, end),
            trained=sum(trained) / len(time),
            train_rows=source.spec.train_rows,
            label_noise=source.spec.label_noise,
        )
    past = f"the {_text(length)}" if options.train else "all rows"
    counted = "1 test window" if len(periods) == 1 else f"{len(periods)} test windows"
    sentence = (
        f"{counted} of {_text(window)}, each trained "
        f"on {past} before a label delay of {_text(delay)}."
    )
    if timing.drop_known:
        sentence += " Cards already known to be defrauded were left out of the test rows."
    warning = (
        f"{name} has few frauds: {min(frauds)} in one test window. A window with none has no "
        "ranking metrics. Use a longer --window."
    )
    return splits, sentence, [warning] if min(frauds) < FEW_FRAUDS_PER_FOLD else []
