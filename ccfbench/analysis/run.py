"""Analyse a run folder."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import pandas as pd

from ccfbench.analysis.design import (
    STEPS,
    Control,
    design_of,
    find_control,
    levels,
    matches,
    pairs_against,
    select,
)
from ccfbench.analysis.inputs.held_out import StoredRows
from ccfbench.analysis.inputs.run_metrics import find_metric, usual_metrics
from ccfbench.analysis.inputs.splits import Gathered, gather
from ccfbench.analysis.options import (
    check_alpha,
    chosen_options,
    default_rope,
    money_rope,
)
from ccfbench.analysis.questions import factors
from ccfbench.analysis.questions.inflation import Inflation, inflation
from ccfbench.analysis.questions.no_worse import no_worse
from ccfbench.analysis.questions.pairs import main_pairs
from ccfbench.analysis.questions.ranking import contrast, rank
from ccfbench.analysis.questions.recommendation import Effort, recommend
from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.stats.judge import Judge
from ccfbench.analysis.values import Contrasts, Criteria, MethodPair, Metric, Ranking
from ccfbench.base.errors import UserError
from ccfbench.plan.report_options import ReportOptions

if TYPE_CHECKING:
    from ccfbench.store.run import Run

NO_RESAMPLING = Control("none", "sampler")
NO_FEATURES = Control("none", "features")
# The threshold that is tuned for each metric.
TUNED_FOR = {"f1": "f1", "savings": "cost"}


def analyse(
    run: "Run",
    metric: str | None = None,
    control: str | None = None,
    alpha: float | None = None,
    **options: Any,
) -> Analysis:
    """Rank and test a run's methods. Fits nothing.

    Parameters
    ----------
    metric, control, alpha
        By default those of the run's grid. A control is a method, or a level of one factor.
    **options
        The fields of `ReportOptions`, which override the grid's ``[report]`` table.
    """
    chosen = chosen_options(run.manifest["grid"].get("report") or {}, options)
    return Analyst(run, chosen, control, alpha).analyse(metric)


Method = TypeVar("Method", bound=Callable[..., Any])


def _once(method: Method) -> Method:
    """Keep a method's results on the analyst, so that they go when it does."""

    @wraps(method)
    def remembered(self: "Analyst", metric: Metric, *protocol: str) -> Any:
        key = (method.__name__, metric, *(protocol or [HONEST]))
        if key not in self.worked_out:
            self.worked_out[key] = method(self, metric, *protocol)
        return self.worked_out[key]

    return cast(Method, remembered)


