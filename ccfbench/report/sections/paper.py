"""The exhibits of a methods paper: main table, ablation, sensitivity, learning curve, run time."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from ccfbench.analysis.design import Control, design_of
from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.run import Analyst
from ccfbench.analysis.values import Metric, Standing
from ccfbench.report.document import Block, Figure, Section, Table
from ccfbench.report.figures import trends
from ccfbench.report.formats import is_number, settings, slug, uncapitalised
from ccfbench.report.names import base_name
from ccfbench.report.parts import unswept
from ccfbench.report.sections.curves import MOST_LINES
from ccfbench.report.sweeps import Sweep, mean_scores, method_sweeps
from ccfbench.report.tables.ablation import ablation_table
from ccfbench.report.tables.main import main_table
from ccfbench.report.tables.run_time import run_time_table
from ccfbench.report.view import View
from ccfbench.store.manifest import Manifest

BESIDE_HEADLINE = ("average_precision", "f1", "roc_auc")
MOST_PANELS = 12
TRAINING_ROWS = "train_rows"
Scores = Mapping[tuple[str, str], Standing]


def _data_options(about: Mapping[str, Any]) -> dict[str, Any]:
    return about["options"] | about["swept"]


def _data_series(manifest: Manifest, option: str) -> list[list[str]]:
    """Return the groups of data sets that differ in this option alone."""
    groups: dict[str, list[str]] = {}
    for name, about in manifest["datasets"].items():
        others = {key: value for key, value in _data_options(about).items() if key != option}
        groups.setdefault(f"{about['source']} {sorted(others.items())}", []).append(name)
    return list(groups.values())


def _full_datasets(manifest: Manifest, scored: Iterable[str]) -> list[str]:
    """Return the data sets, with only the last point of each learning curve."""

    def training_rows(name: str) -> float:
        return _data_options(manifest["datasets"][name]).get(TRAINING_ROWS) or float("inf")

    shorter: set[str] = set()
    for names in _data_series(manifest, TRAINING_ROWS):
        most = max(map(training_rows, names))
        shorter.update(name for name in names if training_rows(name) < most)
    return [name for name in scored if name not in shorter]


def _without_own_variants(view: View, manifest: Manifest, models: Sequence[str]) -> list[str]:
    """Leave out what is the control with other swept values, unless nothing else is left."""
    controls = [model for model in models if model in view.controls]
    own = {unswept(manifest, model) for model in controls}
    kept = [m for m in models if m in view.controls or unswept(manifest, m) not in own]
    return kept if len(kept) > len(controls) else list(models)


def _role(manifest: Manifest, control: Control | None) -> str:
    """Return what to call the control: doing nothing, or an existing score, is nobody's method."""
    if control is None or control.name == "none" or control.factor == "threshold":
        return "control"
    model = manifest["models"].get(control.name.partition(" @ ")[0])
    return "control" if model and model["classifier"] is None else "ours"


def _metrics(view: View, analyst: Analyst, headline: Metric, datasets: int) -> list[Metric]:
    shown = analyst.shown_metrics(headline)
    if view.options.metrics:
        return shown
    by_name = {metric.name: metric for metric in shown}
    usual = dict.fromkeys([headline, *(by_name[n] for n in BESIDE_HEADLINE if n in by_name)])
    return list(usual)[: 3 if datasets <= 2 else 2]


def _main(
    view: View, analyst: Analyst, analysis: Analysis, cells: pd.DataFrame, datasets: Sequence[str]
) -> Table:
    metrics = _metrics(view, analyst, analysis.pairs.metric, len(datasets))
    # Rows are methods if a threshold matters, and the control may then name one.
    by_row = next((metric for metric in metrics if metric.uses_threshold), metrics[0])
    control = analyst.analyse(by_row.name).control
    design = design_of(analyst.cells(by_row, view.protocol))
    found = {}
    for metric in metrics:
        tested = view.protocol == HONEST and control and analyst.analyse(metric.name).control
        tests = analyst.pairs(metric) if tested else None
        found[metric] = (analyst.rankings(metric)[view.protocol], tests)
    rivals = design[design["model"].isin(cells["model"])]
    return main_table(view, rivals, datasets, found, control, _role(analyst.run.manifest, control))


def _line(number: int, points: Iterable[tuple[float, Standing | None]]) -> trends.Trend:
    whole = [(x, s.mean, s.sd or 0) for x, s in points if s and s.mean is not None and s.rank]
    return trends.Trend(number, sorted(whole))


def _trend_figure(
    view: View,
    name: str,
    title: str,
    labels: tuple[str, str],
    legend: Sequence[str],
    panels: Sequence[tuple[str, Sequence[trends.Trend]]],
    datasets: Sequence[str],
    remark: str,
) -> list[Figure]:
    panels = [(t, lines) for t, lines in panels if any(len(line.points) > 1 for line in lines)]
    if not panels:
        return []
    notes = [remark]
    if len(panels) > MOST_PANELS:
        notes.append(f"The first {MOST_PANELS} data sets are shown.")
    if any(sd for _, lines in panels for line in lines for *_, sd in line.points):
        notes.append("Mean over splits, with bars of one standard deviation.")
    draw = partial(trends.draw, legend, panels[:MOST_PANELS], *labels)
    return [Figure(name, view.caption(title, *notes, datasets=datasets), draw)]


