"""The splits of a grid as values, and the checks that they can be made."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ccfbench.base.digests import seed_from
from ccfbench.base.errors import UserError
from ccfbench.catalog.datasets import definition
from ccfbench.data.info import DataInfo
from ccfbench.data.sizes import FEW_FRAUDS_PER_FOLD
from ccfbench.plan.datasets import Source
from ccfbench.plan.grid import SplitOptions

if TYPE_CHECKING:
    import numpy as np

DEFAULT_FOLDS = 5
TIME_KEYS = ("window", "delay", "train", "start", "known_frauds")


@dataclass(frozen=True)
class Timing:
    """The rules of a time split, which its inner splits follow too. Times are in seconds.

    Attributes
    ----------
    delay
        Training ends this long before the held-out rows begin.
    length, earliest
        Training covers at most this long, and nothing before this time.
    drop_known
        Whether held-out rows leave out the cards that are already known to be defrauded.
    """

    delay: float
    length: float = math.inf
    earliest: float = -math.inf
    drop_known: bool = False


@dataclass(frozen=True)
class Split:
    """One division of rows into training and held-out ones.

    Attributes
    ----------
    parts, index
        A number of folds and the one held out; or the fraction held out, which may be 0, and 0.
    together
        Whether copies go to the same side.
    window, trained
        For an outer time split, when its test rows start and end, and the share that trains.
    train_rows, label_noise
        The training rows are thinned to this many, and this share of their frauds mislabelled.
    """

    kind: str
    parts: int | float
    index: int
    random_state: int
    together: bool = True
    score_all: bool = False
    timing: Timing | None = None
    window: tuple[float, float] | None = None
    trained: float = 0.0
    train_rows: int | None = None
    label_noise: float = 0.0

    @property
    def held_share(self) -> float:
        return self.parts if self.parts < 1 else 1 / self.parts

    @property
    def training_share(self) -> float:
        """About what share of the rows train."""
        return self.trained or 1 - self.held_share

    def inner(self, parts: int | float, index: int = 0) -> "Split":
        """Return a split of this one's training rows: by time if this is, else stratified."""
        kind = "time" if self.timing else "stratified"
        seed = seed_from(self.random_state, self.index, "inner", parts)
        return Split(kind, parts, index, seed, together=self.together, timing=self.timing)


def has_time(source: Source) -> bool:
    spec = source.spec
    return bool(spec.time or (spec.use and definition(spec.use).time))


def settled(options: SplitOptions, sources: list[Source], features: bool) -> list[SplitOptions]:
    """Return each data set's options with its kind of split decided; refuse any that conflict.

    Unless a kind is stated, a data set is split by time if it names a time or history, or if it
    has a time and the grid has `features` or a key of time splits.
    """
    timed_keys = [key for key in TIME_KEYS if getattr(options, key) != getattr(SplitOptions(), key)]

    def kind_of(source: Source) -> str:
        spec = source.spec
        timed = spec.time or spec.history or ((features or timed_keys) and has_time(source))
        return spec.split or options.kind or ("time" if timed else "stratified")

    kinds = [kind_of(source) for source in sources]
    if timed_keys and "time" not in kinds:
        raise UserError(
            f"`{timed_keys[0]}` applies to time splits only. Name a time column with --time, and "
            "use --split time."
        )
    if "time" in kinds and (options.protocol != "honest" or options.score_on != "test"):
        raise UserError(
            "A time split cannot follow a leaky protocol: synthetic rows have no time. "
            "Use --split stratified."
        )
    if set(kinds) == {"time"} and options.repeats > 1:
        raise UserError(
            "Repeats of a time split would test the same windows again and overstate the "
            "evidence. Use --repeats 1, or --split stratified."
        )
    if options.folds == 1 and set(kinds) != {"time"}:
        raise UserError("Cross-validation needs 2 `folds` or more. For one split, use `holdout`.")
    if options.holdout == 0 and options.score_on != "all":
        raise UserError("A `holdout` of 0 leaves no test rows. Give a share such as 0.3.")
    if options.holdout and options.window:
        raise UserError("The grid gives both `holdout` and `window`. Keep one of them.")
    if options.protocol != "honest" and any(source.spec.label_noise for source in sources):
        raise UserError(
            "`label_noise` touches training rows only, and the leaky protocol resamples before "
            "there are any. Use the honest protocol with it."
        )

    def of_kind(kind: str) -> SplitOptions:
        open_ended = options.holdout is not None or (kind == "time" and options.window)
        folds = options.folds or (None if open_ended else DEFAULT_FOLDS)
        repeats = 1 if kind == "time" else options.repeats
        return options.model_copy(update={"kind": kind, "folds": folds, "repeats": repeats})

    return [of_kind(kind) for kind in kinds]


def shuffled_splits(options: SplitOptions, source: Source) -> dict[tuple[int, int], Split]:
    """Return stratified or random splits by repeat and fold. No method affects them."""
    folds = options.folds or (DEFAULT_FOLDS if options.holdout is None else 1)
    splits = {}
    for repeat in range(options.repeats):
        if options.random_state is None:
            random_state = seed_from(options.seed, "split", source.origin, repeat)
        else:
            random_state = options.random_state + repeat
        for fold in range(folds):
            splits[repeat, fold] = Split(
                options.kind or "stratified",
                folds if options.holdout is None else options.holdout,
                fold,
                random_state,
                together=options.copies == "together",
                score_all=options.score_on == "all",
                train_rows=source.spec.train_rows,
                label_noise=source.spec.label_noise,
            )
    return splits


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
    if options.holdout == 0:
        return "no split: every row trains and is scored"
    kind = "stratified" if options.kind == "stratified" else "unstratified"
    if options.holdout:
        one = f"{kind} {100 * (1 - options.holdout):g}/{100 * options.holdout:g} holdout"
    else:
        one = f"{kind} {options.folds}-fold cross-validation"
    return one if options.repeats == 1 else f"{one}, repeated {options.repeats} times"