class Analyst:
    """Answers questions about one run, or one `dataset` of it, sharing the work between metrics."""

    def __init__(
        self,
        run: "Run",
        options: ReportOptions,
        control: str | None = None,
        alpha: float | None = None,
        dataset: str | None = None,
    ) -> None:
        self.run, self.options, self.control = run, options, control
        self.grid = run.manifest["grid"]
        self.alpha = check_alpha(self.grid.get("alpha", 0.05) if alpha is None else alpha)
        self.table = select(run.table, options.methods)
        if dataset is not None:
            self.table = self.table[self.table["dataset"] == dataset]
        self.unfinished = len(run.table) < run.manifest["cells"]
        honest = self.table[self.table["protocol"] == HONEST]
        self._rows = StoredRows(run, honest, self.shown_metrics)
        self.worked_out: dict[tuple[object, ...], Any] = {}

    def metric(self, name: str | None = None) -> Metric:
        """Return the metric of this name or label; by default the grid's."""
        return find_metric(self.run, name or self.grid.get("metric") or "average_precision")

    def shown_metrics(self, *first: Metric) -> list[Metric]:
        """Return these metrics, and then those that a report shows beside its headline."""
        names = self.options.metrics or usual_metrics(self.run, self.table)
        return list(dict.fromkeys([*first, *map(self.metric, names)]))

    @_once
    def cells(self, metric: Metric, protocol: str = HONEST) -> pd.DataFrame:
        """Return a protocol's cells with a `score`; one per model if thresholds do not matter."""
        cells = self.table[self.table["protocol"] == protocol]
        if not metric.uses_threshold:
            ok_first = cells.sort_values("status", key=lambda status: status != "ok", kind="stable")
            cells = ok_first.drop_duplicates(["dataset", "model", "repeat", "fold"]).sort_index()
            cells = cells.assign(method=cells["model"], threshold="default")
        datasets = self.run.manifest["datasets"].items()
        facts = {
            fact: cells["dataset"].map({name: about[fact] for name, about in datasets})
            for fact in ("source", "kind", "split_kind")
        }
        return cells.assign(
            score=cells[metric.name].where(cells["status"] == "ok"),
            test_to_train=cells["n_test"] / cells["n_train"],
            **facts,
        )

    @_once
    def gathered(self, metric: Metric, protocol: str = HONEST) -> Gathered:
        """Return the comparable scores of a metric."""
        noise = partial(self._rows.noise, metric) if self.options.test == "jackknife" else None
        return gather(self.cells(metric, protocol), protocol == HONEST, noise, self.unfinished)

    @_once
    def criteria(self, metric: Metric) -> Criteria:
        """Return how a metric is judged."""
        rope = self.options.rope
        if rope is None and metric.name == "net_savings":
            rope = money_rope(self.table)
        elif rope is None:
            datasets = self.run.manifest["datasets"].values()
            rope = default_rope(metric.name, (d["frauds"] / d["rows"] for d in datasets))
        control, _ = self._control(metric)
        declared = pairs_against(control, design_of(self.cells(metric))) if control else ()
        return Criteria(metric, self.alpha, rope, tuple(declared))

    @_once
    def judges(self, metric: Metric, protocol: str = HONEST) -> dict[str, Judge]:
        """Return, for each data set, what tests any two methods on it."""
        criteria, evidence = self.criteria(metric), self.gathered(metric, protocol).evidence
        return {name: Judge(scores, criteria) for name, scores in evidence.items()}

    @_once
    def rankings(self, metric: Metric) -> dict[str, Ranking]:
        """Return the methods in order under each protocol, honest first."""
        return {
            protocol: rank(
                self.judges(metric, protocol),
                self.criteria(metric),
                self.gathered(metric, protocol).unranked,
                tested=protocol == HONEST,
            )
            for protocol in sorted(self.table["protocol"].unique(), key=lambda p: p != HONEST)
        }

    def pairs(self, metric: Metric) -> Contrasts:
        """Return the tests against the control or, without one, of all pairs."""
        return self._analyse(metric).pairs

    def analyse(self, metric_name: str | None = None) -> Analysis:
        """Return every ranking and test of one metric."""
        return self._analyse(self.metric(metric_name))

    @_once
    def _analyse(self, metric: Metric) -> Analysis:
        rankings, criteria = self.rankings(metric), self.criteria(metric)
        nothing = Contrasts(metric, (), {}, rope=criteria.rope)
        untested = Analysis(metric.name, self.alpha, criteria.rope, None, rankings, nothing)
        if HONEST not in rankings:
            return untested
        ranking, judges = rankings[HONEST], self.judges(metric)
        design = design_of(self.cells(metric))
        control, notes = self._control(metric)
        pairs, left_out = main_pairs(judges, ranking, control, criteria)
        reference, remarks = self._reference(metric)

        crossed = factors.factorial_part(design)
        shared = {name: judges[name].evidence for name in ranking.datasets}
        complete = crossed[crossed.index.isin(list(ranking.means))]
        compared = {f: factors.compare_levels(f, complete, shared, criteria) for f in sorted(STEPS)}
        shares = {name: factors.variation(crossed, j.evidence) for name, j in judges.items()}
        return replace(
            untested,
            control=control,
            pairs=pairs,
            recommendation=recommend(
                judges, ranking, pairs, criteria, self._efforts(metric, design)
            ),
            no_worse=no_worse(judges, reference, design, criteria) if reference else None,
            kinds=self._kinds(criteria),
            factors={name: found for name, found in compared.items() if found},
            features=self._tested(metric, pairs_against(NO_FEATURES, crossed)),
            resampling=self._tested(metric, pairs_against(NO_RESAMPLING, crossed)),
            tuned=self._tuned,
            variation={name: found for name, found in shares.items() if found},
            inflation={name: self._inflation(metric, name) for name in rankings if name != HONEST},
            notes=(*notes, *left_out, *remarks),
            judges=judges,
        )

    @_once
    def _control(self, metric: Metric) -> tuple[Control | None, list[str]]:
        wanted = self.control or self.grid.get("control")
        return self._find(wanted, metric, insisted=bool(self.control))

    def _reference(self, metric: Metric) -> tuple[Control | None, list[str]]:
        wanted = self.options.no_worse_than
        in_grid = (self.grid.get("report") or {}).get("no_worse_than")
        return self._find(wanted, metric, insisted=wanted != in_grid)

    def _find(
        self, wanted: str | None, metric: Metric, insisted: bool
    ) -> tuple[Control | None, list[str]]:
        """Return the method or level that a name means for this metric, and what to say of it."""
        if not wanted:
            return None, []
        if not metric.uses_threshold:
            everything = design_of(self.table)
            if found := matches(wanted, everything.index):
                wanted = everything.loc[found[0], "model"]
            elif matches(wanted, levels(everything, "threshold")):
                return None, [f"The control {wanted} is a threshold, which {metric.label} ignores."]
        design = design_of(self.cells(metric))
        try:
            control = find_control(wanted, design)
        except UserError as error:
            if insisted and len(design):
                raise
            # The grid's own control may not have been reached yet, which must not cost the report.
            return None, [f"No control was used. {error}"]

        ranked = {m for e in self.gathered(metric).evidence.values() for m in e.methods}
        if control.factor != "method" or control.name in ranked:
            return control, []
        return self._stand_in(control, metric, design, ranked)

    def _stand_in(
        self, control: Control, metric: Metric, design: pd.DataFrame, ranked: set[str]
    ) -> tuple[Control, list[str]]:
        """Replace an unranked control by the same model at another threshold, if there is one.

        A column of scores makes no decision of its own, so it has results only at other thresholds.
        """
        others = design[(design["model"] == control.name) & design.index.isin(ranked)]
        if not others.empty:
            tuned_for_it = others.index[others["threshold"] == TUNED_FOR.get(metric.name)]
            name = [*tuned_for_it, *others.index][0]
            note = f"The control {control.name} has no results at the default threshold"
            return Control(name), [f"{note}; {name} is used."]
        model = self.run.manifest["models"][design.loc[control.name, "model"]]
        untuned = list(self.run.manifest["thresholds"]) == ["default"]
        if metric.uses_threshold and untuned and model["classifier"] is None:
            cure = "A column of scores needs a tuned threshold: add --thresholds f1 or cost."
            return control, [cure]
        return control, []

    def _efforts(self, metric: Metric, design: pd.DataFrame) -> dict[str, Effort]:
        typical = self.cells(metric).groupby(["method", "dataset"])["seconds"].median()
        seconds = typical.groupby("method").sum().to_dict()
        efforts = {}
        for method, factor in design.to_dict("index").items():
            model = self.run.manifest["models"][factor["model"]]
            extras = [
                bool(model["tuner"]),
                factor["features"] not in ("none", None),
                factor["threshold"] != "default",
            ]
            efforts[method] = Effort(len(model["steps"]) + sum(extras), seconds[method])
        return efforts

    def _kinds(self, criteria: Criteria) -> dict[str, Ranking]:
        """Rank on each kind of data set, if there are several."""
        kinds: dict[str, dict[str, Judge]] = defaultdict(dict)
        for name, judge in self.judges(criteria.metric).items():
            kinds[judge.evidence.kind or "own"][name] = judge
        if len(kinds) < 2:
            return {}
        unranked = self.gathered(criteria.metric).unranked
        return {kind: rank(judges, criteria, unranked) for kind, judges in kinds.items()}

    def _inflation(self, metric: Metric, protocol: str) -> list[Inflation]:
        honest, leaked = (self.gathered(metric, name).evidence for name in (HONEST, protocol))
        cells = self.cells(metric, protocol)
        on_real_rows = cells.assign(score=cells.get(f"real_{metric.name}", np.nan))
        real = gather(on_real_rows, tested=False, unfinished=self.unfinished)
        return list(inflation(honest, leaked, real.evidence, self.alpha))

    def _tested(self, metric: Metric, pairs: list[MethodPair]) -> Contrasts | None:
        if not pairs:
            return None
        found = contrast(self.judges(metric), pairs, self.criteria(metric))
        return found if found.across or found.within else None

    @cached_property
    def _tuned(self) -> dict[str, Contrasts]:
        tested = {m.name: self._tested(m, twins) for m, twins in self.tuned_pairs.items()}
        return {name: found for name, found in tested.items() if found}

    @cached_property
    def tuned_pairs(self) -> dict[Metric, list[MethodPair]]:
        """Each sampler and its twin without one, both with the threshold tuned for a metric."""
        design = design_of(self.table)
        return {
            self.metric(name): pairs_against(NO_RESAMPLING, design[design["threshold"] == tuned])
            for name, tuned in TUNED_FOR.items()
            if name in self.run.manifest["metrics"]
        }
