"""The time and memory of each piece of work, from entries' measured costs and the data's size."""

import math
from dataclasses import dataclass, replace

from ccfbench.catalog.component import Component
from ccfbench.plan.fits import Search, Training
from ccfbench.plan.plan import Plan, PlannedData
from ccfbench.plan.stages import (
    SINGLE_PRECISION_ABOVE,
    SPARSE_COLUMNS,
    SPARSE_SHARE,
    AddFeatures,
    Apply,
    FitMember,
    Stage,
)

COPIES_IN_A_FIT = 3.0  # The training matrix, and what a library makes of it.
CELL_SECONDS, ENCODE_COST = 0.008, 0.03
COLUMNS_PER_ENTITY = 20  # About what a feature step adds.
VALUES_PER_FILLED_CELL = 2.5  # In a sparse matrix: the value, its indicator, perhaps a frequency.
SAMPLED_ROWS = 1000
# Beside a whole fit on every fold. Pruning saves more than the costlier settings of a space add.
CANDIDATE_COST, BRIEF_CANDIDATE_COST = 0.6, 0.3


@dataclass(frozen=True)
class Shape:
    """The size of a training matrix.

    Attributes
    ----------
    columns, features, filled
        A row's encoded columns, its source columns, and how many of those are not empty.
    """

    legitimate: float
    frauds: float
    columns: int
    features: int
    filled: float

    @classmethod
    def of(cls, data: PlannedData, max_levels: int) -> "Shape":
        info = data.info
        columns = sum(1 if n <= 2 else min(n, max_levels) for n in info.features.values())
        filled: float = len(info.features)
        if data.dataset is not None:
            present = data.dataset.features.iloc[:: 1 + info.rows // SAMPLED_ROWS].notna()
            columns, filled = columns + int((~present).any().sum()), present.mean().sum()
        return cls(info.rows - info.frauds, info.frauds, columns, len(info.features), filled)

    def widened(self, columns: int) -> "Shape":
        return replace(
            self,
            columns=self.columns + columns,
            features=self.features + columns,
            filled=self.filled + columns,
        )

    def values_as(self, accepts: str) -> float:
        """Return how many values a component gets that accepts its rows in this form."""
        if accepts in ("frame", "native"):
            return self.rows * self.features
        stored = VALUES_PER_FILLED_CELL * self.filled
        is_sparse = self.columns >= SPARSE_COLUMNS and stored <= SPARSE_SHARE * self.columns
        return self.rows * stored if accepts == "sparse" and is_sparse else self.values

    @property
    def rows(self) -> float:
        return self.legitimate + self.frauds

    @property
    def values(self) -> float:
        return self.rows * self.columns

    def part(self, share: float) -> "Shape":
        return replace(self, legitimate=self.legitimate * share, frauds=self.frauds * share)

    def at_most(self, rows: int | None) -> "Shape":
        return self.part(rows / self.rows) if rows and rows < self.rows else self

    def after(self, step: Component) -> "Shape":
        each = {
            "over": self.legitimate,
            "under": self.frauds,
            "between": math.sqrt(self.legitimate * self.frauds),
        }.get(step.entry.grows)
        return self if each is None else replace(self, legitimate=each, frauds=each)


def _seconds(component: Component | None, shape: Shape) -> float:
    if component is None:
        return 0
    fixed, per_million, *cap = component.entry.cost
    return min([fixed + per_million * shape.values_as(component.entry.accepts) / 1e6, *cap])


class Costs:
    """Estimates for the stages and trainings of a surveyed plan, in CPU seconds and bytes."""

    def __init__(self, plan: Plan) -> None:
        self._data = {data.key: data for data in plan.data}
        max_levels = plan.grid.prepare.max_levels
        self._whole = {data.key: Shape.of(data, max_levels) for data in plan.data}
        self._shapes: dict[str, Shape] = {}

    def _before(self, stage: Stage) -> Shape:
        if stage.parent:
            return self.shape(stage.parent)
        return self._whole[stage.operation.data]  # type: ignore[union-attr]

    def shape(self, stage: Stage) -> Shape:
        if stage.key not in self._shapes:
            operation, shape = stage.operation, self._before(stage)
            if isinstance(operation, AddFeatures):
                entities = max(1, len(self._data[operation.data].info.entities))
                shape = shape.widened(COLUMNS_PER_ENTITY * entities)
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
