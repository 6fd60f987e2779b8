"""The report of a run folder, section by section."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ccfbench.analysis.design import design_of
from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.analysis.run import Analyst
from ccfbench.analysis.values import Metric, Ranking
from ccfbench.base.digests import digest
from ccfbench.plan.report_options import ReportOptions
from ccfbench.report.document import Block, Details, Document, Paragraph, Section, Table
from ccfbench.report.formats import count, number, slug
from ccfbench.report.sections import (
    any_two,
    behaviour,
    caveats,
    comparison,
    factorial,
    findings,
    first_screen,
    methods_text,
    paper,
)
from ccfbench.report.sections.analyst import run_answer, team_sections
from ccfbench.report.sections.answer import Answer
from ccfbench.report.sections.by_metric import metric_switch
from ccfbench.report.sections.first_screen import Opening
from ccfbench.report.tables import cells as cell_tables
from ccfbench.report.tables import leaks, rankings
from ccfbench.report.view import run_view


class RunReport:
    """Builds the document of a run. Its main protocol is the honest one, if that ran.

    To add a section, list it in `document`; to add a sentence to the first screen, see `_opening`.
    """

    def __init__(self, analyst: Analyst, analysis: Analysis, options: ReportOptions) -> None:
        self.analyst, self.analysis = analyst, analysis
        self.manifest = analyst.run.manifest
        self.view = run_view(analyst, analysis, options)
        self.table = analyst.table[analyst.table["protocol"] == self.view.protocol]
        self.scored = bool((self.table["status"] == "ok").any())
        self.metric = analysis.pairs.metric
        self.analyses = {self.metric: analysis}
        for metric in analyst.shown_metrics(self.metric)[1:] if self.scored else ():
            self.analyses[metric] = analyst.analyse(metric.name)
        self.opening = self._opening(analysis)

    def document(self) -> Document:
        """Return the whole report."""
        view, analyst, manifest = self.view, self.analyst, self.manifest
        sections = [self._by_metric(self._first_screen)]
        if self.scored:
            sections += [
                self._leaderboards(),
                *team_sections(view, analyst, self.analysis),
                any_two.section(view, self.analyses),
                self._by_metric(lambda analysis: comparison.kinds_section(view, analysis)),
                self._by_metric(self._tests),
                self._by_metric(self._factors),
                behaviour.section(view, analyst, list(self.analyses)),
                self._by_metric(lambda analysis: paper.section(view, analyst, analysis)),
            ]
        problems = cell_tables.problems(view, analyst.table)
        closing = [line for line in self.opening.caveats if line == methods_text.TIME_ORDER_LIMIT]
        sections += [
            self._by_metric(self._leaks),
            Section("Skipped and failed", [problems] if problems else []),
            methods_text.data_section(view, analyst),
            methods_text.what_ran(view, analyst, self.analysis, [*closing, self.opening.alarm]),
        ]
        methods = count(analyst.table["model"].nunique(), "method")
        if (thresholds := analyst.table["threshold"].nunique()) > 1:
            methods += f" at {thresholds} thresholds"
        facts = [
            methods,
            count(len(manifest["datasets"]), "data set"),
            view.split,
            manifest["created"][:10],
        ]
        names = dict.fromkeys([*analyst.table["model"], *analyst.table["method"]])
        aliases = {view.label(name): name for name in names if view.label(name) != name}
        title = f"Benchmark report: {manifest['name']}"
        identity = digest(manifest["grid"], sorted(analyst.run.table["key"]))
        return Document(title, " · ".join(facts), sections, aliases=aliases, identity=identity)

    def _by_metric(self, build: Callable[[Analysis], Section]) -> Section:
        """Return a section that follows the page's choice of metric."""
        built = {metric: build(analysis) for metric, analysis in self.analyses.items()}
        blocks = {metric: section.blocks for metric, section in built.items()}
        return Section(built[self.metric].title, metric_switch(self.view, blocks))

    def _opening(self, analysis: Analysis) -> Opening:
        view, analyst, metric = self.view, self.analyst, analysis.pairs.metric
        said = run_answer(view, analyst, analysis)
        if not self.scored:
            why = ": the reasons are below." if len(self.table) else " yet."
            said = Answer(f"No cell has a score{why}")
        elif metric.name in ("accuracy", "error_rate"):
            said = replace(said, sentences=[*said.sentences, self._remark(metric)])
        return Opening(
            said,
            findings.of_run(view, analyst, analysis),
            caveats.of_run(view, analyst, analysis),
            " ".join(self._alarms()),
        )

    def _first_screen(self, analysis: Analysis) -> Section:
        opening = self.opening if analysis is self.analysis else self._opening(analysis)
        return first_screen.section(self.view, analysis, opening)

    def _alarms(self) -> Iterator[str]:
        done, planned = len(self.analyst.run.table), self.manifest["cells"]
        if done < planned:
            yield (
                f"This run is unfinished: {done:,} of {count(planned, 'cell')} are done. Methods "
                "are compared only on splits that they share."
            )
        if self.view.protocol != HONEST:
            yield (
                f"These results are {self.view.protocol}, so they are not valid estimates and are "
                f"not tested. {self.manifest['protocols'][self.view.protocol]}"
            )

    def _remark(self, metric: Metric) -> str:
        """Return what a metric's numbers cannot be read without."""
        if metric.name in ("accuracy", "error_rate"):
            accuracy = self.table.groupby("dataset")["baseline_accuracy"].mean().mean()
            return f"Flagging nothing has accuracy {number(accuracy, 4)}."
        if metric.name in ("savings", "net_savings"):
            return f"An alert costs {self.manifest['grid']['scoring']['alert_cost']:g}."
        if not metric.uses_threshold and len(self.manifest["thresholds"]) > 1:
            return "Thresholds do not affect ranking metrics."
        return ""

    def _leaderboards(self) -> Section:
        view = self.view
        ranked = {m: analysis.rankings[view.protocol] for m, analysis in self.analyses.items()}
        tables: dict[Metric, list[Block]] = {}
        figures: dict[Metric, list[Block]] = {}
        for metric, ranking in ranked.items():
            name = slug(metric.name)
            board = rankings.leaderboard(
                view, f"leaderboard-{name}", metric, ranking, remark=self._remark(metric)
            )
            design = design_of(self.analyst.cells(metric, view.protocol))
            heat = factorial.heat_table(
                view, f"grid-{name}", metric, design, ranking.means, ranking.datasets
            )
            board.kept_whole = True
            tables[metric] = [board, *heat]
            if heat and metric == self.metric:
                tables[metric] += factorial.heat_figure(heat[0])
            figures[metric] = comparison.rank_diagram(view, "ranks", metric, ranking)
            if intervals := comparison.score_figure(view, metric, ranking):
                figures[metric].append(Details("Each method's own interval", intervals))

        blocks = [
            *metric_switch(view, tables, every_file=True),
            *metric_switch(view, figures),
            Details("All metrics side by side", [self._all_metrics(ranked)]),
        ]
        return Section("Leaderboard", blocks)

    def _all_metrics(self, ranked: dict[Metric, Ranking]) -> Table:
        """Return every metric side by side, in the headline metric's order."""
        order = {name: place for place, name in enumerate(ranked[self.metric].means)}
        model_of = dict(zip(self.table["method"], self.table["model"], strict=True))

        def place(method: str) -> int:
            return order.get(method if self.metric.uses_threshold else model_of[method], len(order))

        models = {method: model_of[method] for method in sorted(model_of, key=place)}
        if not any(metric.uses_threshold for metric in ranked):
            models = {model: model for model in models.values()}
        remarks = " ".join(filter(None, dict.fromkeys(map(self._remark, ranked))))
        return rankings.all_metrics(self.view, models, ranked, remarks)

    def _tests(self, analysis: Analysis) -> Section:
        ranking = analysis.rankings[self.view.protocol]
        return comparison.significance_section(self.view, analysis, ranking)

    def _factors(self, analysis: Analysis) -> Section:
        protocol = self.view.protocol
        design = design_of(self.analyst.cells(analysis.pairs.metric, protocol))
        tuned = list(self.manifest["thresholds"]) != ["default"]
        return factorial.section(self.view, analysis, analysis.rankings[protocol], design, tuned)

    def _leaks(self, analysis: Analysis) -> Section:
        blocks: list[Block] = []
        for protocol, both in analysis.inflation.items():
            view, metric = replace(self.view, protocol=protocol), analysis.pairs.metric
            blocks.append(Paragraph(self.manifest["protocols"][protocol], tone="warning"))
            if both:
                blocks.append(leaks.honest_beside_leaky(view, metric, both))
            name = f"leaderboard-{slug(protocol)}-{slug(metric.name)}"
            board = rankings.leaderboard(view, name, metric, analysis.rankings[protocol])
            blocks.append(Details(f"Leaderboard under the {protocol} protocol", [board]))
        return Section("Honest beside leaky", blocks)
