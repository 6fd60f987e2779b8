"""The paragraph that tells a paper's reader what ran."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.run import Analyst
from ccfbench.analysis.values import Metric
from ccfbench.report.document import Block, Cite, Details, Paragraph, Section, Table
from ccfbench.report.formats import count, grouped, listing, setting, settings, uncapitalised
from ccfbench.report.names import base_name
from ccfbench.report.parts import data_changes, parameters, parts_of
from ccfbench.report.searches import Search, candidates, searches
from ccfbench.report.sections.comparison import statistics_in_words
from ccfbench.report.sweeps import method_sweeps
from ccfbench.report.tables import provenance
from ccfbench.report.tables.cells import class_counts
from ccfbench.report.view import View
from ccfbench.store.manifest import Manifest

Parts = Iterator[str | Cite]
# With more components of a kind, their parameters are left to the table.
MOST_WITH_PARAMETERS = 10
MOST_NAMED = 12
NEW_PARAGRAPH = "\n"
NOUNS = {"features": "feature step"}
TIME_ORDER_LIMIT = (
    "Time windows are not independent: they share training rows, and fraud drifts. The corrected "
    "tests allow for the first and not the second, so read their p-values as approximate, and as "
    "about this period only."
)


def _series(items: list[tuple[str, Iterable[str]]]) -> Parts:
    for index, (text, keys) in enumerate(items):
        if index > 0:
            yield " and " if index == len(items) - 1 else ", "
        yield text
        yield Cite(list(keys))


def _sentence(view: View, template: str, groups: dict[str, list[str]], everyone: int) -> Parts:
    """Say something of each group of names, naming them unless it holds for everyone."""
    for text, names in groups.items():
        whom = "" if len(names) == everyone else f" for {view.listing(names, MOST_NAMED)}"
        yield template.format(text=text, whom=whom)


def _data(view: View, datasets: Mapping[str, Any]) -> Parts:
    qualities = {}
    for name, about in datasets.items():
        changes = data_changes(about)
        labels = [x for x in view.data_labels.get(name, []) if x != "sampled" or not changes]
        qualities[name] = [*labels, *changes]
    first, *others = qualities.values()
    shared = [quality for quality in first if others and all(quality in other for other in others)]

    def described(name: str, about: Mapping[str, Any]) -> str:
        positives = count(about["frauds"], "fraud")
        if name in view.positives:
            positives = f"{about['frauds']:,} {view.positives[name]} as positives"
        own = [quality for quality in qualities[name] if quality not in shared]
        facts = [f"{about['rows']:,} rows, {positives}", *own]
        return f"{view.label(name)} ({'; '.join(facts)})"

    yield f"We used {count(len(datasets), 'data set')}"
    yield f", each {listing(shared)}: " if shared else ": "
    yield from _series([(described(n, about), about["cite"]) for n, about in datasets.items()])
    yield ". "


def _protocol(view: View, manifest: Manifest) -> Parts:
    split, datasets = manifest["split"], manifest["datasets"]
    yield f"Methods were evaluated by {view.split_of(datasets)}"
    if split.get("random_state") is not None:
        yield f" (random state {split['random_state']})"
    elif any(about["split_kind"] != "time" for about in datasets.values()):
        yield f" (seed {split['seed']})"
    yield ". "
    for name, description in manifest["protocols"].items():
        if name == HONEST:
            yield (
                "All methods shared the same splits, and whatever was learnt or chosen came from "
                "training rows only. "
            )
        else:
            yield f"Results marked {name} are kept apart. {description} "
    for topic in ("windows", "copies"):
        said = grouped((about[topic], name) for name, about in datasets.items() if about[topic])
        for text, names in said.items():
            sentence = f"We used {text}" if text[0].isdigit() else text
            if len(names) < len(datasets):
                sentence = f"In {view.some_of(names, datasets)}, {uncapitalised(sentence)}"
            yield f"{sentence} "


def _features(view: View, manifest: Manifest) -> Parts:
    """Say on which data sets a feature step ran."""
    datasets = manifest["datasets"]
    built = [
        f"{view.label(name)} ({count(len(about['new_features']), 'column')})"
        for name, about in datasets.items()
        if about["features_step"] != "none"
    ]
    if built:
        only = " only" if len(built) < len(datasets) else ""
        yield f"Features were built for {listing(built, MOST_NAMED)}{only}. "


def _components(
    view: View, kind: str, named: Mapping[str, Any], values: Mapping[str, str]
) -> Parts:
    """Describe the components of one kind. The variants of a sweep count as one."""
    entries = grouped((about["entry"], name) for name, about in named.items())
    items = []
    for entry, names in entries.items():
        about, facts = named[names[0]], []
        if len(entries) <= MOST_WITH_PARAMETERS:
            facts.append(uncapitalised(about["summary"].rstrip(".")))
            facts.append(values[names[0]] if len(names) == 1 else f"{len(names):,} variants")
        if about["status"] == "reconstruction":
            facts.append("our reconstruction")
        # The parameters follow, so the name need not show them.
        name = view.label(names[0] if names[0] in view.options.labels else base_name(entry))
        inside = "; ".join(filter(None, facts))
        items.append((f"{name} ({inside})" if inside else view.label(entry), about["cite"]))
    noun = NOUNS.get(kind, kind.removesuffix("s"))
    yield f"The {noun}s were " if len(items) > 1 else f"The {noun} was "
    yield from _series(items)
    yield ". "


def _swept_value(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return setting(value)


def _sweeps(view: View, manifest: Manifest, models: Sequence[str]) -> Parts:
    swept = []
    for sweep in method_sweeps(view, manifest, models):
        values = {
            name: dict.fromkeys(map(_swept_value, sweep.values(name))) for name in sweep.parameters
        }
        text = listing(
            f"{uncapitalised(view.label(name))} ({', '.join(values[name])})" for name in values
        )
        swept.append((view.label(sweep.entry), text))
    for entry, texts in grouped(swept).items():
        yield f"For {entry} we varied {', and separately '.join(texts)}. "


def _tuning(view: View, manifest: Manifest, found: Mapping[str, Search], models: int) -> Parts:
    """Give the budget of each classifier, and the space of each component."""
    budgets, spaces = [], []
    for model, search in found.items():
        text = uncapitalised(view.label(base_name(search.tuner)))
        if search.trials:
            text = f"{count(search.trials, 'trial')} of {text}"
        if search.metric:
            label = manifest["metrics"][search.metric]["label"]
            text += f", scored by {uncapitalised(label)}"
        budgets.append((text, model))
        for component in (search.classifier, *search.steps):
            space = search.space_of(component)
            if text := listing(f"{name} ({candidates(space[name])})" for name in space):
                entry = dict(parts_of(manifest, model))[component]["entry"]
                spaces.append((text, entry))
    template = "Tuning{whom} was nested in each split and used {text}. "
    yield from _sentence(view, template, grouped(budgets), models)
    if any(search.trials for search in found.values()):
        yield "The default setting was always a candidate. "
    by_space = grouped(spaces)
    if 0 < len(by_space) <= MOST_WITH_PARAMETERS:
        each = [f"for {view.listing(names, None)}, {text}" for text, names in by_space.items()]
        yield f"The search covered, {'; '.join(each)}. "


def experiment(
    view: View,
    manifest: Manifest,
    metric: Metric,
    models: Sequence[str],
    found: Mapping[str, Search],
) -> Parts:
    """Describe the data, the protocol and these models."""
    yield from _data(view, manifest["datasets"])
    yield from _protocol(view, manifest)
    yield from (f"{manifest['preparation']} ", NEW_PARAGRAPH)
    # A feature step may be the default of some data sets, and then no model names it.
    steps = manifest["components"].get("features", {})
    values = {name: settings(about["params"]) for name, about in steps.items()}
    values |= parameters(manifest, models, found)
    for kind, named in manifest["components"].items():
        if used := {name: about for name, about in named.items() if name in values}:
            yield from _components(view, kind, used, values)
        if kind == "features":
            yield from _features(view, manifest)
    fitted = {m: manifest["models"][m] for m in models if manifest["models"][m]["classifier"]}
    yield from _tuning(view, manifest, found, len(fitted))
    yield from _sweeps(view, manifest, models)
    calibrated = grouped(
        (about["calibrate"], m) for m, about in fitted.items() if about["calibrate"]
    )
    template = "Scores{whom} were calibrated ({text}) on validation rows that were not resampled. "
    yield from _sentence(view, template, calibrated, len(fitted))
    if approximated := [model for model in models if "a" in view.marks.get(model, "")]:
        yield f"Approximations ran in {view.listing(approximated)}. "
    yield NEW_PARAGRAPH
    thresholds = manifest["thresholds"]
    rules = [
        f"{text} ({name})" if len(thresholds) > 1 else text for name, text in thresholds.items()
    ]
    yield f"Rows were flagged by {', or by '.join(rules)}. "
    if not view.positives:
        yield "Fraud is the positive class. "
    yield f"The main metric is {view.noun(metric)}. "
    libraries = listing(f"{name} {version}" for name, version in manifest["libraries"].items())
    yield f"The software was ccfbench {manifest['version']}, with {libraries}. "


def _shown(*tables: Table | None) -> list[Block]:
    return [table for table in tables if table]


def _folded(tables: dict[str, Table | None]) -> list[Block]:
    return [Details(title, [table]) for title, table in tables.items() if table]


def data_section(view: View, analyst: Analyst) -> Section:
    """Return the sizes, audit and sources of the data."""
    run = analyst.run
    table = analyst.table[analyst.table["protocol"] == view.protocol]
    shown = _shown(provenance.datasets(view, run.manifest), provenance.audit(view, run.manifest))
    folded = {
        "Class counts before and after sampling": class_counts(view, run, table),
        "Sources and treatment": provenance.sources(view, run.manifest),
    }
    return Section("Data", [*shown, *_folded(folded)])


def what_ran(view: View, analyst: Analyst, analysis: Analysis, closing: Iterable[str]) -> Section:
    """Return the methods paragraph, which ends with the `closing` sentences, and its tables."""
    run, table = analyst.run, analyst.table
    manifest = run.manifest
    cells = run.table[run.table["protocol"] == view.protocol]
    every_search = searches(run, cells)
    models = list(table["model"].unique())
    found = {model: every_search[model] for model in models if model in every_search}
    parts = [*experiment(view, manifest, analysis.pairs.metric, models, found)]
    if ranking := analysis.rankings.get(view.protocol):
        parts += statistics_in_words(view, analysis, ranking)
    parts += [f" {sentence}" for sentence in closing if sentence]
    shown = _shown(
        provenance.components(view, manifest, every_search),
        provenance.tuning(view, found),
        provenance.notes(view, table),
    )
    folded = {
        "Pipelines": provenance.pipelines(view, manifest, table),
        "What fitting chose": provenance.choices(view, run, cells[cells["model"].isin(models)]),
        "Software and machine": provenance.environment(manifest),
    }
    return Section("What ran", [Paragraph(*parts, name="methods"), *shown, *_folded(folded)])
