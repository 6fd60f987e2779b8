"""A model: what is fitted on a split. With a threshold, it is a method."""

from dataclasses import dataclass
from typing import Any

from ccfbench.catalog.component import Component
from ccfbench.plan.grid import Scale
from ccfbench.plan.spaces import Tuning


@dataclass(frozen=True)
class Learner:
    """A classifier, perhaps with a search for parameters; or a column of existing scores.

    It is `shared` if it is also a member of one of the grid's ensembles.
    """

    name: str
    classifier: Component | None = None
    tuning: Tuning | None = None
    column: str | None = None
    shared: bool = False

    @property
    def components(self) -> list[Component]:
        return [part for part in (self.classifier, self.tuning and self.tuning.tuner) if part]

    def needs(self, what: str) -> bool:
        return self.classifier is not None and what in self.classifier.needs


@dataclass(frozen=True)
class Steps:
    """One value of the feature, sampler or selector axis: no step, one, or several."""

    name: str
    steps: tuple[Component, ...] = ()


@dataclass(frozen=True)
class Model:
    """Features, steps and a learner."""

    name: str
    steps: tuple[Component, ...]
    learner: Learner
    selector: str = "none"
    sampler: str = "none"
    scale: Scale | None = None
    pipeline: bool = False
    features: Component | None = None
    label: str = ""

    @property
    def components(self) -> list[Component]:
        return [part for part in (self.features, *self.steps, *self.learner.components) if part]

    @property
    def labels(self) -> dict[str, Any]:
        """The columns of results.csv that place the model in the grid."""
        return {
            "features": self.features.name if self.features else "none",
            "selector": self.selector,
            "sampler": self.sampler,
            "classifier": self.learner.name,
            "model": self.name,
            "pipeline": self.pipeline,
        }

    @property
    def swept(self) -> dict[str, Any]:
        """The swept parameters' values. One that two parts sweep is prefixed with each's name."""
        names = [name for part in self.components for name in part.swept]
        return {
            name if names.count(name) == 1 else f"{part.base_name}_{name}": value
            for part in self.components
            for name, value in part.swept.items()
        }
