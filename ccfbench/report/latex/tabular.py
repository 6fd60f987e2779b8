"""Some of a table's columns and rows as the text of one LaTeX tabular."""

import math
import textwrap
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from ccfbench.report.document import Cell, Column
from ccfbench.report.latex.tex import Tex, escape, printable
from ccfbench.report.latex.widths import text_em

GAP_EM = 0.65
PLUS_MINUS_EM = 1.12
# Headings wrap at the width of their cells, but not below this many characters.
SHORT_HEADING = 8
LONGEST_HEADING_WORD = 22
# How full the lines of a ragged paragraph are.
RAGGED_FILL = 0.8
# The share of its width in which text takes two lines.
TWO_LINES = 0.5 / RAGGED_FILL
FEW_WORDS_EM = 9.0
SHORTEST_WRAP_EM = 4.5
BOLD_EXTRA_EM = 0.3
# Per cent of a line's spare room that goes to the columns that wrap; the gaps get the rest.
WRAP_SHARE = 75


def _em(text: str) -> float:
    return text_em(printable(text))


def _broken(heading: str, characters: int) -> list[str]:
    """Return a heading's lines. Words are cut only if they are very long."""
    lines = textwrap.wrap(
        heading, max(characters, SHORT_HEADING), break_long_words=False, break_on_hyphens=False
    )
    longest = max(characters, LONGEST_HEADING_WORD)
    return [piece for line in lines for piece in textwrap.wrap(line, longest)] or [""]


