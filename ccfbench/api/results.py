"""The results of a run, for Python users."""

import html
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ccfbench.api.disk import explained_writes
from ccfbench.base.errors import UserError, suggest
from ccfbench.plan.columns import TIMES

if TYPE_CHECKING:
    import pandas as pd

    from ccfbench.analysis.result import Analysis
    from ccfbench.report.render import Report
    from ccfbench.store.run import Run

# The columns that tell one cell from another.
CELL = ["dataset", "method", "protocol", "repeat", "fold"]


class Results:
    """A run folder, opened. Nothing here fits a model.

    Attributes
    ----------
    path
        The folder.
    manifest
        The resolved grid, data digests, library versions and machine.
    counts
        From `run`: how many cells were computed, reused, skipped, failed or left pending.
    """

    def __init__(self, run: "Run", counts: Counter[str] | None = None) -> None:
        self.run, self.path, self.manifest = run, run.path, run.manifest
        self.counts = counts or Counter()

    def __repr__(self) -> str:
        return f"<Results of {self.manifest['name']!r}: {len(self.table)} cells in {self.path}>"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(repr(self).strip('<>'))}</p>{self.compare()._repr_html_()}"

    @property
    def table(self) -> "pd.DataFrame":
        """A row per cell, as in results.csv."""
        return self.run.table.drop(columns=TIMES)

    def scores(
        self, dataset: str | None = None, method: str | None = None, protocol: str | None = None
    ) -> "pd.DataFrame":
        """Return the test scores of every cell, or of one data set or method.

        Parameters
        ----------
        protocol
            By default ``honest``, or the first of the run's if that is not among them. Another
            protocol's name gives its scores, and ``all`` those of every protocol.

        Returns
        -------
        DataFrame
            `dataset`, `method`, `protocol`, `repeat` and `fold`; `row`, the position in the source
            table (-1 for a synthetic row of the leaky protocol); `label`, `score` and `flagged`.
        """
        import pandas as pd

        cells, protocols = self.run.table, list(self.manifest["protocols"])
        protocol = protocol or ("honest" if "honest" in protocols else protocols[0])
        wanted = {"dataset": dataset, "method": method}
        if protocol != "all":
            wanted["protocol"] = protocol
        for column, value in wanted.items():
            if value is None:
                continue
            if value not in set(cells[column]):
                raise UserError(f"No {column} is called {value!r}. {suggest(value, cells[column])}")
            cells = cells[cells[column] == value]
        parts = []
        for cell in cells[cells.status == "ok"].to_dict("records"):
            scores = self.run.scores(cell["key"], cell["cutoff"], cell["threshold"])
            if scores is not None:
                named = scores.assign(**{column: cell[column] for column in CELL})
                parts.append(named[[*CELL, *scores]])
        if not parts:
            raise UserError(
                "These cells hold no scores: they failed, or the grid set `keep_scores = false`. "
                "Run it again with scores kept."
            )
        return pd.concat(parts, ignore_index=True)

    def missed(self, dataset: str | None = None, method: str | None = None) -> "pd.DataFrame":
        """Return the test frauds that a method did not flag; by default the recommended method.

        Returns
        -------
        DataFrame
            The columns of `scores`, then any `amount`, `time` (in seconds) and ``segment:NAME``.
            The largest amounts come first. `row` is the position in the source table.
        """
        import pandas as pd

        from ccfbench.plan.scoring import method_name

        scores = self.scores(dataset, method or method_name(*self.recommended(dataset)))
        parts = []
        for name, rows in scores.groupby("dataset", sort=False):
            rows = rows[(rows["label"] == 1) & ~rows["flagged"]]
            facts = self.run.row_facts(str(name))
            if facts is not None:
                rows = rows.join(facts.drop(columns="card", errors="ignore"), on="row")
            parts.append(rows.sort_values("amount", ascending=False) if "amount" in rows else rows)
        return pd.concat(parts, ignore_index=True)

    def compare(
        self,
        metric: str | None = None,
        control: str | None = None,
        alpha: float | None = None,
        **options: Any,
    ) -> "Analysis":
        """Return the leaderboard and the tests. Takes what `report` takes, and writes nothing."""
        from ccfbench.analysis.run import analyse

        return analyse(self.run, metric, control, alpha, **options)

    def recommended(self, dataset: str | None = None) -> tuple[str, str]:
        """Return the model and the threshold to use on one data set, or over them all.

        If the headline metric ignores thresholds, the model's is chosen by savings where the run
        has the `cost` threshold, and otherwise by F1.
        """
        from ccfbench.analysis.deployment import recommended

        return recommended(self.run, dataset)

    def report(
        self, metric: str | None = None, control: str | None = None, **options: Any
    ) -> "Report":
        """Write report.html, stats.json and latex/. `options` override the grid's `[report]`."""
        from ccfbench.report.render import write_report

        with explained_writes(self.path):
            # An interrupted run left no results.csv of its own; a running one will write it.
            if not self.counts and not self.run.folder.busy():
                self.run.write_results()
            return write_report(self.run, metric, control, **options)


def load(path: str | Path) -> Results:
    """Open a run folder: finished, interrupted or still running."""
    from ccfbench.store.run import Run

    return Results(Run.open(path))


def compare(scores: Any, **options: Any) -> "Report":
    """Test and report anyone's score table, a DataFrame or a file, as `ccfbench compare` does."""
    from ccfbench.report.render import compare_scores

    with explained_writes(Path(options.get("out") or "")):
        return compare_scores(scores, **options)
