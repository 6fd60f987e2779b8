"""A run folder read back: finished, interrupted or still being written."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ccfbench.base.errors import UserError
from ccfbench.base.spreadsheet import write_csv
from ccfbench.pipeline.decision import Decision
from ccfbench.plan.columns import CAPPED, CONTEXT, COUNTS, DESCRIPTION, IDENTITY, REAL_ROWS, TIMES
from ccfbench.plan.grid import Grid
from ccfbench.plan.scoring import method_name
from ccfbench.store.folder import Folder, R
from ccfbench.store.portable import with_templates
from ccfbench.store.records import (
    AtCapacity,
    Evaluation,
    HeldOut,
    Index,
    Listed,
    Prediction,
    RowFacts,
    alerts_array,
)
from ccfbench.store.version1 import Version1Folder

CURVES = ("pr", "roc", "reliability")
RELIABILITY = ("count", "score_sum", "frauds")
KEY_AT_END = re.compile(rb"[0-9a-f]{32}\r?$", re.MULTILINE)  # The last column of results.csv.


def described(path: Path) -> tuple[Folder, Index | None]:
    """Return a reader for a folder's format, and its index if that is whole."""
    folder = Folder(path)
    manifest, index = folder.manifest(), folder.index()
    if index is None and manifest and manifest["format_version"] == 1:
        folder = Version1Folder(path)
        index = folder.index()
    return folder, index


