"""From a run's stored scores to what the choice of test rows does to each metric.

Every fit is read once, for all the metrics that a report shows. No user's code is run.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ccfbench.analysis.stats.effects import EFFECTS, Effects, Output, SplitRows, of_left_out
from ccfbench.analysis.stats.jackknife import CellEffects, RowNoise, kept, row_noise
from ccfbench.analysis.values import Metric
from ccfbench.base.durations import DAY
from ccfbench.metrics.groups import OWN_METRIC_GROUPS, by_card, groups_of
from ccfbench.plan.grid import ScoringOptions

if TYPE_CHECKING:
    from ccfbench.store.run import Run

# The more methods, the fewer groups of rows, which keeps a report small.
MOST_GROUPS, FEWEST_GROUPS = 512, 32
FEW_METHODS = 128


def group_count(methods: int) -> int:
    """Return how many groups to deal the rows into.

    >>> group_count(84), group_count(200), group_count(1714)
    (512, 81, 32)
    """
    if methods <= FEW_METHODS:
        return MOST_GROUPS
    return max(FEWEST_GROUPS, FEW_METHODS**2 // methods)


def held_out(
    scores: pd.DataFrame,
    facts: pd.DataFrame | None,
    n_groups: int,
    scoring: ScoringOptions,
    n_days: float = 1,
) -> SplitRows:
    """Return a split's test rows, given tables like those of `Run.scores` and `Run.row_facts`."""
    rows = scores["row"].to_numpy()
    facts = pd.DataFrame(index=rows) if facts is None else facts.filter(["amount", "card", "time"])
    known = {name: column.to_numpy() for name, column in facts.loc[rows].items()}
    grouped = "card" in facts and by_card(facts["card"].to_numpy())
    return SplitRows(
        is_fraud=scores["label"].to_numpy() == 1,
        groups=groups_of(rows, known["card"] if grouped else None, n_groups),
        n_groups=n_groups,
        scoring=scoring,
        amounts=known.get("amount"),
        cards=known.get("card"),
        days=known["time"] // DAY if "time" in known else None,
        n_days=n_days,
    )


class StoredRows:
    """The test rows of a run's honest cells.

    Parameters
    ----------
    cells
        The rows of `Run.table` that are compared.
    metrics
        Gives the metrics that are likely to be asked for, which are then worked out together.
    """

    def __init__(
        self, run: "Run", cells: pd.DataFrame, metrics: Callable[[], Iterable[Metric]]
    ) -> None:
        self.run, self.cells, self.metrics = run, cells[cells["status"] == "ok"], metrics
        self.n_groups = group_count(cells["method"].nunique())
        self.scoring = ScoringOptions.model_validate(run.manifest["grid"]["scoring"])
        self._effects: dict[tuple[str, Metric], dict[int, CellEffects]] = {}

    def noise(self, metric: Metric, used: pd.DataFrame) -> RowNoise | None:
        """Return the noise in a data set's means, or None if the stored rows cannot show it.

        `used` has a cell for each of its methods and splits, in order of method, and is
        indexed like `cells`.
        """
        dataset = used["dataset"].iloc[0]
        if (dataset, metric) not in self._effects:
            wanted = {metric, *self.metrics()}
            self._read(dataset, [m for m in wanted if (dataset, m) not in self._effects])
        stored = self._effects[dataset, metric]
        if not all(index in stored for index in used.index.tolist()):
            return None
        splits = used.groupby(["repeat", "fold"]).groups.values()
        found = [[stored[index] for index in split.tolist()] for split in splits]
        return row_noise(found, folds=used["fold"].nunique())

    def _read(self, dataset: str, metrics: Sequence[Metric]) -> None:
        self._effects |= {(dataset, metric): {} for metric in metrics}
        columns = ["key", "threshold", "cutoff", "n_days", *(metric.name for metric in metrics)]
        splits = self.cells[self.cells["dataset"] == dataset].groupby(["repeat", "fold"])
        facts = self.run.row_facts(dataset)
        has_cards = "entity" in self.run.manifest["datasets"][dataset]["roles"]
        if facts is None and has_cards and len(splits) > 1:
            # An old folder does not say which rows share a card.
            return
        group_counts = {self._groups(metric) for metric in metrics}
        for _, split in splits:
            rows: dict[int, SplitRows] = {}
            key = None
            for index, cell in split.filter(columns).to_dict("index").items():
                # A fit's first cell stands for it in the metrics that ignore thresholds.
                is_first = cell["key"] != key
                key = cell["key"]
                if is_first or self.run.cap:
                    scores = self.run.scores(key, threshold=cell["threshold"])
                if scores is None:
                    return
                if not rows:
                    days = cell.get("n_days", 1)
                    rows = {n: held_out(scores, facts, n, self.scoring, days) for n in group_counts}
                # Under a cap, the stored flags already allow for the cutoff.
                cutoff = np.nan if self.run.cap else cell["cutoff"]
                outputs = {n: _output(rows[n], scores, cutoff) for n in rows}
                for metric in (m for m in metrics if is_first or m.uses_threshold):
                    output = outputs[self._groups(metric)]
                    if effects := self._of_cell(metric, cell, output):
                        found = kept(effects, output, refitted=len(splits) > 1)
                        self._effects[dataset, metric][index] = found

    def _groups(self, metric: Metric) -> int:
        return OWN_METRIC_GROUPS if metric.own else self.n_groups

    def _of_cell(self, metric: Metric, cell: dict[str, Any], output: Output) -> Effects | None:
        value = cell[metric.name]
        if not np.isfinite(value):
            return None
        if not metric.own:
            return EFFECTS[metric.name](output) if metric.name in EFFECTS else None
        without = self.run.left_out(cell["key"], cell["threshold"]).get(metric.name)
        return of_left_out(value, without, output, metric.uses_threshold) if without else None


def _output(rows: SplitRows, scores: pd.DataFrame, cutoff: float) -> Output:
    """Return a fit's scores with its flags: those above the cutoff, or without one its own."""
    values = scores["score"].to_numpy()
    flagged = scores["flagged"].to_numpy() if np.isnan(cutoff) else values > cutoff
    return Output(rows, values, flagged)
