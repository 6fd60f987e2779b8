"""How one report names and prints things, and what its captions must always say."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ccfbench.analysis.design import STEPS
from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.stats.evidence import CORRECTED_T, JACKKNIFE
from ccfbench.analysis.values import Metric, Standing
from ccfbench.plan.report_options import ReportOptions
from ccfbench.report import formats
from ccfbench.report.document import Cell
from ccfbench.report.names import base_name, printed_names
from ccfbench.report.parts import parts_of

if TYPE_CHECKING:
    from ccfbench.analysis.run import Analyst

TEST_NAMES = {CORRECTED_T: "corrected t-test", JACKKNIFE: "paired jackknife of the test rows"}
METHOD_MARKS = {
    "r": "includes a reconstruction from an incomplete description",
    "a": "approximated, or fitted on part of the rows",
}
# How fits' notes say that less than the whole method ran, or ran on part of the rows.
APPROXIMATION = r"approximat|cut short|(?:trained|fitted) on"
MOST_NAMED_DATASETS = 12
POSITIVES = "positives are "
DATA_ARE = {"origin unknown": "of unknown origin"}
# With fewer data sets than this, tests within each one come first.
ENOUGH_DATASETS = 6


@dataclass(frozen=True)
class View:
    """The user's choices and the run's circumstances.

    Attributes
    ----------
    split, splits
        How rows were split, as a phrase, in the run and by data set; empty if unknown.
    data_labels
        By data set, any of ``simulated``, ``partial`` and the like.
    marks
        By method, keys of `METHOD_MARKS`.
    positives
        By data set, what its positive rows are where they are not frauds.
    names
        How names are printed; see `printed_names`.
    controls
        The methods and models that are the control, or that have its level.
    """

    options: ReportOptions
    alpha: float
    split: str = ""
    protocol: str = HONEST
    data_labels: Mapping[str, list[str]] = field(default_factory=dict)
    marks: Mapping[str, str] = field(default_factory=dict)
    splits: Mapping[str, str] = field(default_factory=dict)
    positives: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)
    controls: Collection[str] = frozenset()

    def label(self, name: str) -> str:
        """Return a name as it is printed. An unknown one is labelled part by part."""

        def printed(text: str) -> str | None:
            return self.options.labels.get(text, self.names.get(text))

        model, at, threshold = name.rpartition(" @ ")
        parts = [model, at, threshold] if printed(model) else re.split(r"( [+@] )", name)
        return printed(name) or "".join(printed(part) or part for part in parts)

    def leading(self, ordered: Iterable[str], most: int) -> list[str]:
        """Return the first `most` methods. The last gives way to the control, if it is missing."""
        names = list(ordered)
        control = next((name for name in names if name in self.controls), None)
        if control is None or control in names[:most]:
            return names[:most]
        return [*names[: most - 1], control]

    def listing(self, names: Iterable[str], most: int | None = 4) -> str:
        return formats.listing(map(self.label, names), most)

    def title(self, metric: Metric) -> str:
        """Return a metric's name for a heading."""
        return self.options.labels.get(metric.name, metric.label)

    def noun(self, metric: Metric) -> str:
        """Return a metric's name for the middle of a sentence."""
        return formats.uncapitalised(self.title(metric))

    def method(self, name: str) -> Cell:
        """Return a method's name for a table, with its marks."""
        return Cell(self.label(name), mark=self.marks.get(name, ""))

    def score(self, value: float | None, signed: bool = False) -> str:
        return formats.number(value, self.options.digits, signed)

    def cell(self, value: float | None, signed: bool = False) -> Cell:
        return formats.number_cell(value, self.options.digits, signed)

    def interval(self, low: float | None, high: float | None) -> str:
        return formats.interval(low, high, self.options.digits)

    def with_interval(self, standing: Standing) -> str:
        """Return a method's mean for a sentence, with its interval if it has one."""
        score = self.score(standing.mean)
        if standing.low is None:
            return score
        return f"{score} ({self.confidence} interval {self.interval(standing.low, standing.high)})"

    @property
    def confidence(self) -> str:
        return f"{100 * (1 - self.alpha):g}%"

    def some_of(self, names: Collection[str], among: Iterable[str]) -> str:
        """Name some data sets. Variants of one table go by its name, if all of them are meant."""
        parted = {base_name(name) for name in among if name not in names}
        wholes = (name if base_name(name) in parted else base_name(name) for name in names)
        return self.listing(dict.fromkeys(wholes), MOST_NAMED_DATASETS)

    def split_of(self, datasets: Iterable[str]) -> str:
        """Say how these data sets were split, naming them if that differs."""
        among = list(datasets)
        alike = formats.grouped((self.splits.get(name, self.split), name) for name in among)
        if len(alike) < 2:
            return next(iter(alike), self.split)
        return "; ".join(
            f"{split} on {self.some_of(names, among)}" for split, names in alike.items()
        )

    def data_notes(self, datasets: Iterable[str]) -> list[str]:
        """Say which of these data sets are not whole, real fraud data."""
        names = list(datasets)
        labels = ((label, name) for name in names for label in self.data_labels.get(name, []))
        notes = []
        for label, marked in formats.grouped(labels).items():
            which = f"The data of {self.some_of(marked, names)}"
            which = "The data" if len(marked) == len(names) else which
            notes.append(f"{which} are {label}.")
        return notes + self.positives_notes(names)

    def positives_notes(self, datasets: Iterable[str]) -> list[str]:
        """Say which of these data sets have positives that are not frauds."""
        positives = ((self.positives[name], name) for name in datasets if name in self.positives)
        return [
            f"The positives of {self.some_of(names, ())} are {what}, not frauds."
            for what, names in formats.grouped(positives).items()
        ]

    def caption(
        self, title: str, *notes: str, datasets: Iterable[str], methods: Iterable[str] = ()
    ) -> str:
        """Return one sentence, and on a second line the notes, the protocol and the marks."""
        used = "".join({self.marks.get(method, "") for method in methods})
        marks = [
            f"Superscript {mark}: {text}." for mark, text in METHOD_MARKS.items() if mark in used
        ]
        datasets = list(datasets)
        split = self.split_of(datasets)
        if self.protocol != HONEST:
            protocol = f"Protocol: {self.protocol}, which leaks; {split}."
        else:
            protocol = split and f"Protocol: {split}."
        small_print = " ".join(filter(None, [*notes, protocol, *self.data_notes(datasets), *marks]))
        return f"{' '.join(title.split())}\n{small_print}"