class Run:
    """The stored cells of one grid. Reading them fits nothing and executes nothing.

    A file that is damaged, or was written and is gone, raises `UserError` when it is needed.

    Attributes
    ----------
    grid
        The grid itself, with its DataFrames and objects, if it ran in this process.
    """

    def __init__(self, folder: Folder, index: Index, grid: Grid | None = None) -> None:
        self.folder, self.path, self.index, self.grid = folder, folder.path, index, grid
        self.manifest = with_templates(index.manifest, folder.root)
        self._listed = {fit.prediction: fit for fit in index.fits}
        self._held_out = lru_cache(maxsize=16)(lambda key: self._needed(HeldOut, key))

    @classmethod
    def open(cls, path: str | Path) -> "Run":
        folder, index = described(Path(path).expanduser())
        if index is not None:
            return cls(folder, index)
        if folder.is_ours():
            raise UserError(
                f"The list of cells in {folder.path} is damaged or missing. Run the same grid "
                "again: it reuses every cell that is whole."
            )
        raise UserError(
            f"{folder.path} is not a run folder. Name the folder that `ccfbench run` wrote to."
        )

    @property
    def cap(self) -> int | None:
        """The most alerts that a day may have, if the grid set that."""
        scoring = self.manifest["grid"].get("scoring") or {}
        return scoring.get("alerts_per_day")

    def _needed(self, kind: type[R], key: str, arrays: bool = True) -> R:
        record = self.folder.read(kind, key, arrays)
        if record is None:
            raise UserError(
                f"{self.folder.file(kind, key)} is damaged or missing. Run the same grid again: "
                "it recomputes only what is lost."
            )
        return record

    def _evaluation(self, fit: Listed) -> Evaluation | None:
        """Return a fit's outcome, or None if it is still to come."""
        if fit.done or self.folder.file(Evaluation, fit.evaluation).exists():
            return self._needed(Evaluation, fit.evaluation, arrays=False)
        return None

    @cached_property
    def _evaluations(self) -> dict[str, Evaluation | None]:
        return {key: self._evaluation(fit) for key, fit in self._listed.items()}

    def _rows(self) -> Iterator[dict[str, Any]]:
        for fit in self.index.fits:
            evaluation = self._evaluations[fit.prediction]
            columns = self.index.columns[fit.dataset][fit.model]
            for threshold in self.manifest["thresholds"]:
                if evaluation is None or (cell := evaluation.cells.get(threshold)) is None:
                    continue
                yield {
                    "dataset": fit.dataset,
                    "method": method_name(fit.model, threshold),
                    "threshold": threshold,
                    "protocol": fit.protocol,
                    "repeat": fit.repeat,
                    "fold": fit.fold,
                    "key": fit.prediction,
                    **columns,
                    "notes": "; ".join(filter(None, [columns["notes"], *evaluation.notes])),
                    "status": cell.status,
                    "message": cell.message,
                    **cell.values,
                }

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for every finished cell."""
        leaky = "leaky" in self.manifest["protocols"]
        numbers = [
            *COUNTS,
            *self.manifest["metrics"],
            *(REAL_ROWS if leaky else []),
            *CONTEXT,
            *(CAPPED if self.cap else []),
            *TIMES,
        ]
        columns = [*IDENTITY, *numbers, *self._swept_columns(), *DESCRIPTION]
        table = pd.DataFrame(list(self._rows()), columns=columns)
        return table.astype(dict.fromkeys(numbers, float))

    def _swept_columns(self) -> list[str]:
        names: list[str] = []
        for by_model in self.index.columns.values():
            for columns in by_model.values():
                names += [name for name in columns if name.startswith("param_")]
        return list(dict.fromkeys(names))

    def write_results(self, replace: bool = False) -> None:
        """Write results.csv. Unless told to `replace` it, keep one that has as many rows."""
        file, table = self.path / "results.csv", self.table.drop(columns=TIMES)
        if replace or not file.exists() or len(KEY_AT_END.findall(file.read_bytes())) < len(table):
            write_csv(file, table.astype(dict.fromkeys(COUNTS, "Int64")))

    def detail(self, key: str) -> dict[str, Any]:
        """Return a fit's `Facts` as plain values, with any traceback."""
        evaluation = self._evaluations[key]
        found: dict[str, Any] = {"steps": [], "notes": [], "history": {}, "details": {}}
        if evaluation and evaluation.has_scores:
            found = asdict(self._needed(Prediction, key, arrays=False).facts)
        return found | {"traceback": evaluation.traceback if evaluation else ""}

    def curves(self, key: str) -> dict[str, Any]:
        """Return a fit's thinned precision-recall, ROC and reliability curves, where defined."""
        if self._evaluations[key] is None:
            return {}
        arrays = self._needed(Evaluation, self._listed[key].evaluation).arrays
        curves = {name: values.tolist() for name, values in arrays.items() if name in CURVES}
        if "reliability" in curves:
            curves["reliability"] = dict(zip(RELIABILITY, curves["reliability"], strict=True))
        return curves

    def scores(
        self, key: str, cutoff: float | None = None, threshold: str = "default"
    ) -> pd.DataFrame | None:
        """Return a fit's test rows: `row` (-1 if synthetic), `label`, `score` and `flagged`.

        Without a cutoff, `flagged` is the default decision; under a daily cap, it is the alerts of
        `threshold`. A classifier that gives only labels has NaN for scores. None if the fit has no
        result, or scores were not kept.
        """
        evaluation = self._evaluations[key]
        if evaluation is None or not evaluation.has_scores:
            return None
        prediction = self._needed(Prediction, key)
        if not prediction.kept:
            return None
        held = self._held_out(prediction.held["test"]).arrays
        cutoff = None if cutoff is None or np.isnan(cutoff) else cutoff
        found = Decision(evaluation.calibration, cutoff).apply(prediction.scores("test"))
        flagged = found.flagged
        if self.cap:
            arrays = self._needed(Evaluation, self._listed[key].evaluation).arrays
            flagged = np.zeros(len(held["rows"]), dtype=bool)
            flagged[arrays.get(alerts_array(threshold), [])] = True
        return pd.DataFrame(
            {
                "row": held["rows"],
                "label": held["labels"],
                "score": np.nan if found.values is None else found.values,
                "flagged": False if flagged is None else flagged,
            }
        )

    def left_out(self, key: str, threshold: str) -> dict[str, list[float]]:
        """Return a cell's `Cell.left_out`."""
        evaluation = self._evaluations[key]
        return evaluation.cells[threshold].left_out if evaluation else {}

    def capacity(self, key: str, threshold: str) -> list[AtCapacity]:
        """Return what a cell would give under other daily caps."""
        evaluation = self._evaluations[key]
        return evaluation.cells[threshold].capacity if evaluation else []

    def importances(self, key: str) -> dict[str, float]:
        """Return the average precision that a fit loses when each group of columns is shuffled."""
        evaluation = self._evaluations[key]
        return evaluation.importances if evaluation else {}

    def row_facts(self, dataset: str) -> pd.DataFrame | None:
        """Return by source row whichever of `amount`, `card` and `time` a data set has.

        Each segment is a column ``segment:NAME``. None if nothing was stored.
        """
        if dataset not in self.index.row_facts:
            return None
        facts = self._needed(RowFacts, self.index.row_facts[dataset])
        columns: dict[str, Any] = dict(facts.arrays)
        for position, (name, levels) in enumerate(facts.segments.items()):
            columns[f"segment:{name}"] = pd.Categorical.from_codes(
                columns.pop(str(position)), levels
            )
        return pd.DataFrame(columns).set_index("row")
