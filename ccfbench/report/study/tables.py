"""A study's tables in the paper's layout, with our numbers beside the published ones."""

from collections.abc import Iterator
from dataclasses import dataclass

from ccfbench.base.digests import digest
from ccfbench.report.document import Cell, Column, Table
from ccfbench.report.formats import MISSING
from ccfbench.report.study.steps import steps_table
from ccfbench.report.study.wording import Style, Wording
from ccfbench.studies.keys import Key
from ccfbench.studies.layout import MATRIX, Grade, Place, TableLayout, key_at
from ccfbench.studies.verdicts import Judged

# With more columns than this, the lines of a row go one under another.
MOST_SIDE_BY_SIDE = 6
LINES = ("Published", "Corrected", "From its counts", "Ours", "Honest")
PUBLISHED, CORRECTED, IMPLIED, OURS, HONEST = LINES
MARKS = {
    "reproduced": "r",
    "differs": "d",
    "misprint": "m",
    "inconsistent": "i",
    "not-comparable": "n",
}
EXPLAINED = {
    CORRECTED: "Where there is a correction, ours is judged against it.",
    HONEST: "Honest: ours on held-out real rows, with fraud as the positive class.",
}


def reason_anchor(item: Judged) -> str:
    """Return the name of the row that explains a number's marks."""
    if item.number.evidence:
        return f"misprint-{digest(item.number.key)[:8]}"
    return f"reason-{digest(item.verdict, item.reason)[:8]}"


def marked(cell: Cell, item: Judged, verdict: str) -> Cell:
    """Return a cell with a verdict's mark, which leads to its reason."""
    if verdict not in MARKS:
        return cell
    return cell._replace(mark=MARKS[verdict], link=f"#{reason_anchor(item)}")


@dataclass(frozen=True)
class Entry:
    """One place in a table. `lines` has a cell for each line that adds something here.

    `same` is our number, unmarked, where it is honest already.
    """

    lines: dict[str, Cell]
    same: Cell | None = None

    def cell(self, line: str) -> Cell:
        if line == HONEST and self.same:
            return self.same
        return self.lines.get(line, Cell("" if line == CORRECTED else MISSING))


def _graded(cell: Cell, grades: list[Grade]) -> Cell:
    value = float("inf") if cell.text == "∞" else cell.value
    grade = next((g.label for g in grades if value is not None and g.holds(value)), None)
    return cell._replace(text=f"{cell.text} ({grade})") if grade else cell


