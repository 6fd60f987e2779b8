"""The training rows of a fit, as a chain of stages that fits with a common prefix share.

Under the honest protocol a chain is: add features, cut and encode, then each step. Under the
leaky one all rows are encoded and put through each step, and only then cut. A classifier that
several cells share is one more stage, after its rows.
"""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from ccfbench.base.digests import digest, seed_from
from ccfbench.catalog.component import Component
from ccfbench.plan.grid import PrepareOptions
from ccfbench.plan.spaces import Choice
from ccfbench.plan.splitting.splits import Split

DEFAULT_INNER_FOLDS = 3
SINGLE_PRECISION_ABOVE = 100e6  # Values in an encoded training matrix.
# A matrix is sparse if it is this wide, and at most this share of it differs from the usual values.
SPARSE_COLUMNS, SPARSE_SHARE = 200, 0.25


@dataclass(frozen=True)
class AddFeatures:
    """Run a feature step on all rows of a data set.

    Attributes
    ----------
    noisy
        A split whose mislabelled training rows the step must see as the classifier does.
    """

    data: str
    step: Component
    delay: float
    noisy: Split | None = None

    @property
    def described(self) -> tuple[object, ...]:
        return self.data, self.step.key, self.delay, self.noisy


@dataclass(frozen=True)
class Start:
    """Cut the rows of a data set, then learn their encoding from the training side.

    Attributes
    ----------
    cuts
        The outer split, then any inner splits of its training rows. Empty for all rows.
    with_test
        Whether to encode the outer split's test rows, which an inner fold never scores.
    """

    data: str
    cuts: tuple[Split, ...]
    prepare: PrepareOptions
    with_test: bool = True

    @property
    def described(self) -> tuple[object, ...]:
        return self.data, self.cuts, self.prepare.model_dump_json(), self.with_test


@dataclass(frozen=True)
class Apply:
    """Run the sampler, selector or transformer at one position of a model's steps."""

    step: Component
    position: int
    seed: int
    folds: tuple["Stage", ...] = ()

    @property
    def described(self) -> tuple[object, ...]:
        return self.step.key, self.seed, tuple(fold.key for fold in self.folds)


@dataclass(frozen=True)
class LateCut:
    """Cut rows that are already encoded and resampled: the leak."""

    cuts: tuple[Split, ...]

    @property
    def described(self) -> tuple[object, ...]:
        return (self.cuts,)


@dataclass(frozen=True)
class FitMember:
    """Fit a classifier that an ensemble contains, for it and for any other cell that does."""

    step: Component
    seed: int

    @property
    def described(self) -> tuple[object, ...]:
        return self.step.key, self.seed


Operation = AddFeatures | Start | Apply | LateCut | FitMember


@dataclass(frozen=True, eq=False)
class Stage:
    """Rows after one more operation. A stage without a key is used once, and not stored."""

    key: str
    operation: Operation
    parent: "Stage | None" = None

    @cached_property
    def chain(self) -> tuple["Stage", ...]:
        return (*(self.parent.chain if self.parent else ()), self)

    @property
    def inputs(self) -> tuple["Stage", ...]:
        """The stages that this one is computed from."""
        folds = self.operation.folds if isinstance(self.operation, Apply) else ()
        return (self.parent, *folds) if self.parent else folds

    @cached_property
    def ancestry(self) -> frozenset["Stage"]:
        """This stage, and every one that it depends on."""
        return frozenset([self]).union(*(stage.ancestry for stage in self.inputs))

    @cached_property
    def encoded(self) -> "Stage":
        """The stage that learns the encoding."""
        return next(stage for stage in self.chain if isinstance(stage.operation, Start))

    @property
    def start(self) -> Start:
        assert isinstance(self.encoded.operation, Start)
        return self.encoded.operation

    @property
    def features(self) -> AddFeatures | None:
        first = self.chain[0].operation
        return first if isinstance(first, AddFeatures) else None

    @property
    def cuts(self) -> tuple[Split, ...]:
        return (self.operation if isinstance(self.operation, LateCut) else self.start).cuts

    @property
    def cut(self) -> "Stage":
        """The stage that holds the held-out rows."""
        return self if isinstance(self.operation, LateCut) else self.encoded

    def varied(self, choice: Choice) -> "Stage":
        """Return this stage with a tuner's parameters for its steps."""
        parent, operation = self.parent and self.parent.varied(choice), self.operation
        if isinstance(operation, Apply) and (
            parent is not self.parent or operation.position in choice
        ):
            step = operation.step.with_params(choice.get(operation.position, {}))
            folds = tuple(fold.varied(choice) for fold in operation.folds)
            return Stage("", replace(operation, step=step, folds=folds), parent)
        return self if parent is self.parent else Stage("", operation, parent)


def inner_folds(cuts: tuple[Split, ...], part: Component) -> list[tuple[Split, ...]]:
    """Return the cuts of each inner fold that a component asks for. A fraction is one holdout."""
    parts = part.params.get(part.entry.folds_parameter, DEFAULT_INNER_FOLDS)
    return [(*cuts, cuts[-1].inner(parts, index)) for index in range(1 if parts < 1 else parts)]


@dataclass(frozen=True)
class Chains:
    """Makes one model's chains on one outer split.

    Attributes
    ----------
    known
        Every stage of the plan so far, so that the same work is the same object.
    """

    features: AddFeatures | None
    start: Start
    steps: tuple[Component, ...]
    seed: int
    leaky: bool
    known: dict[object, Stage] = field(default_factory=dict)

    def _stage(self, parent: Stage | None, operation: Operation) -> Stage:
        described = operation.described
        place = parent, described
        if place not in self.known:
            key = digest(parent.key if parent else None, repr(described))
            self.known[place] = Stage(key, operation, parent)
        return self.known[place]

    def last_stage(self, cuts: tuple[Split, ...], with_test: bool = True) -> Stage:
        """Return the stage that a classifier trains on."""
        stage = self._stage(None, self.features) if self.features else None
        start = self.start if self.leaky else replace(self.start, cuts=cuts, with_test=with_test)
        stage = self._stage(stage, start)
        for position, step in enumerate(self.steps):
            folds: tuple[Stage, ...] = ()
            if "folds" in step.needs:
                # Under the leaky protocol a step sees all rows, and so do its folds.
                within = (replace(cuts[0], parts=0, index=0),) if self.leaky else cuts
                folds = replace(self, steps=self.steps[:position]).folds(within, step)
            seed = _step_seed(self.seed, step.entry.name)
            stage = self._stage(stage, Apply(step, position, seed, folds))
        return self._stage(stage, LateCut(cuts)) if self.leaky else stage

    def member(self, rows: Stage, classifier: Component, seed: int) -> Stage:
        """Return the stage that holds a classifier fitted on another stage's rows."""
        return self._stage(rows, FitMember(classifier, seed))

    def folds(self, cuts: tuple[Split, ...], part: Component) -> tuple[Stage, ...]:
        """Return the inner folds for a component, each encoded and resampled on its own."""
        return tuple(self.last_stage(fold, with_test=False) for fold in inner_folds(cuts, part))


_step_seed = cache(seed_from)
