"""The graph of work that a run still has to do, with each task's cost and place in the queue."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ccfbench.execution import costs
from ccfbench.plan.fits import Fit, Training
from ccfbench.plan.plan import Plan
from ccfbench.plan.stages import Stage

if TYPE_CHECKING:
    from ccfbench.execution.jobs import Failure


@dataclass(frozen=True, eq=False)
class Work:
    """A fit to evaluate, and which of its two trainings must run first."""

    fit: Fit
    main: bool
    validation: bool


@dataclass(eq=False)
class Task:
    """A stage to compute, or one job of some work: its second training, or its `last`.

    Attributes
    ----------
    priority
        Lowest first. It starts with the repeat and fold, so one split of everything ends before
        the next, and keeps the users of a stage together, so that its file can soon be deleted.
    holds
        Keys of the stages that must stay on disk until this task ends.
    failure
        What went wrong in a stage that this task needs.
    """

    seconds: float
    memory: float
    stage: Stage | None = None
    work: Work | None = None
    last: bool = False
    threaded: bool = False
    priority: tuple[float, ...] = ()
    holds: set[str] = field(default_factory=set)
    waiting: int = 0
    followers: list["Task"] = field(default_factory=list)
    failure: "Failure | None" = None

    @property
    def split(self) -> tuple[float, ...]:
        return self.priority[:2]

    def follow(self, earlier: "Task") -> None:
        earlier.followers.append(self)
        self.waiting += 1


class TaskGraph:
    def __init__(self, plan: Plan, work: Iterable[Work]) -> None:
        self._costs = costs.Costs(plan)
        self._stages: dict[str, Task] = {}
        self._fits: list[Task] = []
        for each in work:
            self._add(each)

    def _stage_task(self, stage: Stage) -> Task:
        if stage.key not in self._stages:
            task = Task(self._costs.stage_seconds(stage), self._costs.memory(stage), stage=stage)
            for needed in stage.inputs:
                task.follow(self._stage_task(needed))
            self._stages[stage.key] = task
        return self._stages[stage.key]

    def _fit_task(self, work: Work, training: Training | None, last: bool) -> Task:
        task = Task(costs.CELL_SECONDS, 0, work=work, last=last)
        if training:
            task.seconds += self._costs.training_seconds(training)
            if training.search and not (last and work.validation):
                task.seconds += self._costs.search_seconds(training.search)
            task.memory = self._costs.memory(training.stage)
            parts = training.learner.components
            task.threaded = len(parts) == 1 and parts[0].entry.threaded
            needed = (*training.stages, *training.members)
            task.holds = {each.key for stage in needed for each in stage.ancestry}
            for stage in needed:
                task.follow(self._stage_task(stage))
        self._fits.append(task)
        return task

    def _add(self, work: Work) -> None:
        first = self._fit_task(work, work.fit.validation, last=False) if work.validation else None
        last = self._fit_task(work, work.fit.main if work.main else None, last=True)
        if first:
            last.follow(first)

    def tasks(self) -> list[Task]:
        """Return every task. Within a split, the longest work comes first."""
        longest: defaultdict[object, float] = defaultdict(float)
        groups = {task: _groups(task) for task in self._fits}
        for task in self._fits:
            for group in groups[task]:
                longest[group] = max(longest[group], task.seconds)
        order = {group: position for position, group in enumerate(longest)}
        for task in self._fits:
            assert task.work is not None
            place: tuple[float, ...] = (task.work.fit.repeat, task.work.fit.fold)
            for group in groups[task]:
                place += (-longest[group], order[group])
            task.priority = (*place, -task.seconds)
            # A stage comes just before the first task that needs it.
            before = (*place, -math.inf)
            for key in task.holds:
                stage = self._stages[key]
                stage.priority = min(stage.priority or before, before)
        return [*self._stages.values(), *self._fits]


def _groups(task: Task) -> tuple[object, object]:
    """Return what a fit's task shares with others: a split of a data set, and its steps there."""
    assert task.work is not None
    fit = task.work.fit
    rows = (fit.repeat, fit.fold, fit.dataset)
    return rows, (rows, fit.protocol, tuple(step.key for step in fit.model.steps))
