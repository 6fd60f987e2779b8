"""Fits: one model on one split. The cells of a model's thresholds share its fit."""

from dataclasses import dataclass

from ccfbench.base.digests import digest, seed_from
from ccfbench.catalog.component import Component
from ccfbench.catalog.metrics import Metric
from ccfbench.plan.grid import ScoringOptions
from ccfbench.plan.model import Learner, Model
from ccfbench.plan.spaces import Tuning
from ccfbench.plan.splitting.protocol import Protocol
from ccfbench.plan.splitting.splits import Split
from ccfbench.plan.stages import Chains, Stage, inner_folds

VALIDATION_SHARE = 0.2


@dataclass(frozen=True)
class Search:
    """A tuner's work on one outer split: its candidates run each of `folds`, judged by `metric`."""

    key: str
    tuning: Tuning
    metric: Metric
    options: ScoringOptions
    seed: int
    folds: tuple["Training", ...]


@dataclass(frozen=True)
class Training:
    """A learner with the stages that it trains on.

    Attributes
    ----------
    folds
        Inner folds, for classifiers that ask for them.
    scored
        The held-out rows that it scores: ``test``, ``validation`` or both.
    search
        What chooses its parameters first, if it is tuned.
    members
        The stages that fit its classifier's members; or the classifier itself, if that is shared.
    """

    learner: Learner
    seed: int
    stage: Stage
    folds: tuple[Stage, ...]
    scored: tuple[str, ...]
    search: Search | None = None
    members: tuple[Stage, ...] = ()

    @property
    def stages(self) -> tuple[Stage, ...]:
        searched = self.search.folds if self.search else ()
        return (self.stage, *self.folds, *(stage for fold in searched for stage in fold.stages))

    @property
    def components(self) -> list[Component]:
        """Everything that it runs, in order."""
        steps = [getattr(stage.operation, "step", None) for stage in self.stage.chain]
        return [*filter(None, steps), *self.learner.components]


@dataclass(frozen=True, eq=False)
class Fit:
    """One model on one split of one data set.

    Attributes
    ----------
    main
        The training whose scores are reported.
    validation
        The same without the validation rows, whose scores calibrate and choose thresholds. None
        if `main` already leaves them out, or nothing needs them.
    """

    dataset: str
    model: Model
    protocol: Protocol
    repeat: int
    fold: int
    main: Training
    validation: Training | None

    @property
    def place(self) -> tuple[str, str, str, int, int]:
        return self.dataset, self.model.name, self.protocol.name, self.repeat, self.fold


def trainings(
    chains: Chains,
    outer: Split,
    learner: Learner,
    seed: int,
    metric: Metric,
    options: ScoringOptions,
    validated: bool,
) -> tuple[Training, Training | None]:
    """Return a fit's main training and, if it is `validated` and needs one, its second."""
    classifier = learner.classifier
    members: list[Component] = []
    if classifier:
        members = [classifier] if learner.shared else classifier.members
    # A member gets the seed that it would have as a cell's own classifier, so both are one fit.
    seeds = [seed_from(seed, outer.index, [member.entry.name]) for member in members]
    seed = seed_from(seed, outer.index, [classifier.entry.name] if classifier else [])

    def training(cuts: tuple[Split, ...], *scored: str, search: Search | None = None) -> Training:
        # The second training shares its stages with classifiers that stop early.
        stage = chains.last_stage(cuts, with_test=cuts in (whole, reduced))
        folds = chains.folds(cuts, classifier) if classifier and learner.needs("folds") else ()
        fitted = tuple(chains.member(stage, *each) for each in zip(members, seeds, strict=True))
        return Training(learner, seed, stage, folds, scored, search, fitted)

    whole, reduced = (outer,), (outer, outer.inner(VALIDATION_SHARE))
    search = None
    if tuning := learner.tuning:
        folds = tuple(training(cuts, "validation") for cuts in inner_folds(whole, tuning.tuner))
        parts = [part.key for part in learner.components]
        key = digest([fold.stage.key for fold in folds], parts, repr(tuning.axes), metric.key, seed)
        search = Search(key, tuning, metric, options, seed, folds)
    if learner.needs("validation"):
        return training(reduced, "test", "validation", search=search), None
    second = training(reduced, "validation", search=search) if validated else None
    return training(whole, "test", search=search), second
