"""A grid resolved against the registry and its data, and checked before any work."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ccfbench.base.digests import seed_from
from ccfbench.base.errors import UserError, suggest
from ccfbench.catalog import datasets as catalog
from ccfbench.catalog.component import Component, resolve
from ccfbench.catalog.metrics import Metric
from ccfbench.data.info import DataInfo
from ccfbench.plan import analyst
from ccfbench.plan.datasets import Source, expand_sources
from ccfbench.plan.fits import Fit, trainings
from ccfbench.plan.grid import Grid, SplitOptions
from ccfbench.plan.methods import expand_models
from ccfbench.plan.model import Learner, Model
from ccfbench.plan.scoring import Scoring, resolve_scoring
from ccfbench.plan.spaces import CLASSIFIER
from ccfbench.plan.splitting.protocol import PROTOCOLS, Protocol
from ccfbench.plan.splitting.splits import (
    Split,
    check_frauds,
    distinct_frauds,
    has_time,
    settled,
    shuffled_splits,
)
from ccfbench.plan.stages import AddFeatures, Chains, Stage, Start
from ccfbench.plan.sweeps import check_size

if TYPE_CHECKING:
    from ccfbench.data.dataset import Dataset

MAX_CELLS = 500_000


@dataclass
class PlannedData:
    """A data set with its splits.

    Attributes
    ----------
    options
        The grid's `[split]` table, with this data set's kind of split.
    copies, windows
        Sentences on how equal rows were split, and on the time windows.
    dataset
        None if only its description was needed.
    delay
        Seconds until a label is known, if it has times.
    models
        The grid's models, with this data set's default features and history windows.
    """

    source: Source
    options: SplitOptions
    info: DataInfo
    splits: dict[tuple[int, int], Split]
    copies: str = ""
    windows: str = ""
    dataset: "Dataset | None" = field(default=None, repr=False)
    delay: float = 0.0
    models: list[Model] = field(default_factory=list)

    @property
    def key(self) -> str:
        return self.info.digest or self.info.name


@dataclass
class Plan:
    """What a grid asks for. `survey` then looks at its data.

    Attributes
    ----------
    split_options
        Each data set's `[split]` table, by its name.
    """

    grid: Grid
    stock: bool
    sources: list[Source]
    split_options: dict[str, SplitOptions]
    models: list[Model]
    scoring: Scoring
    warnings: list[str] = field(default_factory=list)
    data: list[PlannedData] = field(default_factory=list)
    _stages: dict[object, Stage] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, grid: Grid, stock: bool = False) -> "Plan":
        """Resolve and check a grid without touching its data."""
        sources = expand_sources(grid)
        grid, capped = analyst.with_defaults(grid, sources), bool(grid.scoring.alerts_per_day)
        columns = list(dict.fromkeys(name for source in sources for name in source.spec.scores))
        models, warnings = expand_models(grid, stock, columns)
        steps = [model.features for model in models if model.features]
        if any(not step.entry.is_users for step in steps) and not any(map(has_time, sources)):
            raise UserError(
                f"The features {steps[0].name!r} need each row's time and card. Name their "
                "columns with --time and --entity, or use --features none."
            )
        options = settled(grid.split, sources, features=bool(steps) or capped)
        if capped:
            for source, own in zip(sources, options, strict=True):
                analyst.check_days(source, own)
        analyst.explained_models(grid.importance, models)
        by_name = {source.spec.name: own for source, own in zip(sources, options, strict=True)}
        plan = cls(grid, stock, sources, by_name, models, resolve_scoring(grid), warnings)
        splits = sum((own.folds or 1) * own.repeats for own in options)
        check_size(splits * plan.cells_per_split, MAX_CELLS, "cells")
        return plan

    @cached_property
    def _grid_protocols(self) -> list[Protocol]:
        """The protocols that the grid states, before any leak of one model on one data set."""
        split, first = self.grid.split, Protocol()
        if split.score_on == "all":
            first = first.plus("leaky-scoring")
        if self.grid.prepare.scale_before_split:
            first = first.plus("leaky-scaling")
        leaky = first.plus("leaky")
        return {"honest": [first], "leaky": [leaky], "both": [first, leaky]}[split.protocol]

    def protocols_of(self, data: PlannedData, model: Model) -> list[Protocol]:
        if model.features and data.options.kind != "time" and has_time(data.source):
            return [protocol.plus("leaky-history") for protocol in self._grid_protocols]
        return self._grid_protocols

    @property
    def protocols(self) -> dict[str, str]:
        """The description of each protocol that occurs, by name."""
        found = [p for data in self.data for m in data.models for p in self.protocols_of(data, m)]
        described = {p.name: p.description for p in dict.fromkeys(found or self._grid_protocols)}
        return dict(sorted(described.items(), key=lambda item: item[0] != PROTOCOLS[0]))

    @property
    def cells_per_split(self) -> int:
        return len(self.models) * len(self.scoring.thresholds) * len(self._grid_protocols)

    @property
    def cells(self) -> int:
        return self.cells_per_split * sum(len(data.splits) for data in self.data)

    @property
    def components(self) -> list[Component]:
        """Each component of the surveyed plan, once."""
        parts = (part for data in self.data for model in data.models for part in model.components)
        return list({id(part): part for part in parts}.values())

    def survey(self, load: bool, loading: Callable[[str], None] = lambda name: None) -> None:
        """Look at every data set. Without `load`, a description is enough where it will do."""
        absent = catalog.missing([source.spec for source in self.sources])
        for source in self.sources:
            loading(source.spec.name)
            options = self.split_options[source.spec.name]
            needs_rows = load or options.kind == "time" or source.spec.use is None
            if needs_rows and source.spec.use not in absent:
                planned = self._loaded(source, options)
            else:
                info = catalog.describe(source.spec)
                self.warnings += check_frauds(options, info)
                planned = PlannedData(source, options, info, shuffled_splits(options, source))
            self._check_columns(planned.info)
            if self.grid.scoring.alerts_per_day:
                self.warnings += analyst.check_amounts(source, planned.info)
            planned.models = self._models_on(planned)
            self.data.append(planned)
        check_size(self.cells, MAX_CELLS, "cells")

    def _loaded(self, source: Source, options: SplitOptions) -> PlannedData:
        from ccfbench.plan.splitting.windows import label_delay, time_splits

        dataset = catalog.load(source.spec)
        if options.kind == "time":
            splits, windows, warnings = time_splits(options, source, dataset)
            copies = "Rows were divided by time, whether or not they were equal."
        else:
            together = options.copies == "together" and options.protocol != "leaky"
            distinct = distinct_frauds(dataset.y, dataset.copies if together else None)
            warnings = check_frauds(options, dataset.info, distinct)
            splits, windows = shuffled_splits(options, source), ""
            copies = _about_copies(dataset, together, options.protocol)
        self.warnings += warnings
        delay = 0.0 if dataset.time is None else label_delay(options, dataset.time)
        return PlannedData(source, options, dataset.info, splits, copies, windows, dataset, delay)

    def _models_on(self, data: PlannedData) -> list[Model]:
        """Give the models history by default under a time split, and its windows if any."""
        windows = data.source.spec.history
        has_cards = data.dataset.entities if data.dataset else "entity" in data.info.roles
        default = None
        if not self.grid.features and (windows or (data.options.kind == "time" and has_cards)):
            default = resolve("features", "history", {}, name="history")
        steps = {id(step): step for step in (default, *(m.features for m in self.models)) if step}
        for known, step in steps.items():
            if windows and step.entry.name == "history" and "windows" not in step.swept:
                steps[known] = step.with_params({"windows": list(windows)})
        return [
            replace(model, features=steps.get(id(model.features or default)))
            if model.learner.classifier
            else model
            for model in self.models
        ]

    def _check_columns(self, info: DataInfo) -> None:
        for column in self.grid.prepare.scale_columns or ():
            if column not in info.features:
                raise UserError(
                    f"`scale_columns` names {column!r}, which is no feature of {info.name!r}. "
                    f"{suggest(column, info.features)}"
                )

    @cached_property
    def fits(self) -> list[Fit]:
        """Every fit, by data set, protocol, model and split."""
        return [fit for data in self.data for fit in self.fits_on(data, data.splits)]

    def fits_on(self, data: PlannedData, splits: dict[tuple[int, int], Split]) -> Iterator[Fit]:
        for position in range(len(self._grid_protocols)):
            for model in data.models:
                protocol = self.protocols_of(data, model)[position]
                for (repeat, fold), split in splits.items():
                    yield self.fit(data, model, protocol, split, repeat, fold)

    def fit(
        self,
        data: PlannedData,
        model: Model,
        protocol: Protocol,
        outer: Split,
        repeat: int = 0,
        fold: int = 0,
    ) -> Fit:
        """Return one model's fit on one split."""
        leaky, prepare, learner = protocol.resamples_first, self.grid.prepare, model.learner
        if model.scale:
            prepare = prepare.model_copy(update={"scale": model.scale, "scale_columns": None})
        if prepare.scale != "standard" or prepare.scale_columns:
            learner = _self_scaling(learner)
        if learner.classifier and not learner.tuning and self._members:
            learner = replace(learner, shared=learner.classifier.key in self._members)
        features = None
        if model.features:
            noisy = outer if outer.label_noise else None
            features = AddFeatures(data.key, model.features, data.delay, noisy)
        seed = seed_from(self.grid.split.seed, data.source.origin, repeat)
        if leaky:
            # The folds of a repeat cut the same resampled table, so its steps cannot be tuned.
            outer, steps_seed, learner = replace(outer, together=False), seed, _own_axes(learner)
        else:
            steps_seed = seed_from(seed, outer.index)
        start = Start(data.key, (), prepare)
        chains = Chains(features, start, model.steps, steps_seed, leaky, self._stages)
        metric, scoring = self.tuning_metric(model), self.scoring
        both = trainings(chains, outer, learner, seed, metric, scoring.options, scoring.validated)
        return Fit(data.info.name, model, protocol, repeat, fold, *both)

    @cached_property
    def _members(self) -> set[str]:
        """The keys of the classifiers that the grid's ensembles contain."""
        classifiers = filter(None, (model.learner.classifier for model in self.models))
        return {member.key for classifier in classifiers for member in classifier.members}

    def tuning_metric(self, model: Model) -> Metric:
        """Return what a model's tuner judges by: its own `scoring`, or the headline metric.

        Average precision stands in for net savings, so that another cap refits nothing.
        """
        tuning = model.learner.tuning
        own = tuning.tuner.params.get("scoring") if tuning else None
        headline = "average_precision" if self.grid.metric == "net_savings" else self.grid.metric
        return self.scoring.ranking_metric(own or headline)


def _self_scaling(learner: Learner) -> Learner:
    """Let a classifier that needs standardised rows make them, unless the grid says otherwise."""
    classifier = learner.classifier
    switch = classifier.entry.scaling_switch if classifier else ""
    if not (classifier and switch) or switch in classifier.params:
        return learner
    return replace(learner, classifier=classifier.with_params({switch: True}))


def _own_axes(learner: Learner) -> Learner:
    if not learner.tuning:
        return learner
    axes = tuple(axis for axis in learner.tuning.axes if axis.part == CLASSIFIER)
    return replace(learner, tuning=replace(learner.tuning, axes=axes) if axes else None)


def _about_copies(dataset: "Dataset", together: bool, protocol: str) -> str:
    if not any(finding.kind == "copies" for finding in dataset.info.findings):
        return "No two rows were equal."
    if not together:
        return "Equal rows could fall on both sides of a split."
    if dataset.copies is None:
        return "The table is so coarse that equal rows are expected; they were split freely."
    but = ", except under the leaky protocol" if protocol == "both" else ""
    return f"Equal rows were kept on one side of every split{but}."