def _sensitivity(
    view: View,
    metric: Metric,
    sweep: Sweep,
    parameter: str,
    datasets: Sequence[str],
    scores: Scores,
    remark: str,
) -> list[Figure]:
    """Plot the score along one parameter, with a line for each setting of everything else."""
    lines: dict[str, list[tuple[float, str]]] = {}
    for title, variants in sweep.series.items():
        for variant in variants:
            others = settings({k: v for k, v in variant.values.items() if k != parameter})
            line = lines.setdefault(f"{title}, {others}" if others else title, [])
            line.append((variant.values[parameter], variant.model))
    holds_control = {name: any(m in view.controls for _, m in lines[name]) for name in lines}
    shown = sorted(lines, key=lambda name: not holds_control[name])[:MOST_LINES]
    if len(shown) < len(lines):
        remark = f"{remark} {len(shown)} of {len(lines):,} lines are shown.".strip()
    panels = [
        (
            view.label(dataset),
            [
                _line(number, [(x, scores.get((dataset, model))) for x, model in lines[name]])
                for number, name in enumerate(shown)
            ],
        )
        for dataset in datasets
    ]
    name = f"sensitivity-{slug(sweep.entry)}-{slug(parameter)}"
    title = f"Sensitivity of {view.label(sweep.entry)} to {uncapitalised(view.label(parameter))}."
    labels = view.label(parameter), view.title(metric)
    return _trend_figure(view, name, title, labels, shown, panels, datasets, remark)


def _data_trend(
    view: View,
    metric: Metric,
    manifest: Manifest,
    option: str,
    cells: pd.DataFrame,
    models: Sequence[str],
    scores: Scores,
    remark: str,
) -> list[Figure]:
    """Plot the score along an option of the data; along `train_rows` that is a learning curve."""
    options = {name: _data_options(about) for name, about in manifest["datasets"].items()}
    positions: dict[str, Any] = {name: chosen.get(option) for name, chosen in options.items()}
    if option == TRAINING_ROWS:
        available = cells.groupby("dataset")["n_train"].mean().dropna().round()
        positions = {name: min(n, positions[name] or n) for name, n in available.items()}
    panels, used = [], []
    for series in _data_series(manifest, option):
        names = [name for name in series if is_number(positions.get(name))]
        if len({positions[name] for name in names}) < 2:
            continue
        swept = manifest["datasets"][names[0]]["swept"]
        others = settings({key: value for key, value in swept.items() if key != option})
        lines = [
            _line(number, [(positions[name], scores.get((name, model))) for name in names])
            for number, model in enumerate(models)
        ]
        panels.append((f"{view.label(base_name(names[0]))} {others}".strip(), lines))
        used += names
    if option == TRAINING_ROWS:
        name, axis = "learning-curve", "Training rows"
        title = f"{view.title(metric)} against the number of training rows, on the same test rows."
    else:
        name, axis = f"sensitivity-{slug(option)}", view.label(option)
        title = f"{view.title(metric)} as {axis} varies."
    legend, labels = [view.label(model) for model in models], (axis, view.title(metric))
    return _trend_figure(view, name, title, labels, legend, panels, used, remark)


def _from_sweeps(
    view: View, analyst: Analyst, metric: Metric, models: Sequence[str], datasets: Sequence[str]
) -> list[Block]:
    manifest, table = analyst.run.manifest, analyst.run.table
    sweeps = method_sweeps(view, manifest, set(analyst.table["model"]))
    options = dict.fromkeys(key for d in manifest["datasets"].values() for key in _data_options(d))
    if not sweeps and not options:
        return []
    threshold, *others = manifest["thresholds"]
    remark = f"At the {threshold} threshold." if others and metric.uses_threshold else ""
    cells = table[(table["protocol"] == view.protocol) & (table["threshold"] == threshold)]
    scores = mean_scores(cells, metric)
    blocks: dict[str, Table | Figure] = {}
    for sweep in sweeps:
        name = f"ablation-{slug(sweep.entry)}"
        if name in blocks:
            name += f"-{slug('-'.join(sweep.parameters))}"
        blocks[name] = ablation_table(view, name, metric, sweep, datasets, scores, remark)
        for parameter in sweep.numeric:
            for figure in _sensitivity(view, metric, sweep, parameter, datasets, scores, remark):
                blocks.setdefault(figure.name, figure)
    leading = view.leading(models, MOST_LINES)
    along_data = [
        _data_trend(view, metric, manifest, option, cells, leading, scores, remark)
        for option in options
    ]
    return [*blocks.values(), *(figure for figures in along_data for figure in figures)]


def section(view: View, analyst: Analyst, analysis: Analysis) -> Section:
    """Return the exhibits for the headline metric."""
    manifest, metric = analyst.run.manifest, analysis.pairs.metric
    cells = analyst.table[analyst.table["protocol"] == view.protocol]
    ranking = analysis.rankings.get(view.protocol)
    if ranking is None or not ranking.within or not (cells["status"] == "ok").any():
        return Section("For a paper", [])
    models = _without_own_variants(view, manifest, list(cells["model"].unique()))
    cells = cells[cells["model"].isin(models)]
    datasets = _full_datasets(manifest, ranking.within)
    model_of = dict(zip(cells["method"], cells["model"], strict=True))
    best_first = dict.fromkeys(model_of.get(method, method) for method in ranking.means)
    kept = dict.fromkeys(models)
    ranked = [model for model in best_first | kept if model in kept]
    blocks: list[Block] = [_main(view, analyst, analysis, cells, datasets)]
    blocks += _from_sweeps(view, analyst, metric, ranked, datasets)
    control_last = sorted(models, key=lambda model: model in view.controls)
    if times := run_time_table(view, cells, control_last, datasets, manifest["machine"]["cpu"]):
        blocks.append(times)
    return Section("For a paper", blocks)
