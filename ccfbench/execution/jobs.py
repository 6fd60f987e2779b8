"""The units of work that executors carry, and what comes back."""

from dataclasses import dataclass
from typing import Literal

from ccfbench.base.identity import Identity
from ccfbench.catalog.component import Component
from ccfbench.plan.fits import Training
from ccfbench.plan.scoring import Scoring
from ccfbench.plan.stages import AddFeatures, Apply, FitMember, Stage
from ccfbench.store.records import Evaluation, HeldOut, Prediction


@dataclass(frozen=True)
class Failure:
    """Why a job has no result. A fatal one ends the run."""

    status: Literal["skipped", "failed", "timeout", "fatal"]
    message: str
    traceback: str = ""


@dataclass(frozen=True)
class Scored:
    """A prediction, with the held-out rows that it refers to."""

    prediction: Prediction
    held: dict[str, HeldOut]


@dataclass(frozen=True)
class StageJob:
    """Compute a stage, for the fits that wait on it."""

    stage: Stage

    @property
    def components(self) -> list[Component]:
        operation = self.stage.operation
        return [operation.step] if isinstance(operation, Apply | AddFeatures | FitMember) else []


@dataclass(frozen=True)
class TrainJob:
    """Fit a method, and score its held-out rows."""

    training: Training
    identity: Identity
    threads: int = 1

    @property
    def components(self) -> list[Component]:
        """What runs in this job. Steps are stages of their own, unless a search varies them."""
        if self.training.search:
            return self.training.components
        return self.training.learner.components


@dataclass(frozen=True)
class CellJob:
    """Evaluate a fit, after its main training unless that is stored.

    Attributes
    ----------
    validation
        The outcome of the fit's second training, if it has one.
    present_cutoff
        The default cutoff, if the fit is the incumbent's column of scores.
    explained
        Whether to measure importances, for which `main` must be a training.
    """

    data: str
    scoring: Scoring
    leaky: bool
    main: TrainJob | Scored
    validation: Scored | Failure | None = None
    present_cutoff: float | None = None
    explained: bool = False

    @property
    def components(self) -> list[Component]:
        return self.main.components if isinstance(self.main, TrainJob) else []


@dataclass(frozen=True)
class Done:
    """What a job made anew."""

    scored: Scored | None = None
    evaluation: Evaluation | None = None


Job = StageJob | TrainJob | CellJob
Outcome = Done | Failure