def _marks(analyst: "Analyst") -> dict[str, str]:
    """Return the superscripts of the methods that are reconstructed or approximated."""
    manifest, table = analyst.run.manifest, analyst.run.table
    notes = table["notes"].fillna("").astype(str)
    approximated = set(table.loc[notes.str.contains(APPROXIMATION, case=False), "model"])
    marks = {}
    for method, name in table[["method", "model"]].drop_duplicates().to_numpy():
        rebuilt = any(about["status"] == "reconstruction" for _, about in parts_of(manifest, name))
        applies = {"r": rebuilt, "a": name in approximated}
        marks[method] = marks[name] = ",".join(mark for mark in applies if applies[mark])
    return marks


def _controls(analyst: "Analyst", analysis: Analysis) -> frozenset[str]:
    control, table = analysis.control, analyst.table
    if control is None:
        return frozenset()
    chosen = table[control.factor] == control.name
    if control.factor == "method":
        chosen |= table["model"] == control.name
        return frozenset([control.name, *table.loc[chosen, "model"]])
    if control.factor in STEPS:
        chosen &= ~table["pipeline"].astype(bool)
    return frozenset([*table.loc[chosen, "method"], *table.loc[chosen, "model"]])


def _data_facts(about: Mapping[str, Any]) -> tuple[list[str], str]:
    """Return what qualifies a data set, and what its positives are if they are not frauds."""
    labels = about["labels"]
    others = [
        DATA_ARE.get(label, label)
        for label in labels
        if not label.startswith((POSITIVES, "credit risk"))
    ]
    positives = [label.removeprefix(POSITIVES) for label in labels if label.startswith(POSITIVES)]
    return others, "".join(positives)


def run_view(analyst: "Analyst", analysis: Analysis, options: ReportOptions) -> View:
    """Return the view of a run. Its protocol is the honest one, if that ran."""
    manifest = analyst.run.manifest
    datasets = manifest["datasets"]
    facts = {name: _data_facts(about) for name, about in datasets.items()}
    return View(
        options,
        analysis.alpha,
        split=manifest["split"]["description"],
        splits={name: about["split"] for name, about in datasets.items()},
        protocol=next(iter(analysis.rankings), HONEST),
        data_labels={name: labels for name, (labels, _) in facts.items()},
        marks=_marks(analyst),
        positives={name: what for name, (_, what) in facts.items() if what},
        names=printed_names(manifest, options.labels),
        controls=_controls(analyst, analysis),
    )
