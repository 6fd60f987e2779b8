"""What is computed from a fit's scores. Changing any of it needs no refit."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ccfbench.base.digests import digest
from ccfbench.base.errors import UserError, suggest
from ccfbench.catalog.metrics import Metric, registered, resolve_metric
from ccfbench.plan.columns import RESERVED
from ccfbench.plan.grid import Grid, ScoringOptions
from ccfbench.plan.sweeps import as_table, check_distinct


@dataclass(frozen=True)
class Scoring:
    """Metrics, their constants, and the thresholds to evaluate at."""

    metrics: tuple[Metric, ...]
    options: ScoringOptions
    thresholds: tuple[str, ...]

    @property
    def tuned(self) -> bool:
        return any(threshold != "default" for threshold in self.thresholds)

    @cached_property
    def key(self) -> str:
        package = Path(__file__).parents[1]
        files = [package / "engine" / "evaluate.py", *sorted((package / "metrics").glob("*.py"))]
        code = [file.read_text(encoding="utf-8") for file in files]
        return digest([metric.key for metric in self.metrics], self.options.model_dump(), code)


def resolve_scoring(grid: Grid) -> Scoring:
    """Return every registered metric and the grid's own, with its thresholds."""
    known = registered()
    metrics = [
        resolve_metric(
            **fields | {"label": fields.get("label", name).format(**grid.scoring.model_dump())},
            name=name,
        )
        for name, fields in known.items()
    ]
    for item in grid.metrics:
        table = as_table(item)
        use = table.pop("use", "")
        if not isinstance(use, str) or ":" in use:
            metrics.append(resolve_metric(use, folder=grid.folder, **table))
        elif use not in known:
            raise UserError(f"Unknown metric {use!r}. {suggest(use, known)}")
    names = [metric.name for metric in metrics]
    check_distinct([*names, *RESERVED], "metrics or result columns")
    for name in (grid.metric, *grid.report.metrics):
        if name not in names:
            raise UserError(f"Unknown metric {name!r}. {suggest(name, names)}")
    thresholds = tuple(dict.fromkeys(grid.thresholds)) or ("default",)
    return Scoring(tuple(metrics), grid.scoring, thresholds)


def method_name(model: str, threshold: str) -> str:
    return model if threshold == "default" else f"{model} @ {threshold}"


def describe_threshold(name: str) -> str:
    if name.startswith("alert-"):
        return f"the cutoff that flags {100 * float(name[6:]):g}% of inner validation rows"
    return {
        "default": "the classifier's own decision: a probability above 0.5",
        "f1": "the cutoff with the best F1 on inner validation rows",
        "cost": "the cutoff with the least cost on inner validation rows",
    }[name]
