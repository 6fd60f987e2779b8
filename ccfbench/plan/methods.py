"""The axes and named pipelines of a grid, expanded into models."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from ccfbench.base.errors import UserError, suggest
from ccfbench.catalog import registry
from ccfbench.catalog.checks import import_target
from ccfbench.catalog.component import Component, MissingExtra, default_name, resolve
from ccfbench.catalog.target import named_target
from ccfbench.plan.grid import Grid, Scale
from ccfbench.plan.model import Learner, Model, Steps
from ccfbench.plan.spaces import Tuning, axes_of, check_space
from ccfbench.plan.sweeps import as_table, check_distinct, check_size, labelled, limited, sweep

MAX_MODELS = 20_000
PIPELINE_KEYS = ("use", "name", "label", "steps", "classifier", "scale", "summary", "studies")


@dataclass(frozen=True)
class Expander:
    """Resolves the entries of one grid; or, if `registered`, those of a registered pipeline."""

    grid: Grid
    stock: bool
    registered: bool = False
    warnings: list[str] = field(default_factory=list)

    def components(self, kind: str, item: Any) -> Iterator[Component]:
        table = as_table(item)
        if "use" not in table:
            raise UserError(f"The entry {table!r:.80} under {kind} lacks `use`, naming a method.")
        use, name = table.pop("use"), table.pop("name", None)
        declared = {key: table.pop(key) for key in ("needs", "accepts", "space") if key in table}
        lists = [key for key, value in table.items() if isinstance(value, list) and len(value) > 1]
        base_name = default_name(use) if name is None else str(name)
        for params in list(sweep(table)):
            swept = {key: params[key] for key in lists}
            try:
                component = resolve(
                    kind,
                    use,
                    params | declared,
                    name=labelled(base_name, params if name is None else swept),
                    folder=self.grid.folder,
                    stock=self.stock,
                    registered=self.registered,
                )
            except MissingExtra as reason:
                if not self.grid.skip_missing_extras:
                    raise
                self.warnings.append(f"Left out: {reason}")
                return
            if "space" in declared and not self.registered:
                check_space(component)
            yield replace(component, base_name=base_name, swept=swept)

    def step_kind(self, item: Any) -> str:
        """Within a list of steps, tell samplers, selectors and transformers apart."""
        use = as_table(item).get("use")
        if isinstance(use, str) and ":" not in use:
            names = {n: kind for kind in registry.STEP_KINDS for n in registry.entries(kind)}
            if use not in names:
                raise UserError(
                    f"Unknown sampler, selector or transformer {use!r}. {suggest(use, names)}"
                )
            return names[use]
        if isinstance(use, str):
            use = import_target(named_target(use, self.grid.folder), f"Step {use!r}")
        if hasattr(use, "get_support"):
            return "selectors"
        is_transformer = hasattr(use, "transform") and not hasattr(use, "fit_resample")
        return "transformers" if is_transformer else "samplers"

    def axis_kind(self, axis: str, item: Any) -> str:
        """Return the kind of an entry on an axis. That of selectors also takes transformers."""
        if axis != "selectors":
            return axis
        use = as_table(item).get("use")
        if isinstance(use, str) and ":" not in use:
            is_transformer = use in registry.entries("transformers")
        else:
            is_transformer = self.step_kind(item) == "transformers"
        return "transformers" if is_transformer else axis

    def chains(self, items: Any) -> Iterator[tuple[Component, ...]]:
        if not isinstance(items, list):
            raise UserError(f"`steps` is {items!r:.80}; write a list of samplers and selectors.")
        real = [item for item in items if not _is_none(item)]
        options = [limited(self.components(self.step_kind(i), i), "steps") for i in real]
        return itertools.product(*options)

    def axis(self, kind: str, item: Any) -> Iterator[Steps]:
        if _is_none(item):
            yield Steps("none")
        elif isinstance(item, dict) and "steps" in item and kind != "features":
            _check_keys(item, ("steps", "name"), "An entry with `steps`")
            chains = limited(self.chains(item["steps"]), "combinations of steps")
            for chain in chains:
                parts = " + ".join(step.name for step in chain) or "none"
                yield Steps(_variant(item.get("name"), parts, len(chains)), chain)
        else:
            for part in self.components(self.axis_kind(kind, item), item):
                yield Steps(part.name, (part,))

    def learners(self, item: Any) -> Iterator[Learner]:
        table = as_table(item)
        tuning = table.pop("tuner", None)
        if tuning is None and "space" in table and not self.grid.tune:
            raise UserError(
                "A classifier has a `space` but nothing searches it. Set `tune` (--tune), or give "
                "the classifier a `tuner`."
            )
        tuners = [] if tuning is None else limited(self.components("tuners", tuning), "tuners")
        for classifier in self.components("classifiers", table):
            if not tuners:
                yield Learner(classifier.name, classifier)
            elif not (axes := axes_of((), classifier)):
                raise UserError(
                    f"The search space of {classifier.name!r} is empty. Add "
                    "`space = { name = [choices] }` to its entry."
                )
            for tuner in tuners:
                named = "name" in table and len(tuners) == 1
                name = classifier.name if named else f"{classifier.name} by {tuner.name}"
                yield Learner(name, classifier, Tuning(tuner, axes))

    def pipelines(self, item: Any) -> Iterator[Model]:
        table = as_table(item)
        _check_keys(table, PIPELINE_KEYS, "A pipeline")
        inner = replace(self, registered=table.keys() == {"use"})
        if "use" in table:
            known, use = registry.table("pipelines"), str(table["use"])
            if use not in known:
                raise UserError(f"Unknown pipeline {use!r}. {suggest(use, known)}")
            table = {"name": use} | known[use] | table
        if "classifier" not in table:
            raise UserError(f"The pipeline {table!r:.80} lacks a `classifier`. Give it one.")
        if table.get("scale") not in (None, *get_args(Scale)):
            raise UserError(f"Unknown scale. {suggest(str(table['scale']), get_args(Scale))}")
        chains = limited(inner.chains(table.get("steps", [])), "combinations of steps")
        learners = limited(inner.learners(table["classifier"]), "classifiers")
        for chain, learner in itertools.product(chains, learners):
            parts = " + ".join([*([step.name for step in chain] or ["none"]), learner.name])
            name = _variant(table.get("name"), parts, len(chains) * len(learners))
            samplers = [step.name for step in chain if step.entry.kind == "samplers"]
            others = [step.name for step in chain if step.entry.kind != "samplers"]
            selector, sampler = (" + ".join(names) or "none" for names in (others, samplers))
            scale, label = table.get("scale"), table.get("label", "")
            yield Model(name, chain, learner, selector, sampler, scale, pipeline=True, label=label)


def _is_none(item: Any) -> bool:
    return item is None or (isinstance(item, str) and item == "none")


def _variant(name: Any, parts: str, variants: int) -> str:
    if name is None:
        return parts
    return str(name) if variants == 1 else f"{name}({parts})"


def _check_keys(table: dict[str, Any], known: tuple[str, ...], what: str) -> None:
    for key in table:
        if key not in known:
            raise UserError(f"{what} has an unknown key {key!r}. {suggest(key, known)}")


def _crossed(selector: Steps, sampler: Steps, learner: Learner) -> Model:
    """Return the model at one level of each axis. Its name shows a selector only if it has one."""
    name = f"{sampler.name} + {learner.name}"
    if selector.steps:
        name = f"{selector.name} + {name}"
    return Model(name, selector.steps + sampler.steps, learner, selector.name, sampler.name)


def _tuned(model: Model, tuner: Component) -> Model:
    """Return a model that searches its classifier's and its steps' spaces, if it has any."""
    learner = model.learner
    if learner.tuning or not learner.classifier:
        return model
    axes = axes_of(model.steps, learner.classifier)
    return replace(model, learner=replace(learner, tuning=Tuning(tuner, axes))) if axes else model


def _with_features(model: Model, level: Steps, named: bool) -> Model:
    if not level.steps:
        return model
    name = f"{level.name} + {model.name}" if named else model.name
    return replace(model, name=name, features=level.steps[0])


def expand_models(
    grid: Grid, stock: bool, score_columns: list[str]
) -> tuple[list[Model], list[str]]:
    """Return the factorial models, the pipelines and the columns of scores; and any warnings."""
    expander, chain = Expander(grid, stock), itertools.chain.from_iterable
    axes = {}
    for kind in ("features", "selectors", "samplers"):
        items = getattr(grid, kind) or ["none"]
        axes[kind] = limited(chain(expander.axis(kind, item) for item in items), kind)
    axes["classifiers"] = limited(chain(map(expander.learners, grid.classifiers)), "classifiers")
    for kind, values in axes.items():
        check_distinct((value.name for value in values), kind)
    check_size(math.prod(map(len, axes.values())), MAX_MODELS, "methods")
    features = axes.pop("features")
    models = [_crossed(*levels) for levels in itertools.product(*axes.values())]
    models += limited(chain(map(expander.pipelines, grid.pipelines)), "pipelines")
    if grid.tune:
        tuner = resolve("tuners", "optuna", {"n_trials": grid.tune}, name="optuna", registered=True)
        models = [_tuned(model, tuner) for model in models]
    models = [_with_features(m, level, len(features) > 1) for level in features for m in models]
    models += [Model(name, (), Learner(name, column=name), pipeline=True) for name in score_columns]
    if not models:
        raise UserError("The grid has nothing to run. Give it `classifiers` or `pipelines`.")
    check_distinct((model.name for model in models), "methods")
    return models, expander.warnings