def _stacked(lines: Sequence[str], side: str) -> str:
    if len(lines) == 1:
        return escape(lines[0])
    text = r"\\".join(map(escape, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


class SetColumn:
    """A column with its cells, measured in em and written as LaTeX."""

    def __init__(self, column: Column, cells: Sequence[Cell], in_group: int) -> None:
        self.column, self.cells, self.in_group = column, cells, in_group
        self.spread = max((cell.spread for cell in cells), key=len, default="")
        self.widths = [self._cell_em(cell) for cell in cells]
        self.body_em = max(self.widths, default=0)
        marks = {cell.mark for cell in cells} if column.numeric else set()
        # The marks of numbers hang to the right, so that digits stay aligned.
        self.mark_em = max(map(_em, marks), default=0)
        aligned = len({len(cell.text) for cell in cells if cell.value is not None}) == 1
        ticks = all(len(cell.text) < 2 and cell.value is None for cell in cells)
        if not column.numeric:
            self.side = "l"
        elif ticks or (self.spread and aligned):
            self.side = "c"
        else:
            self.side = "r"

    def _cell_em(self, cell: Cell) -> float:
        width = _em(cell.text)
        if cell.spread or (self.spread and cell.value is not None):
            width += PLUS_MINUS_EM + _em(self.spread)
        return width if self.column.numeric else width + _em(cell.mark)

    def heading(self, width: float) -> list[str]:
        """Return the heading's lines: as narrow as the cells, but about two if it is long."""
        half = math.ceil(0.6 * len(self.column.title)) if self.column.numeric else 0
        characters = max(round(2 * min(width, self.body_em)), min(half, LONGEST_HEADING_WORD))
        return _broken(self.column.title, characters)

    @cached_property
    def natural(self) -> float:
        """The width at which no cell wraps."""
        own = max(self.body_em, *map(_em, self.heading(self.body_em))) + self.mark_em
        shared = max(map(_em, _broken(self.column.group, round(2 * own * self.in_group))))
        return max(own, (shared + GAP_EM) / self.in_group - GAP_EM)

    @cached_property
    def narrowest(self) -> float:
        """The least width. Any text can wrap to a few words a line, and short text to two lines."""
        if self.column.numeric or self.natural <= SHORTEST_WRAP_EM:
            return self.natural
        if self.natural * TWO_LINES >= FEW_WORDS_EM:
            return FEW_WORDS_EM
        texts = {self.column.title, *(cell.text + cell.mark for cell in self.cells)}
        word = max(_em(word) for text in texts for word in text.split(" ")) + BOLD_EXTRA_EM
        wrapped = max(word, self.natural * TWO_LINES, SHORTEST_WRAP_EM)
        return min(wrapped, self.natural, FEW_WORDS_EM)

    def lines(self, row: int, width: float) -> int:
        """Return how many lines a cell takes in a column of this width."""
        if self.widths[row] <= width:
            return 1
        return math.ceil(self.widths[row] / (RAGGED_FILL * width))

    @cached_property
    def texts(self) -> list[str]:
        return [self._text(cell) for cell in self.cells]

    def _text(self, cell: Cell) -> str:
        text: str = escape(cell.text)
        if cell.bold:
            # Unlike the extended bold, this series keeps the width of digits.
            text = rf"{{\bfseries\fontseries{{b}}\selectfont {text}}}"
        if cell.spread:
            text += r"\,$\pm$\,"
            if padding := "0" * (len(self.spread) - len(cell.spread)):
                text += rf"\phantom{{{padding}}}"
            text += escape(cell.spread)
        elif self.spread and cell.value is not None:
            text += rf"\phantom{{\,$\pm$\,{escape(self.spread)}}}"
        if cell.mark:
            mark = rf"\textsuperscript{{\fontsize{{7}}{{7}}\selectfont {escape(cell.mark)}}}"
            text += rf"\rlap{{{mark}}}" if self.column.numeric else mark
        return text


class Band:
    """Columns that stand side by side. One that is narrower than it would like to be wraps."""

    def __init__(self, columns: Sequence[SetColumn], widths: Sequence[float]) -> None:
        self.columns, self.widths = columns, widths
        self.wraps = [width < c.natural for c, width in zip(columns, widths, strict=True)]
        gaps = GAP_EM * (len(columns) - 1)
        self.least_em = sum(widths) + gaps
        self.natural_em = sum(column.natural for column in columns) + gaps

    def specification(self) -> Tex:
        """Return the columns' types. Those that wrap grow with the line."""
        wrapped = sum(w for w, wraps in zip(self.widths, self.wraps, strict=True) if wraps)
        types = [rf"@{{\extracolsep{{{GAP_EM}em plus 1fill minus 0.35em}}}}"]
        for column, width, wraps in zip(self.columns, self.widths, self.wraps, strict=True):
            if wraps:
                spare = (
                    rf"(\linewidth-{self.least_em:.1f}em)*{WRAP_SHARE * width / wrapped:.0f}/100"
                )
                types.append(rf"p{{\dimexpr{width:.1f}em+{spare}\relax}}")
            else:
                types.append(column.side)
            if column.mark_em:
                types.append(rf"@{{\hspace{{{column.mark_em:.1f}em}}}}")
        return Tex("".join(types))

    def _groups(self) -> list[tuple[list[str], list[int]]]:
        """Return the lines of each shared heading, and the positions of its columns."""
        groups = []
        for title, run in groupby(range(len(self.columns)), lambda i: self.columns[i].column.group):
            positions = list(run)
            width = sum(self.widths[i] + GAP_EM for i in positions) - GAP_EM
            groups.append((_broken(title, round(2 * width)), positions))
        return groups

    def header_lines(self) -> int:
        own = max(len(c.heading(w)) for c, w in zip(self.columns, self.widths, strict=True))
        shared = [len(lines) + 1 for lines, _ in self._groups() if any(lines)]
        return own + max(shared, default=0)

    def header(self) -> Tex:
        pairs = zip(self.columns, self.widths, strict=True)
        own = " & ".join(_stacked(column.heading(width), column.side) for column, width in pairs)
        spans, rules = [], ""
        for lines, positions in self._groups():
            if any(lines):
                spans.append(rf"\multicolumn{{{len(positions)}}}{{c}}{{{_stacked(lines, 'c')}}}")
                rules += rf"\cmidrule{{{positions[0] + 1}-{positions[-1] + 1}}}"
            else:
                spans += [""] * len(positions)
        if not rules:
            return Tex(own)
        return Tex(f"{' & '.join(spans)} \\tabularnewline\n    {rules}\n    {own}")

    def lines(self, row: int) -> int:
        """Return how many lines a row takes."""
        return max(c.lines(row, w) for c, w in zip(self.columns, self.widths, strict=True))

    def row(self, row: int) -> str:
        return " & ".join(
            rf"\raggedright {column.texts[row]}" if wraps else column.texts[row]
            for column, wraps in zip(self.columns, self.wraps, strict=True)
        )
