"""Render a document as the files of ``latex/``."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from ccfbench.base.digests import digest
from ccfbench.report.document import Document, Figure, Paragraph, Table, walk
from ccfbench.report.figures.drawing import COLUMN_INCHES, Exported
from ccfbench.report.formats import caption_and_note, slug
from ccfbench.report.latex.tex import Tex, escape
from ccfbench.report.latex.tex_table import for_print, lay_out
from ccfbench.report.references import cited_references
from ccfbench.report.templating import environment

TEX_SYNTAX: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
    "finalize": lambda value: value if isinstance(value, Tex) else escape(str(value)),
}


def _environment(document: Document, templates: str | Path | None, run: str) -> jinja2.Environment:
    tex = environment(templates, **TEX_SYNTAX)
    tex.filters.update(verbatim=Tex, walk=walk)
    code = digest(document.identity, document.title)[:6]
    tex.globals.update(run=slug(run), unique_run=f"{slug(run)}-{code}")
    return tex


def _table(tex: jinja2.Environment, table: Table) -> str:
    table = for_print(table)
    caption, note = caption_and_note(table)
    layout = lay_out(table)
    return tex.get_template("table.tex").render(
        table=table, caption=caption, note=note, layout=layout
    )


def _figure(tex: jinja2.Environment, figure: Figure, drawn: Exported) -> str:
    caption, note = caption_and_note(figure)
    template = tex.get_template("figure.tex")
    return template.render(
        figure=figure,
        caption=caption,
        note=note,
        wide=drawn.wide,
        inches=round(max(drawn.inches, COLUMN_INCHES), 2),
    )


def table_tex(table: Table, document: Document, templates: str | Path | None, run: str) -> str:
    """Return one of a document's tables as `render_latex` writes it."""
    return _table(_environment(document, templates, run), table)


def render_latex(
    document: Document, figures: Mapping[str, Exported], templates: str | Path | None, run: str
) -> dict[str, str | bytes]:
    """Return the content of each file by its path within ``latex/``.

    Parameters
    ----------
    run
        The folder's name. It goes into the labels, as does the document's identity, so that one
        manuscript can hold the floats of several reports.
    """
    document = document.for_medium("latex")
    cited = cited_references(document)

    def known(keys: Iterable[str]) -> Tex:
        return Tex(",".join(key for key in dict.fromkeys(keys) if key in cited))

    tex = _environment(document, templates, run)
    tex.filters.update(keys=known)
    tex.globals.update(
        document=document, sections=document.sections, references=cited, figures=figures
    )

    files: dict[str, str | bytes] = {"report.tex": tex.get_template("report.tex").render()}
    if cited:
        files["references.bib"] = "\n\n".join(entry.bibtex for entry in cited.values()) + "\n"
    for block in document.blocks():
        if isinstance(block, Table):
            files[f"tables/{block.name}.tex"] = _table(tex, block)
        elif isinstance(block, Figure):
            files[f"figures/{block.name}.tex"] = _figure(tex, block, figures[block.name])
            files[f"figures/{block.name}.pdf"] = figures[block.name].pdf
        elif isinstance(block, Paragraph) and block.name:
            files[f"{block.name}.tex"] = tex.get_template("paragraph.tex").render(block=block)
    return files
