"""How a study's report labels places and writes numbers."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ccfbench.catalog.metrics import COUNTS, registered
from ccfbench.report.document import Cell
from ccfbench.report.formats import MISSING, listing, number, slug
from ccfbench.studies.comparison import Comparison
from ccfbench.studies.keys import Key
from ccfbench.studies.layout import Exhibit, Place
from ccfbench.studies.published import Printed
from ccfbench.studies.quantities import GENUINE

# The decimals of anything but a count.
FEWEST_DIGITS, MOST_DIGITS = 2, 4
HEADINGS = {"dataset": "Data set", "metric": "", "run": "", "label": ""}
LABELS = {
    **{name: entry["label"] for name, entry in registered().items() if "{" not in entry["label"]},
    **{name: name.upper() for name in COUNTS},
    "lr_plus": "LR+",
    "lr_minus": "LR−",
    "baseline_accuracy": "Accuracy of flagging nothing",
    "n_rows": "Rows",
    "n_columns": "Columns",
    "n_features": "Features",
    "n_features_selected": "Features kept",
    "n_missing": "Missing values",
    "n_genuine": "Genuine rows",
    "n_fraud": "Frauds",
    "n_train": "Training rows",
    "n_train_frauds": "Training frauds",
    "n_test": "Test rows",
    "n_test_frauds": "Test frauds",
    "n_resampled": "Training rows after resampling",
    "genuine_share": "Genuine share",
    "fraud_share": "Fraud share",
    "class_weight_fraud": "Weight of a fraud",
    "class_weight_genuine": "Weight of a genuine row",
    "grid_search_peak": "Peak F1 of the search",
}


class Style(NamedTuple):
    """How to write numbers of one metric."""

    digits: int
    scale: int = 1
    suffix: str = ""

    @classmethod
    def of(cls, metric: str, printed: Sequence[Printed] = ()) -> "Style":
        """Return the paper's way of writing a metric, if it has one."""
        if metric in COUNTS or metric.startswith("n_"):
            return cls(0)
        if not printed:
            return cls(FEWEST_DIGITS if metric.startswith("lr_") else MOST_DIGITS)
        digits = min(max(FEWEST_DIGITS, *(each.digits for each in printed)), MOST_DIGITS)
        return cls(digits, printed[0].scale, "%" if printed[0].text.endswith("%") else "")

    def text(self, value: float | None) -> str:
        if value is None:
            return MISSING
        return "∞" if math.isinf(value) else number(value * self.scale, self.digits) + self.suffix

    def cell(self, value: float | None) -> Cell:
        finite = value is not None and math.isfinite(value)
        return Cell(self.text(value), value if finite else None)


class Wording:
    """Labels, names and captions for one study."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.layout = comparison, comparison.study.layout
        self._names = Counter[str]()

    def label(self, value: str, field: str = "metric") -> str:
        if field == "run" and value:
            return f"Run {value}"
        if field == "label" or value in self.layout.labels:
            return self.layout.labels.get(value, value)
        if field == "metric" and value not in LABELS and value.endswith(GENUINE):
            return f"{self.label(value.removesuffix(GENUINE))}, legitimate as positive"
        return (
            LABELS.get(value, value.replace("_", " ").capitalize()) if field == "metric" else value
        )

    def labels(self, place: Place) -> list[str]:
        return [self.label(value, field) for field, value in place.shown.items()]

    def title(self, place: Place) -> str:
        return ", ".join(label for label in self.labels(place) if label)

    def stubs(self, exhibit: Exhibit, rows: list[Place]) -> tuple[list[str], list[list[str]]]:
        """Return the headings and cells of the columns that name a table's rows."""
        fields = {tuple(row.shown) for row in rows}
        if len(fields) > 1 or fields == {("label",)}:
            return [exhibit.heading], [[self.title(row)] for row in rows]
        headings = [(HEADINGS | self.layout.labels).get(f, f.capitalize()) for f in fields.pop()]
        return headings, [self.labels(row) for row in rows]

    def subject(self, key: Key) -> str:
        """Return what a published number is about, apart from its table and metric."""
        several = len({n.key["dataset"] for n in self.comparison.study.numbers} - {""}) > 1
        fields = ["source", "dataset", "classifier", "sampler", "protocol", "run"]
        if not several:
            fields.remove("dataset")
        prefixes = {
            f: f"{self.layout.labels[f].lower()} " for f in fields if f in self.layout.labels
        }
        given = [field for field in fields if key[field] not in ("", "none")]
        parts = [prefixes.get(field, "") + self.label(key[field], field) for field in given]
        return ", ".join(parts) or self.label(key["dataset"], "dataset")

    def name(self, noun: str, exhibit: Exhibit) -> str:
        """Return a file name that no earlier table or figure has."""
        stem = f"{noun}-{'-'.join(exhibit.number.replace(',', ' ').split()) or 'extra'}"
        stem = slug(stem.replace("–", "-").lower())
        self._names[stem] += 1
        return stem if self._names[stem] == 1 else f"{stem}_{self._names[stem]}"

    def caption(self, noun: str, exhibit: Exhibit, keys: Iterable[Key], *notes: str) -> str:
        """Return a caption with the paper's number, and what is not whole, real data."""
        results = self.comparison.results
        methods = [(key, results.lookup.method(self.comparison.study.reading(key))) for key in keys]
        every = dict.fromkeys(m.dataset if m else key.get("dataset", "") for key, m in methods)
        names = [name for name in every if name in results.infos]
        remarks = []
        for label in ("partial", "simulated"):
            marked = [n for n in names if label in results.infos[n]["labels"]]
            if marked:
                which = listing(self.label(name, "dataset") for name in marked)
                everything = len(marked) == len(names)
                remarks += [f"Our data are {label}{'' if everything else f' for {which}'}."]
        return " ".join(filter(None, [_origin(noun, exhibit), exhibit.caption, *notes, *remarks]))


def _origin(noun: str, exhibit: Exhibit) -> str:
    """Return where the paper has a table or a figure, if it has it."""
    if exhibit.number == "text":
        return "From the paper's text."
    plural = "s" if any(mark in exhibit.number for mark in ",–") else ""
    return f"The paper's {noun.capitalize()}{plural} {exhibit.number}." if exhibit.number else ""
