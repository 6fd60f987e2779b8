"""A run folder read back: finished, interrupted or still being written."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ccfbench.base.errors import UserError
from ccfbench.base.spreadsheet import write_csv
from ccfbench.plan.columns import CONTEXT, COUNTS, DESCRIPTION, IDENTITY, REAL_ROWS
from ccfbench.plan.scoring import method_name
from ccfbench.store.folder import Folder, outcome


class Run:
    """The stored cells of one grid. Reading them fits nothing and executes nothing."""

    def __init__(self, folder: Folder) -> None:
        manifest, index = folder.manifest(), folder.index()
        if manifest is None or index is None:
            raise UserError(
                f"{folder.path} is not a run folder: it has no readable manifest.json and "
                "cells/index.json. Name the folder that `ccfbench run` wrote to."
            )
        self.folder, self.path, self.manifest, self._index = folder, folder.path, manifest, index
        self._split = lru_cache(maxsize=4)(folder.read_split)

    @classmethod
    def open(cls, path: str | Path) -> "Run":
        return cls(Folder(Path(path).expanduser()))

    def _rows(self) -> Iterator[dict[str, Any]]:
        for dataset, model, protocol, repeat, fold, key in self._index["fits"]:
            record = self.folder.record(key)
            described = self._index["models"][model]
            for threshold in self._index["thresholds"]:
                values = outcome(record, threshold, self._index["scoring"])
                if record is None or values is None:
                    continue
                yield {
                    "dataset": dataset,
                    "method": method_name(model, threshold),
                    "threshold": threshold,
                    "protocol": protocol,
                    "repeat": repeat,
                    "fold": fold,
                    "key": key,
                    **described,
                    "notes": "; ".join([*described["notes"], *record["notes"]]),
                    **record["sizes"],
                    **values,
                }

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for every finished cell."""
        leaky = "leaky" in self.manifest["protocols"]
        numbers = [*COUNTS, *self._index["metrics"], *(REAL_ROWS if leaky else []), *CONTEXT]
        table = pd.DataFrame(list(self._rows()), columns=[*IDENTITY, *numbers, *DESCRIPTION])
        return table.astype(dict.fromkeys(numbers, float))

    def write_results(self) -> None:
        write_csv(self.path / "results.csv", self.table.astype(dict.fromkeys(COUNTS, "Int64")))

    def detail(self, key: str) -> dict[str, Any]:
        """Return a fit's steps with their class counts, its notes, history and any traceback."""
        empty = {"steps": [], "notes": [], "history": {}, "details": {}, "traceback": ""}
        record = self.folder.record(key) or {}
        return {name: record.get(name, default) for name, default in empty.items()}

    def curves(self, key: str) -> dict[str, Any]:
        """Return a fit's thinned precision-recall, ROC and reliability curves, where defined."""
        return dict((self.folder.read_cell(key, ["curves"]) or {}).get("curves", {}))

    def scores(self, key: str, cutoff: float | None = None) -> pd.DataFrame | None:
        """Return a fit's test rows: `row` (-1 if synthetic), `label`, `score` and `flagged`.

        Without a cutoff, `flagged` is the classifier's own decision. None if scores were not kept.
        """
        members = self.folder.read_cell(key, ["record", "scores", "flagged"]) or {}
        split = self._split(members["record"]["test"]) if "scores" in members else None
        if not split:
            return None
        scores = members["scores"].astype(float)
        if cutoff is not None and not np.isnan(cutoff):
            flagged = scores > cutoff
        elif "flagged" in members:
            flagged = members["flagged"]
        else:
            flagged = np.zeros(len(scores), dtype=bool)
        return pd.DataFrame(
            {"row": split["rows"], "label": split["labels"], "score": scores, "flagged": flagged}
        )
