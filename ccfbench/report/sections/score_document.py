"""The report of anyone's score table."""

from collections.abc import Sequence

from ccfbench.analysis.result import HONEST, Analysis
from ccfbench.plan.report_options import ReportOptions
from ccfbench.report.document import Bullets, Document, Paragraph, Section
from ccfbench.report.formats import count
from ccfbench.report.sections import any_two, caveats, comparison, findings, first_screen
from ccfbench.report.sections.answer import answer
from ccfbench.report.tables.rankings import leaderboard
from ccfbench.report.view import View


class ScoreReport:
    """Builds the document of a score table's analysis."""

    def __init__(self, analysis: Analysis, options: ReportOptions) -> None:
        self.analysis, self.view = analysis, View(options, analysis.alpha)
        view, ranking = self.view, analysis.rankings[HONEST]
        self.opening = first_screen.Opening(
            answer(view, analysis),
            findings.of_scores(view, analysis),
            [*caveats.of_ranking(view, analysis, ranking), *ranking.notes],
        )

    def document(self, name: str, reading: Sequence[str]) -> Document:
        """Return the whole report of the table that has this name, and was read as said."""
        view, analysis = self.view, self.analysis
        metric, ranking = analysis.pairs.metric, analysis.rankings[HONEST]
        board = [
            leaderboard(view, "leaderboard", metric, ranking),
            *comparison.rank_diagram(view, "ranks", metric, ranking),
            *comparison.score_figure(view, metric, ranking),
        ]
        methods = [*comparison.statistics_in_words(view, analysis, ranking)] or [
            "No test was possible."
        ]
        sections = [
            first_screen.section(view, analysis, self.opening),
            Section("Leaderboard", board),
            any_two.section(view, {metric: analysis}),
            comparison.significance_section(view, analysis, ranking),
            Section("How the table was read", [Bullets(reading)] if reading else []),
            Section("Methods", [Paragraph(*methods, name="methods")]),
        ]
        size = count(len(analysis.leaderboard), "method"), count(len(ranking.within), "data set")
        return Document(f"Comparison of {name}", " · ".join(size), sections)
