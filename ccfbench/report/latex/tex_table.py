"""Lay a table out as floats that fit the page of any document class, in type of 7 or 8 points.

A table that is too wide is cut into bands, which stand one above another, and one that is too
long into several floats. Unlike `longtable`, floats work in two columns and need no package.
Only LaTeX knows how wide the page is, so a table that some classes can print whole and others
cannot gets two layouts, and LaTeX chooses.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ccfbench.report.document import Table
from ccfbench.report.formats import caption_and_note
from ccfbench.report.latex.tabular import GAP_EM, Band, SetColumn
from ccfbench.report.latex.tex import Tex
from ccfbench.report.latex.widths import text_em

# The line of the narrowest and of the widest common classes, in em of 7-point type.
COLUMN_EM = (28.0, 34.0)
PAGE_EM = (43.0, 72.0)
# In a table of several bands, text is at most as wide as a name.
NAME_EM = 16.0
# With room to spare, each gap grows by this much.
EASE_EM = 1.2
# The lowest common page, and what takes room on it, in points.
PAGE_POINTS = 535.0
LINE_POINTS = 9.5
CAPTION_LINE_POINTS = 15.0
RULES_POINTS = 20.0
BREAK_POINTS = 5.0


@dataclass(frozen=True)
class Part:
    """One tabular."""

    columns: Tex
    header: Tex
    rows: list[Tex]


@dataclass(frozen=True)
class Float:
    """What one float holds on a wide page, and on a narrow one if that differs."""

    parts: list[Part]
    narrow_parts: list[Part]


@dataclass(frozen=True)
class Layout:
    """The floats of a table.

    Attributes
    ----------
    line
        The length that its floats are as wide as.
    least_em, most_em
        The line that the wide layout needs, and the longest that it can use.
    small_below_em
        On a shorter line, the type is the smaller one.
    """

    environment: Tex
    line: Tex
    least_em: float
    most_em: float
    small_below_em: float
    floats: list[Float]


def _widths(columns: Sequence[SetColumn], room: float) -> list[float]:
    """Narrow the widest text columns, as far as that helps the table into one band."""

    def capped(cap: float) -> list[float]:
        return [max(c.narrowest, min(c.natural, cap)) for c in columns]

    for cap in range(int(room), 0, -1):
        if sum(capped(cap)) + GAP_EM * (len(columns) - 1) <= room:
            return capped(cap)
    return capped(min(NAME_EM, room / 3))


def _even_runs(sizes: Sequence[float], room: float) -> list[range]:
    """Cut items into the fewest runs that fit the room, of about equal size."""

    def runs(limit: float) -> Iterator[range]:
        start, used = 0, 0.0
        for index, size in enumerate(sizes):
            if used and used + size > limit:
                yield range(start, index)
                start, used = index, 0.0
            used += size
        yield range(start, len(sizes))

    fewest = list(runs(room))
    if len(fewest) == 1:
        return fewest
    even = list(runs(min(room, sum(sizes) / len(fewest) + max(sizes) / 2)))
    return even if len(even) == len(fewest) else fewest


def _bands(columns: Sequence[SetColumn], keys: int, room: float) -> list[Band]:
    """Cut the columns into bands that each start with the keys. A group stays whole if it can."""
    widths = _widths(columns, room)
    free = room + GAP_EM - sum(widths[:keys]) - GAP_EM * keys

    def size(positions: Sequence[int]) -> float:
        return sum(widths[i] + GAP_EM for i in positions)

    units: list[list[int]] = []
    for title, run in groupby(range(keys, len(columns)), lambda i: columns[i].column.group):
        group = list(run)
        units += [group] if title and size(group) <= free else [[i] for i in group]
    bands = []
    for chosen in _even_runs([size(unit) for unit in units], free):
        positions = [*range(keys), *(i for index in chosen for i in units[index])]
        bands.append(Band([columns[i] for i in positions], [widths[i] for i in positions]))
    return bands


def _floats(table: Table, bands: Sequence[Band], room: float) -> list[list[Part]]:
    """Fill floats with the bands, cutting a band by rows only if no page holds it."""
    caption, note = caption_and_note(table)
    # A caption may be set in 12 points, and a note is set in 8.
    free = PAGE_POINTS - CAPTION_LINE_POINTS * math.ceil(1.7 * (text_em(caption) + 5) / room)
    free = max(free - LINE_POINTS * math.ceil(1.15 * text_em(note) / room), PAGE_POINTS / 3)
    ruled = table.breaks | {len(table.rows)}
    floats: list[list[Part]] = []
    used = math.inf
    for band in bands:
        head = RULES_POINTS + LINE_POINTS * band.header_lines()
        heights = [
            LINE_POINTS * band.lines(row) + (BREAK_POINTS if row in ruled else 0)
            for row in range(len(table.rows) + len(table.footer))
        ]
        for rows in _even_runs(heights, free - head):
            height = head + sum(heights[row] for row in rows)
            if used + height > free:
                floats.append([])
                used = 0.0
            used += height
            texts = [
                Tex(rf"\midrule {band.row(i)}" if i in ruled and i != rows[0] else band.row(i))
                for i in rows
            ]
            part = Part(band.specification(), band.header(), texts)
            floats[-1].append(part)
    return floats


def _set_columns(table: Table) -> list[SetColumn]:
    rows = [*table.rows, *table.footer]
    spans = Counter(column.group for column in table.columns)
    return [
        SetColumn(column, [row[i] for row in rows], spans[column.group])
        for i, column in enumerate(table.columns)
    ]


def _fits_a_column(columns: Sequence[SetColumn]) -> bool:
    """Say whether a table fits, and takes no more room there than a line a row across the page."""
    band = Band(columns, _widths(columns, COLUMN_EM[1]))
    rows = len(columns[0].cells)
    return band.least_em <= COLUMN_EM[1] and sum(map(band.lines, range(rows))) <= 2 * rows


def for_print(table: Table) -> Table:
    """Return a table's compact form if that fits one column, and else the whole table."""
    if table.compact is None:
        return table
    compact = table.compact()
    compact.name = table.name
    return compact if _fits_a_column(_set_columns(compact)) else table


