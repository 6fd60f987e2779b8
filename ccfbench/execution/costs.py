"""The time and memory of each piece of work, from entries' measured costs and the data's size."""

import math
from dataclasses import dataclass, replace

from ccfbench.catalog.component import Component
from ccfbench.data.info import DataInfo
from ccfbench.plan.fits import Search, Training
from ccfbench.plan.plan import Plan
from ccfbench.plan.stages import SINGLE_PRECISION_ABOVE, AddFeatures, Apply, FitMember, Stage

COPIES_IN_A_FIT = 3.0  # The training matrix, and what a library makes of it.
CELL_SECONDS, ENCODE_COST = 0.008, 0.03
COLUMNS_PER_ENTITY = 20  # About what a feature step adds.
# Pruning saves about as much as the costlier settings of a space add.
CANDIDATE_COST, BRIEF_CANDIDATE_COST = 1.0, 0.3


@dataclass(frozen=True)
class Shape:
    """The size of a training matrix."""

    legitimate: float
    frauds: float
    columns: int

    @classmethod
    def of(cls, info: DataInfo, max_levels: int) -> "Shape":
        widths = (
            1 if levels <= 2 else min(levels, max_levels) for levels in info.features.values()
        )
        return cls(info.rows - info.frauds, info.frauds, sum(widths))

    @property
    def rows(self) -> float:
        return self.legitimate + self.frauds

    @property
    def values(self) -> float:
        return self.rows * self.columns

    def part(self, share: float) -> "Shape":
        return Shape(self.legitimate * share, self.frauds * share, self.columns)

    def at_most(self, rows: int | None) -> "Shape":
        return self.part(rows / self.rows) if rows and rows < self.rows else self

    def after(self, step: Component) -> "Shape":
        each = {
            "over": self.legitimate,
            "under": self.frauds,
            "between": math.sqrt(self.legitimate * self.frauds),
        }.get(step.entry.grows)
        return self if each is None else Shape(each, each, self.columns)


def _seconds(component: Component | None, shape: Shape) -> float:
    fixed, per_million, *cap = component.entry.cost if component else (0, 0)
    return min([fixed + per_million * shape.values / 1e6, *cap])


class Costs:
    """Estimates for the stages and trainings of a surveyed plan, in CPU seconds and bytes."""

    def __init__(self, plan: Plan) -> None:
        self._data = {data.key: data for data in plan.data}
        self._max_levels = plan.grid.prepare.max_levels
        self._shapes: dict[str, Shape] = {}

    def _before(self, stage: Stage) -> Shape:
        if stage.parent:
            return self.shape(stage.parent)
        return Shape.of(self._data[stage.operation.data].info, self._max_levels)  # type: ignore[union-attr]

    def shape(self, stage: Stage) -> Shape:
        if stage.key not in self._shapes:
            operation, shape = stage.operation, self._before(stage)
            if isinstance(operation, AddFeatures):
                entities = max(1, len(self._data[operation.data].info.entities))
                shape = replace(shape, columns=shape.columns + COLUMNS_PER_ENTITY * entities)
            elif isinstance(operation, Apply):
                shape = shape.after(operation.step)
            elif not isinstance(operation, FitMember):
                for split in operation.cuts:
                    shape = shape.part(split.training_share).at_most(split.train_rows)
            self._shapes[stage.key] = shape
        return self._shapes[stage.key]

    def memory(self, stage: Stage) -> float:
        """Return what a job on a stage's matrix takes, beyond its worker's own memory."""
        if isinstance(stage.operation, AddFeatures):
            return 8 * self.shape(stage).values
        single = self.shape(stage.encoded).values > SINGLE_PRECISION_ABOVE
        values = max(self.shape(stage).values, self._before(stage).values if stage.parent else 0)
        return COPIES_IN_A_FIT * values * (4 if single else 8)

    def stage_seconds(self, stage: Stage) -> float:
        if isinstance(stage.operation, AddFeatures | Apply | FitMember):
            return _seconds(stage.operation.step, self._before(stage))
        return ENCODE_COST * self.shape(stage).values / 1e6

    def training_seconds(self, training: Training, max_rows: int | None = None) -> float:
        if training.learner.shared:
            return 0
        return _seconds(training.learner.classifier, self.shape(training.stage).at_most(max_rows))

    def search_seconds(self, search: Search) -> float:
        params, last = search.tuning.tuner.params, search.folds[-1]
        max_rows, classifier = params.get("max_rows"), last.learner.classifier
        brief = params.get("candidate_epochs") and classifier and classifier.entry.epochs_parameter
        trial = sum(self.training_seconds(fold, max_rows) + CELL_SECONDS for fold in search.folds)
        if any(axis.part >= 0 for axis in search.tuning.axes):
            trial += sum(self.stage_seconds(fold.stage) for fold in search.folds)
        cut_short = brief or self.shape(last.stage).rows > (max_rows or math.inf)
        run_off = 2 * self.training_seconds(last) if cut_short else 0
        return (
            search.tuning.trials * trial * (BRIEF_CANDIDATE_COST if brief else CANDIDATE_COST)
            + run_off
        )
