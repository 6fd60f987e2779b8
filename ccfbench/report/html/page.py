"""Render a document as one offline page."""

import base64
import gzip
import string
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from markupsafe import Markup

from ccfbench.report.document import Block, Document, Link, Switch, Table, changed, walk
from ccfbench.report.figures.drawing import COLOURS, FAINT, GREY, INK, Exported
from ccfbench.report.formats import caption_and_note, slug
from ccfbench.report.html.charts import chart
from ccfbench.report.html.rows import body_rows, footer_rows, groups
from ccfbench.report.latex.tex import escape
from ccfbench.report.references import cited_references
from ccfbench.report.templating import environment

MOST_BYTES = 10_000_000
# A page that is larger has its long tables cut to the first of these lengths that makes it fit.
CUT_TO_ROWS = (300, 100, 30)
PACK_FROM_CHARACTERS = 40_000
# What the script's own tables and captions hold, beside the document's text.
SCRIPT_CHARACTERS = string.punctuation + "−–±α“”"


def _packed(markup: str, wanted: bool) -> str:
    """Return long markup as a compressed element, which the script unpacks when it is shown."""
    if not wanted or len(markup) < PACK_FROM_CHARACTERS:
        return markup
    text = base64.b64encode(gzip.compress(markup.encode(), compresslevel=5, mtime=0)).decode()
    return Markup(f'<script type="application/gzip" class="packed">{text}</script>\n')


def _slots(document: Document) -> dict[str, str]:
    """Name, for each table, the first table whose place it takes under a switch.

    That is the one with the same key columns, and as many such tables before it.
    """
    blocks = list(document.blocks())
    slots = {block.name: block.name for block in blocks if isinstance(block, Table)}
    # Inner switches come later in the document, and must be settled first.
    for switch in (block for block in reversed(blocks) if isinstance(block, Switch)):
        first: dict[tuple[object, int], str] = {}
        for _, option in switch.options:
            seen: Counter[object] = Counter()
            moved: dict[str, str] = {}
            for table in (block for block in walk(option) if isinstance(block, Table)):
                slot, keys = slots[table.name], tuple(table.columns[: table.keys])
                if slot not in moved:
                    moved[slot] = first.setdefault((keys, seen[keys]), slot)
                    seen[keys] += 1
                slots[table.name] = moved[slot]
    return slots


def _tex_characters(document: Document) -> dict[str, str]:
    """Return what LaTeX writes for those of the tables' characters that it cannot take as is."""
    characters = set(SCRIPT_CHARACTERS)
    for table in (block for block in document.blocks() if isinstance(block, Table)):
        characters.update(table.caption, table.note, *(c.title + c.group for c in table.columns))
        rows = (*table.rows, *table.footer)
        characters.update("".join([cell.text + cell.mark for row in rows for cell in row]))
    return {char: escape(char) for char in sorted(characters) if escape(char) != char}


def _cut(most: int, block: Block) -> Block:
    if not isinstance(block, Table) or block.kept_whole or len(block.rows) <= most:
        return block
    table = block.cut(most)
    table.note += " The other rows would make this page too large; --methods narrows a report."
    return table


def render_html(
    document: Document, figures: Mapping[str, Exported], templates: str | Path | None
) -> str:
    """Return the text of ``report.html``, given the document's figures by name."""
    document = document.for_medium("html")
    page = _render(document, figures, templates)
    for most in CUT_TO_ROWS:
        if len(page.encode()) <= MOST_BYTES:
            break
        cut = [replace(s, blocks=changed(s.blocks, partial(_cut, most))) for s in document.sections]
        page = _render(replace(document, sections=cut), figures, templates)
    return page


def _render(
    document: Document, figures: Mapping[str, Exported], templates: str | Path | None
) -> str:
    cited = cited_references(document)
    number_of = {key: number for number, key in enumerate(cited, start=1)}

    def numbers(keys: Iterable[str]) -> list[int]:
        return [number_of[key] for key in dict.fromkeys(keys) if key in cited]

    web = environment(templates, autoescape=True)
    web.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    web.tests["link"] = lambda text: isinstance(text, Link)
    web.filters.update(
        slug=slug,
        numbers=numbers,
        caption_and_note=caption_and_note,
        body_rows=body_rows,
        footer_rows=footer_rows,
        groups=groups,
        chart=chart,
        packed=_packed,
    )
    web.globals.update(
        document=document,
        sections=document.sections,
        references=cited,
        figures=figures,
        slots=_slots(document),
        tex_characters=_tex_characters(document),
        palette={"ink": INK, "grey": GREY, "faint": FAINT, "colours": COLOURS},
        # A user's script may neither unpack nor draw, so it is given everything ready made.
        own_script=not (templates and Path(templates, "report.js").exists()),
    )
    return web.get_template("report.html").render()