def lay_out(table: Table) -> Layout:
    """Return a table's floats, in one column of the page if it fits there."""
    columns = _set_columns(table)
    if _fits_a_column(columns):
        environment, line, rooms = Tex("table"), Tex(r"\columnwidth"), COLUMN_EM
    else:
        environment, line, rooms = Tex("table*"), Tex(r"\textwidth"), PAGE_EM
    narrow, wide = (_bands(columns, table.keys, room) for room in rooms)
    narrow_floats = _floats(table, narrow, rooms[0])
    wide_floats = []
    if [band.widths for band in wide] != [band.widths for band in narrow]:
        shortest_line = max(rooms[0], *(band.least_em for band in wide))
        wide_floats = _floats(table, wide, shortest_line)
    if wide_floats and (len(wide_floats), len(wide)) < (len(narrow_floats), len(narrow)):
        floats = [
            Float(wide_floats[number] if number < len(wide_floats) else [], parts)
            for number, parts in enumerate(narrow_floats)
        ]
    else:
        wide, floats = narrow, [Float(parts, []) for parts in narrow_floats]
    eased = max(band.natural_em + EASE_EM * (len(band.columns) - 1) for band in wide)
    least = max(band.least_em for band in wide)
    # Smaller type is better than wrapped names, but long text wraps in any type.
    unwrapped = max(band.natural_em for band in wide)
    small_below = unwrapped if unwrapped <= PAGE_EM[0] else least
    most = max(eased, COLUMN_EM[1])
    return Layout(environment, line, round(least, 1), round(most, 1), round(small_below, 1), floats)
