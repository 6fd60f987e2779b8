"""A report as values, which `writing.write_document` turns into HTML and LaTeX.

All text is plain: each format escapes it. Rounding and emphasis are settled here, so the
two formats cannot disagree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

Tone = Literal["plain", "headline", "lead", "note", "warning"]
Medium = Literal["html", "latex"]


class Link(str):
    """Text that leads somewhere in HTML, and is plain text in LaTeX.

    The target is a relative address: ``../index.html``, ``#tab-NAME`` for a table,
    ``#fig-NAME`` for a figure, or ``#ANCHOR`` for a cell with that `anchor`.
    The page unfolds whatever hides the target.
    """

    target: str

    def __new__(cls, text: str, target: str = "") -> Self:
        """Attach the target to the text."""
        link = super().__new__(cls, text)
        link.target = target
        return link


class Cell(NamedTuple):
    """One cell of a table.

    Attributes
    ----------
    value
        What the cell sorts by, if not by its text.
    spread
        Printed after a plus-minus sign.
    mark
        A superscript that the caption explains.
    shade
        From 0 to 1: the depth of a heat map's colour, in HTML.
    link
        Where the mark leads in HTML, or the text if there is no mark; see `Link`.
    anchor
        A name by which links reach this cell's row. Unique in the document.
    """

    text: str
    value: float | None = None
    spread: str = ""
    bold: bool = False
    mark: str = ""
    shade: float | None = None
    link: str = ""
    anchor: str = ""


Row = list[Cell | str]


class Column(NamedTuple):
    """A column's heading. Numbers are set flush right; other text wraps.

    Neighbouring columns of one `group` stand under a shared heading.
    """

    title: str
    numeric: bool = True
    group: str = ""


class Table:
    """A table, written also as ``tables/NAME.tex`` with the label ``tab:NAME``.

    Parameters
    ----------
    name
        Unique in the document; pass users' text through `formats.slug`.
    rows
        A string stands for a plain `Cell`.
    keys
        How many leading columns identify a row. They repeat when a wide table is split.
    note
        Small print below the table, such as what its marks mean.
    footer
        Rows that sum up the others. They stay last, under a rule, however the table is sorted.
    breaks
        The numbers of the rows that start a block, and have a rule above them.
    compact
        Builds the table with fewer columns. LaTeX prints that, under this table's name, if it
        fits one column of a page.
    """

    kind: ClassVar[str] = "table"

    def __init__(
        self,
        name: str,
        caption: str,
        columns: Iterable[Column],
        rows: Iterable[Iterable[Cell | str]],
        keys: int = 1,
        note: str = "",
        footer: Iterable[Iterable[Cell | str]] = (),
        breaks: Iterable[int] = (),
        compact: Callable[[], Table] | None = None,
    ) -> None:
        self.name = name
        self.caption = caption
        self.columns = list(columns)
        self.rows = [_cells(row) for row in rows]
        self.keys = keys
        self.note = note
        self.footer = [_cells(row) for row in footer]
        self.breaks = set(breaks)
        self.compact = compact
        # A page that would be too large cuts its long tables, but not one that is kept whole.
        self.kept_whole = False

    def cut(self, most: int) -> Table:
        """Return the first rows, under a caption that says so."""
        if len(self.rows) <= most:
            return self
        table = copy(self)
        title, newline, rest = self.caption.partition("\n")
        table.caption = f"{title} The first {most:,} of {len(self.rows):,} rows.{newline}{rest}"
        table.rows = self.rows[:most]
        return table


def _cells(row: Iterable[Cell | str]) -> list[Cell]:
    return [Cell(cell) if isinstance(cell, str) else cell for cell in row]


@dataclass(frozen=True)
class Figure:
    """A figure, written also as ``figures/NAME.pdf`` with the label ``fig:NAME``.

    `draw` is called once, under the report's style; start it with `drawing.canvas`.
    `print_only` keeps it out of the HTML, where a table says the same.
    `note` is small print after the caption.
    """

    kind: ClassVar[str] = "figure"
    name: str
    caption: str
    draw: Callable[[], Drawing]
    print_only: bool = False
    note: str = ""


@dataclass(frozen=True)
class Cite:
    """A citation inside a paragraph. Keys that the catalog's references lack are dropped."""

    keys: Sequence[str]


