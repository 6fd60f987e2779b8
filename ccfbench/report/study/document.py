"""The report of one study, and the page that sums up several."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ccfbench.base.version import __version__
from ccfbench.report.document import Block, Bullets, Details, Document, Link, Paragraph, Section
from ccfbench.report.formats import count, listing
from ccfbench.report.study import verdict_tables
from ccfbench.report.study.figures import PaperFigure
from ccfbench.report.study.provenance import what_ran
from ccfbench.report.study.tables import PaperTables
from ccfbench.report.study.wording import Wording
from ccfbench.studies.comparison import Comparison
from ccfbench.studies.verdicts import tallies

NUMBERING = "Here tables, sections and equations go by their numbers in the paper."
PHRASES = {
    "reproduced": "reproduced",
    "differs": "outside tolerance",
    "misprint": "misprinted",
    "inconsistent": "inconsistent",
    "not-comparable": "not comparable",
    "not-run": "not run",
}


NOUNS = {"experiments": "experiment", "scores": "published score", "facts": "fact"}


def headline(table: pd.DataFrame) -> str:
    """Return the verdicts' counts, in a sentence each for experiments, scores and facts."""
    sentences = []
    for what, counted in tallies(table).items():
        parts = listing(f"{n:,} {PHRASES[verdict]}" for verdict, n in counted.items() if n)
        about = " about the data" if what == "facts" else ""
        sentences.append(f"{count(sum(counted.values()), NOUNS[what])}{about}: {parts}.")
    return " ".join(sentences) or "The study has no published number."


def data_cautions(comparison: Comparison) -> Iterator[str]:
    """Say which data sets are missing, and which are stored only in part."""
    results = comparison.results
    uses = {name: source.spec.use or name for name, source in results.lookup.sources.items()}
    for use in dict.fromkeys(use for name, use in uses.items() if name not in results.infos):
        yield f"{use} is missing, so nothing was run on it. Try `ccfbench data fetch {use}`."
    partial = {uses[name]: i for name, i in results.infos.items() if "partial" in i["labels"]}
    for use, info in partial.items():
        size = f"{info['rows']:,} rows, {count(info['frauds'], 'fraud')}"
        yield (
            f"Only part of {use} is stored ({size}). "
            "Our results on it are partial, and none counts as reproduced."
        )


def _summary(wording: Wording) -> list[Block]:
    comparison = wording.comparison
    settings, table = comparison.study.settings, comparison.table
    blocks: list[Block] = [Paragraph(headline(table), tone="lead")]
    if settings.summary:
        blocks.append(Paragraph(settings.summary))
    return [
        *blocks,
        Bullets([*filter(None, [settings.warning]), *data_cautions(comparison)], tone="warning"),
        verdict_tables.counts(table),
        Details("By the paper's tables", [verdict_tables.counts_by_table(table)]),
    ]


def _errata(wording: Wording) -> list[Block]:
    blocks: list[Block] = [*verdict_tables.misprints(wording)]
    if notes := wording.comparison.study.errata.notes:
        blocks.append(Bullets(notes))
    return [Paragraph(NUMBERING, tone="note"), *blocks] if blocks else []


def study_document(comparison: Comparison, has_overview: bool = False) -> Document:
    """Return a study's report. Every published number is in it, with or without a layout.

    With `has_overview`, it links to the page of all studies in the folder above.
    """
    study, wording = comparison.study, Wording(comparison)
    layout, builder = study.layout, PaperTables(wording)
    steps: list[Block] = []
    tables: list[Block] = []
    figures: list[Block] = []
    further: list[Block] = []
    for table in layout.tables:
        built = builder.build(table)
        if table.kind == "steps":
            steps.append(built)
        elif table.number:
            tables.append(built)
        else:
            further.append(built)
    if layout.figures_note:
        figures.append(Paragraph(layout.figures_note, tone="note"))
    for figure in layout.figures:
        section = figures if figure.number else further
        section.append(PaperFigure(wording, figure).block())
    unplaced = [item for item in comparison.judged if id(item) not in builder.shown]
    reasons = [verdict_tables.reasons(comparison.judged), *verdict_tables.differing(wording)]
    sections = [
        Section("Summary", _summary(wording)),
        Section("What explains the scores", steps),
        Section("Reasons", reasons),
        Section("Protocol", [Paragraph(text) for text in study.settings.protocol]),
        Section("Tables", [*tables, *verdict_tables.others(wording, unplaced)]),
        Section("Figures", figures),
        Section("Further results", further),
        Section("Errata", _errata(wording)),
        Section("What ran", what_ran(comparison.results.runs)),
    ]
    subtitle = f"Study {study.name}, rerun by ccfbench {__version__}"
    links = [Link("All studies", "../report.html")] if has_overview else []
    return Document(study.settings.title, subtitle, sections, links=links)


def overview(comparisons: Sequence[Comparison]) -> Document:
    """Return the verdicts of several studies, whose reports are in folders of their names."""
    table = pd.concat([comparison.table for comparison in comparisons])
    summary: list[Block] = [Paragraph(headline(table), tone="lead"), verdict_tables.counts(table)]
    sections = [Section("Summary", summary)]
    for comparison in comparisons:
        study = comparison.study
        title = Link(study.settings.title, verdict_tables.report_of(study.name))
        blocks: list[Block] = [
            Paragraph(title, f". {study.settings.summary}"),
            Paragraph(headline(comparison.table)),
            Bullets(list(data_cautions(comparison)), tone="warning"),
        ]
        sections.append(Section(study.name, blocks))
    return Document("Reproductions", f"Rerun by ccfbench {__version__}", sections)
