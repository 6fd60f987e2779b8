"""The splits of a grid as values, and the checks that they can be made."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ccfbench.base.digests import seed_from
from ccfbench.base.errors import UserError
from ccfbench.data.sizes import FEW_FRAUDS_PER_FOLD
from ccfbench.data.spec import DataInfo
from ccfbench.plan.datasets import Source
from ccfbench.plan.grid import SplitOptions

if TYPE_CHECKING:
    import numpy as np

DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Split:
    """One division of rows into training and held-out ones.

    Attributes
    ----------
    parts, index
        A number of folds and the one held out; or the fraction held out, and 0.
    together
        Whether copies go to the same side.
    bounds
        For a rolling window: the times at which training starts and ends, and testing does.
    """

    kind: str
    parts: int | float
    index: int
    random_state: int
    together: bool = True
    score_all: bool = False
    bounds: tuple[float, float, float, float] | None = None

    @property
    def held_share(self) -> float:
        return self.parts if self.parts < 1 else 1 / self.parts


def settled(options: SplitOptions, sources: list[Source]) -> SplitOptions:
    """Return the options with the kind of split decided, refusing those that conflict."""
    durations = [key for key in ("window", "delay", "train") if getattr(options, key)]
    timed = all(source.spec.time for source in sources)
    kind = options.kind or ("time" if durations or timed else "stratified")
    if kind != "time" and durations:
        raise UserError(f"`{durations[0]}` applies to time splits only. Use --split time.")
    if kind == "time" and (options.protocol != "honest" or options.score_on != "test"):
        raise UserError(
            "A time split cannot follow a leaky protocol: synthetic rows have no time. "
            "Use --split stratified."
        )
    if kind == "time" and options.repeats > 1:
        raise UserError(
            "Repeats of a time split would test the same windows again and overstate the "
            "evidence. Use --repeats 1, or --split stratified."
        )
    if kind == "time" and options.holdout and options.window:
        raise UserError("The grid gives both `holdout` and `window`. Keep one of them.")
    if options.protocol != "honest" and any(source.label_noise for source in sources):
        raise UserError(
            "`label_noise` touches training rows only, and the leaky protocol resamples before "
            "there are any. Use the honest protocol with it."
        )
    folds = options.folds or (None if options.holdout or options.window else DEFAULT_FOLDS)
    return options.model_copy(update={"kind": kind, "folds": folds})


def shuffled_splits(options: SplitOptions, source: Source) -> dict[tuple[int, int], Split]:
    """Return stratified or random splits by repeat and fold. No method affects them."""
    return {
        (repeat, fold): Split(
            options.kind or "stratified",
            options.holdout or options.folds or DEFAULT_FOLDS,
            fold,
            seed_from(options.seed, "split", source.origin, repeat)
            if options.random_state is None
            else options.random_state + repeat,
            together=options.copies == "together",
            score_all=options.score_on == "all",
        )
        for repeat in range(options.repeats)
        for fold in range(options.folds or 1)
    }


def check_frauds(options: SplitOptions, info: DataInfo, distinct: int | None = None) -> list[str]:
    """Raise if some test fold would hold no fraud; return a warning if they hold few."""
    frauds = info.frauds if distinct is None else distinct
    counted = f"{frauds} frauds" if frauds == info.frauds else f"{frauds} distinct frauds"
    share = options.holdout or 1 / (options.folds or DEFAULT_FOLDS)
    rarest = min(frauds, info.rows - info.frauds)
    if options.holdout and min(rarest * share, rarest * (1 - share)) < 1:
        raise UserError(
            f"Data set {info.name!r} has {counted} in {info.rows:,} rows, so a holdout of "
            f"{options.holdout:g} would leave one side without a class. Change `holdout` or use "
            "a larger sample."
        )
    if options.folds and rarest < options.folds:
        raise UserError(
            f"Data set {info.name!r} has {counted} in {info.rows:,} rows for {options.folds} "
            "folds, so some test folds would lack a class. Lower `folds` or use a larger sample."
        )
    if info.frauds * share < FEW_FRAUDS_PER_FOLD:
        return [
            f"{info.name} has few frauds: about {math.ceil(info.frauds * share)} in each test "
            "fold, so its scores will be noisy. Use more rows or fewer folds."
        ]
    return []


def distinct_frauds(y: "np.ndarray", copies: "np.ndarray | None") -> int:
    return int(y.sum()) if copies is None else len(set(copies[y == 1].tolist()))


def describe_split(options: SplitOptions) -> str:
    """Return the split in words, for a report."""
    if options.kind == "time":
        return "time-ordered holdout" if options.holdout else "rolling time-ordered windows"
    kind = "stratified" if options.kind == "stratified" else "unstratified"
    if options.holdout:
        one = f"{kind} {100 * (1 - options.holdout):g}/{100 * options.holdout:g} holdout"
    else:
        one = f"{kind} {options.folds}-fold cross-validation"
    return one if options.repeats == 1 else f"{one}, repeated {options.repeats} times"
