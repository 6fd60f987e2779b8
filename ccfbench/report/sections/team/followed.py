"""The few methods that a fraud team's sections follow on one data set."""

from functools import cached_property

import pandas as pd

from ccfbench.analysis.deployment import best_threshold
from ccfbench.analysis.inputs.decided import decided_rows
from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.run import Analyst
from ccfbench.plan.scoring import method_name
from ccfbench.report.document import Cell, Column
from ccfbench.report.formats import number_cell, slug
from ccfbench.report.view import View


def whole(value: float) -> Cell:
    return number_cell(value, 0)


class Followed:
    """Their cells and test rows, read when first needed, and how blocks about them are named."""

    def __init__(self, view: View, analyst: Analyst, analysis: Analysis, dataset: str) -> None:
        self.view, self.analyst, self.analysis, self.dataset = view, analyst, analysis, dataset
        self.run, self.about = analyst.run, analyst.run.manifest["datasets"][dataset]
        self.several = len(self.run.manifest["datasets"]) > 1

    @cached_property
    def table(self) -> pd.DataFrame:
        table = self.analyst.table
        usable = (table["protocol"] == HONEST) & (table["status"] == "ok")
        return table[usable & (table["dataset"] == self.dataset)]

    @cached_property
    def cells(self) -> dict[str, pd.DataFrame]:
        """By window: the cells of the best rival, of the control, and of a model that is fitted."""
        chosen, control = self.analysis.recommendation, self.analysis.control
        ranked = [s.method for s in self.analysis.rankings[HONEST].within[self.dataset].ranked]
        if chosen and not self.several:
            ranked.sort(key=lambda name: name != chosen.method)
        present = [name for name in ranked if control and name == control.name]
        names = [name for name in ranked if name not in present][:1] + present
        if not any(map(self.is_fitted, names)):
            names += list(filter(self.is_fitted, ranked))[:1]
        if not self.analysis.pairs.metric.uses_threshold:
            names = [self._method_of(model) for model in names]
        by_split = self.table.sort_values(["repeat", "fold"])
        return {name: by_split[by_split["method"] == name] for name in names}

    def is_fitted(self, name: str) -> bool:
        """Whether a method or a model is fitted in the run, and so is no column of scores."""
        models = self.run.manifest["models"]
        return bool(models[name if name in models else name.rpartition(" @ ")[0]]["classifier"])

    def _method_of(self, model: str) -> str:
        """Return a model at its best threshold; an incumbent at its own, if it has one."""
        own = self.table[self.table["method"] == model]
        if not self.is_fitted(model) and own["tp"].notna().any():
            return model
        return method_name(model, best_threshold(self.table, model))

    @cached_property
    def facts(self) -> pd.DataFrame | None:
        return self.run.row_facts(self.dataset)

    @cached_property
    def rows(self) -> dict[str, pd.DataFrame]:
        assert self.facts is not None
        return {m: decided_rows(self.run, cells, self.facts) for m, cells in self.cells.items()}

    def name(self, *parts: str) -> str:
        return "-".join(map(slug, [*parts, self.dataset]))

    def caption(self, title: str, *notes: str) -> str:
        where = f" on {self.view.label(self.dataset)}" if self.several else ""
        return self.view.caption(f"{title}{where}.", *notes, datasets=[self.dataset])

    def columns(self, titles: list[str], methods: list[str]) -> list[Column]:
        return [Column(title, group=self.view.label(m)) for m in methods for title in titles]