class Paragraph:
    """Running text. With a `name`, it is written also as ``NAME.tex``.

    A part may be a `Link`.
    """

    kind: ClassVar[str] = "paragraph"

    def __init__(self, *parts: str | Cite, tone: Tone = "plain", name: str = "") -> None:
        self.parts = parts
        self.tone = tone
        self.name = name


@dataclass(frozen=True)
class Bullets:
    """A list of sentences, any of which may be a `Link`."""

    kind: ClassVar[str] = "bullets"
    items: Sequence[str]
    tone: Tone = "plain"


@dataclass(frozen=True)
class Details:
    """Blocks that HTML keeps folded under a title until asked.

    Without `printed`, ``report.tex`` leaves them out; their own files are still written.
    """

    kind: ClassVar[str] = "details"
    title: str
    blocks: Sequence[Block]
    printed: bool = True


@dataclass(frozen=True)
class Switch:
    """Alternative views, of which HTML shows one. Switches with one label move together.

    ``report.tex`` holds every option, or only the first without `print_all`; the tables
    and figures of all options are written either way. Switches that are `page_wide` share one
    control, in the page's menu.
    """

    kind: ClassVar[str] = "switch"
    label: str
    options: Sequence[tuple[str, Sequence[Block]]]
    print_all: bool = True
    page_wide: bool = False


@dataclass(frozen=True)
class Only:
    """Blocks for one medium. The other's writer never sees them."""

    kind: ClassVar[str] = "only"
    medium: Medium
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Widget:
    """Controls that the page's script of this `name` builds from plain `data`.

    The `blocks` stand in their place in LaTeX, and in a browser without scripts.
    """

    kind: ClassVar[str] = "widget"
    name: str
    data: Mapping[str, Any]
    blocks: Sequence[Block]


Block = Paragraph | Bullets | Table | Figure | Details | Switch | Only | Widget


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. A section without blocks is left out."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """A whole report.

    Attributes
    ----------
    links
        To related pages. In HTML they stand above the title.
    aliases
        For a printed name, the name in results.csv. The page's filters find a row by either.
    identity
        A digest of what is reported on. LaTeX's labels tell reports apart by it.
    """

    title: str
    subtitle: str
    sections: Sequence[Section]
    links: Sequence[Link] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    identity: str = ""

    def blocks(self) -> Iterator[Block]:
        """Yield every block in reading order, nested ones too."""
        for section in self.sections:
            yield from walk(section.blocks)

    def cited(self) -> list[str]:
        """Return the keys of the works cited, in the order of their first citation."""
        paragraphs = [block for block in self.blocks() if isinstance(block, Paragraph)]
        cites = [part for block in paragraphs for part in block.parts if isinstance(part, Cite)]
        return list(dict.fromkeys(key for cite in cites for key in cite.keys))

    def for_medium(self, medium: Medium) -> Document:
        """Return what one medium shows: no `Only` blocks remain, and no empty section."""
        sections = [replace(s, blocks=_for_medium(s.blocks, medium)) for s in self.sections]
        return replace(self, sections=[section for section in sections if section.blocks])


def _for_medium(blocks: Sequence[Block], medium: Medium) -> list[Block]:
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Only):
            if block.medium == medium:
                kept += _for_medium(block.blocks, medium)
        elif isinstance(block, Details):
            if inner := _for_medium(block.blocks, medium):
                kept.append(replace(block, blocks=inner))
        elif isinstance(block, Switch):
            options = [(title, _for_medium(option, medium)) for title, option in block.options]
            if any(option for _, option in options):
                kept.append(replace(block, options=options))
        elif isinstance(block, Widget):
            inner = _for_medium(block.blocks, medium)
            kept += [replace(block, blocks=inner)] if medium == "html" else inner
        else:
            kept.append(block)
    return kept


def changed(blocks: Sequence[Block], change: Callable[[Block], Block]) -> list[Block]:
    """Return blocks in which each paragraph, list, table and figure has undergone a change."""
    result: list[Block] = []
    for block in blocks:
        if isinstance(block, Details | Only | Widget):
            result.append(replace(block, blocks=changed(block.blocks, change)))
        elif isinstance(block, Switch):
            options = [(title, changed(option, change)) for title, option in block.options]
            result.append(replace(block, options=options))
        else:
            result.append(change(block))
    return result


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield these blocks and those nested in them."""
    for block in blocks:
        yield block
        if isinstance(block, Details | Only | Widget):
            yield from walk(block.blocks)
        elif isinstance(block, Switch):
            for _, option in block.options:
                yield from walk(option)