class PaperTables:
    """Builds tables, and remembers the published numbers that they show."""

    def __init__(self, wording: Wording) -> None:
        self.wording, self.comparison = wording, wording.comparison
        self.shown: set[int] = set()

    def _entry(self, table: TableLayout, key: Key, style: Style) -> Entry:
        comparison, lines = self.comparison, {}
        judged, reading = comparison.find(key), comparison.study.reading(key)
        ours = judged.ours if judged else comparison.results.value(reading)
        if judged:
            self.shown.add(id(judged))
            number = judged.number
            lines[PUBLISHED] = Cell(number.printed.text, number.printed.value)
            if number.evidence or judged.inconsistency:
                fault = "misprint" if number.evidence else "inconsistent"
                lines[PUBLISHED] = marked(lines[PUBLISHED], judged, fault)
            if number.corrected:
                lines[CORRECTED] = Cell(number.corrected.text, number.corrected.value)
        if table.implied:
            lines[IMPLIED] = style.cell(comparison.implied(key))
        lines[OURS] = style.cell(ours.value)
        if judged and not judged.inconsistency:
            lines[OURS] = marked(lines[OURS], judged, judged.outcome[0])
        same = None
        if table.honest and (table.number or "table" in key):
            honest = judged.honest if judged else comparison.results.honest(reading)
            if honest == ours:
                same = style.cell(ours.value)
            elif honest.value is not None:
                lines[HONEST] = style.cell(honest.value)
        grades = self.wording.layout.scales.get(table.scale, [])
        return Entry({line: _graded(cell, grades) for line, cell in lines.items()}, same)

    def _entries(self, table: TableLayout, keys: list[list[Key]]) -> list[list[Entry]]:
        found = [self.comparison.find(key) for row in keys for key in row]
        numbers = [judged.number for judged in found if judged]

        def style(metric: str) -> Style:
            alike = [n for n in numbers if n.key["metric"] == metric]
            if not alike and table.implied:
                alike = numbers
            return Style.of(metric, [number.target for number in alike])

        return [[self._entry(table, key, style(key.get("metric", ""))) for key in r] for r in keys]

    def _axes(self, table: TableLayout) -> tuple[list[Place], list[Place], list[list[Key]]]:
        if table.kind == "numbers":
            rows, columns = map(self.wording.layout.places, (table.rows, table.columns))
            return rows, columns, [[key_at(table, r, c) for c in columns] for r in rows]
        rows, columns = (
            [Place({}, {"label": f"{side} {name}"}) for name in ("genuine", "fraud")]
            for side in ("Actually", "Called")
        )
        return rows, columns, [[key_at(table) | {"metric": m} for m in row] for row in MATRIX]

    def _numbers(self, table: TableLayout, name: str) -> Table:
        rows, columns, keys = self._axes(table)
        entries = self._entries(table, keys)
        lines = _lines([entry for row in entries for entry in row])
        headings, stubs = self.wording.stubs(table, rows)
        titles = [self.wording.title(column) for column in columns]
        body: list[list[Cell | str]]
        if len(lines) == 1 or len(lines) * len(columns) <= MOST_SIDE_BY_SIDE:
            titles = [_joined(title, line, len(lines)) for title in titles for line in lines]
            body = [
                [*stub, *(entry.cell(line) for entry in row for line in lines)]
                for stub, row in zip(stubs, entries, strict=True)
            ]
        else:
            headings = [*headings, ""]
            body = [
                [*_stub(stub, first=not at), line, *(entry.cell(line) for entry in row)]
                for stub, row in zip(stubs, entries, strict=True)
                for at, line in enumerate(_lines(row))
            ]
        marks = {cell.mark for row in body for cell in row if isinstance(cell, Cell)}
        caption = self.wording.caption(
            "table", table, (key for row in keys for key in row), *legend(lines, marks)
        )
        heads = [*(Column(heading, False) for heading in headings), *map(Column, titles)]
        return Table(name, caption, heads, body, keys=len(headings))

    def build(self, table: TableLayout) -> Table:
        name = self.wording.name("table", table)
        if table.kind == "steps":
            return steps_table(self.wording, table, name)
        if table.kind in ("numbers", "confusion"):
            return self._numbers(table, name)
        grades = self.wording.layout.scales.get(table.scale, [])
        scale = [[table.heading, "Grade"], *([grade.range, grade.label] for grade in grades)]
        header, *rows = table.text or scale
        caption = self.wording.caption("table", table, [])
        return Table(name, caption, [Column(title, False) for title in header], rows)


def _lines(entries: list[Entry]) -> list[str]:
    return [line for line in LINES if any(line in entry.lines for entry in entries)]


def _stub(labels: list[str], first: bool) -> list[Cell]:
    """Every line repeats its row's labels, for sorting and filtering; bold starts a row."""
    return [Cell(label, bold=first) for label in labels]


def _joined(title: str, line: str, lines: int) -> str:
    if not title:
        return line
    return title if lines == 1 else f"{title}, {line.lower()}"


def legend(lines: list[str], marks: set[str]) -> Iterator[str]:
    """Yield the sentences that explain a table's marks and lines."""
    used = [f"{m}, {verdict.replace('-', ' ')}" for verdict, m in MARKS.items() if m in marks]
    if used:
        yield f"Superscripts: {'; '.join(used)}."
    yield from (EXPLAINED[line] for line in lines if line in EXPLAINED)
