"""A study's figures, from their layouts and our results."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ccfbench.metrics.curves import FPR_GRID
from ccfbench.report.document import Figure, Paragraph
from ccfbench.report.figures import curves
from ccfbench.report.figures.drawing import Drawing
from ccfbench.report.study import charts, pictures
from ccfbench.report.study.wording import Wording
from ccfbench.studies.keys import Key
from ccfbench.studies.layout import MATRIX, FigureLayout, key_at
from ccfbench.studies.results import Absent

Draw = Callable[[], Drawing]
# With the label, as many names as fit along one side of the figure in legible type.
MOST_CORRELATED = 31


class PaperFigure:
    """One figure. Panels without results are left out; with none left, it raises `Absent`."""

    def __init__(self, wording: Wording, figure: FigureLayout) -> None:
        self.wording, self.figure, self.comparison = wording, figure, wording.comparison
        self.results = self.comparison.results
        self.notes: list[str] = []
        # Why we have no number for the key that was last looked up.
        self._reason = ""
        self.panels, self.rows, self.columns = map(
            wording.layout.places, (figure.panels, figure.rows, figure.columns)
        )

    def _each_panel(self, content: Callable[[Key], Any]) -> list[tuple[str, Any]]:
        found, reasons = [], []
        for panel in self.panels:
            try:
                found.append((self.wording.title(panel), content(key_at(self.figure, panel))))
            except Absent as reason:
                reasons.append(str(reason))
        if not found:
            raise Absent(reasons[0])
        self.notes += [f"Panels are left out. {reason}" for reason in dict.fromkeys(reasons)]
        return found

    def _pair(self, key: Key) -> tuple[float, float]:
        """Return our number and the published one, corrected; NaN for none."""
        judged = self.comparison.find(key)
        ours = judged.ours if judged else self.results.value(self.comparison.study.reading(key))
        self._reason = ours.reason
        if judged and judged.number.corrected:
            self.notes.append("Misprints are drawn at their corrected values.")
        if ours.value == np.inf:
            self.notes.append("An infinite ratio is not drawn.")
        value = np.nan if ours.value is None or ours.value == np.inf else ours.value
        return value, judged.number.target.value if judged else np.nan

    def chart(self) -> Draw:
        def numbers(key: Key) -> np.ndarray:
            pairs = [[self._pair(key | r.key | c.key) for c in self.columns] for r in self.rows]
            if np.isnan(pairs).all():
                raise Absent(self._reason)
            return np.moveaxis(np.array(pairs), 2, 0)

        figure = self.figure
        drawn = [charts.Chart(title, *pair) for title, pair in self._each_panel(numbers)]
        groups, series = ([*map(self.wording.title, axis)] for axis in (self.rows, self.columns))
        labels = figure.heading, self.wording.label(figure.where.get("metric", ""))
        return partial(charts.draw, figure.kind, drawn, groups, series, labels, figure.log)

    def roc(self) -> Draw:
        def lines(key: Key) -> list[curves.Line]:
            found, reason = [], Absent()
            for series, row in enumerate(self.rows):
                try:
                    found.append(
                        curves.Line(series, FPR_GRID[1:], self.results.roc(key | row.key)[1:])
                    )
                except Absent as error:
                    reason = error
            if not found:
                raise reason
            return found

        legend = [self.wording.title(row) or "Ours" for row in self.rows]
        frame = curves.Frame("False-positive rate", "Recall", log_x=True)
        return partial(curves.draw, legend, self._each_panel(lines), frame)

    def _marks(self, key: Key, x: list[float], y: list[float]) -> Iterator[tuple[Any, Any]]:
        if metric := self.figure.mark_x:
            yield [self._pair(key | {"metric": metric})[1]] * 2, [min(y), max(y)]
        if metric := self.figure.mark_y:
            yield [min(x), max(x)], [self._pair(key | {"metric": metric})[1]] * 2

    def history(self) -> Draw:
        figure, label, x_names = self.figure, self.wording.label, []

        def lines(key: Key) -> list[curves.Line]:
            history = self.results.detail(key)["history"]
            for name in figure.curves:
                if name not in history:
                    recorded = ", ".join(history) or "scores"
                    raise Absent(f"The method records no {name!r}, only {recorded}.")
            x_names.append(next(iter(history)))
            x, every = history[x_names[-1]], [history[name] for name in figure.curves]
            drawn = [*((x, y) for y in every), *self._marks(key, x, np.ravel(every).tolist())]
            return [curves.Line(series, *line) for series, line in enumerate(drawn)]

        titled = self._each_panel(lines)
        marks = [f"Published: {label(name)}" for name in (figure.mark_x, figure.mark_y) if name]
        frame = curves.Frame(label(x_names[0]), figure.heading, unit=False)
        return partial(curves.draw, [*map(label, figure.curves), *marks], titled, frame)

    def confusion(self) -> Draw:
        def counts(key: Key) -> np.ndarray:
            matrix = np.array([[self._pair(key | {"metric": m})[0] for m in r] for r in MATRIX])
            if np.isnan(matrix).any():
                raise Absent(self._reason)
            return matrix

        return partial(pictures.matrices, self._each_panel(counts))

    def balance(self) -> Draw:
        titled = self._each_panel(lambda key: self.comparison.pictures[self.results.cells(key)[0]])
        self.notes.append(
            "Colour deepens with the density of training rows; under each panel are the class "
            "sizes. The x axis is the direction that best parts the classes before resampling; "
            "the y axis has the widest spread that remains."
        )
        return partial(pictures.balance, titled)

    def data(self) -> Draw:
        figure = self.figure
        data = self.results.data(figure.where.get("dataset", ""))
        numeric = data.features.select_dtypes("number")
        names = self.wording.layout.expanded(figure.features)
        for name in names:
            if name not in numeric.columns:
                raise Absent(f"The data set has no numeric feature {name!r}.")
        features = numeric[names] if names else numeric
        if figure.kind == "histogram":
            return partial(pictures.histograms, features, data.y)
        if figure.kind == "pairs":
            if figure.log:
                self.notes.append("Each axis is log10(1 + value).")
            return partial(pictures.pairs, features, data.y, figure.log)
        if len(features.columns) > MOST_CORRELATED:
            self.notes.append(f"Only the first {MOST_CORRELATED} features are drawn.")
            features = features.iloc[:, :MOST_CORRELATED]
        return partial(
            pictures.correlations, features.assign(**{data.info.roles["target"]: data.y})
        )

    def block(self) -> Figure | Paragraph:
        """Return the figure, or its caption with the reason why it cannot be drawn."""
        figure, draw = self.figure, None
        builders = {
            "roc": self.roc,
            "history": self.history,
            "confusion": self.confusion,
            "balance": self.balance,
        }
        build = self.data if figure.draws_data else builders.get(figure.kind, self.chart)
        try:
            draw = build()
        except Absent as reason:
            self.notes = [f"Not drawn. {reason}"]
        keys = self.wording.layout.keys(figure)
        caption = self.wording.caption("figure", figure, keys, *dict.fromkeys(self.notes))
        if draw is None:
            return Paragraph(caption, tone="note")
        return Figure(self.wording.name("figure", figure), caption, draw)
