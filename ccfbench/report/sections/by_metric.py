"""Blocks that follow the reader's choice of metric."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from ccfbench.analysis.values import Metric
from ccfbench.report.document import Block, Figure, Only, Paragraph, Switch, Table, changed
from ccfbench.report.formats import slug
from ccfbench.report.view import View

METRIC_SWITCH = "Metric"


def _renamed(suffix: str, block: Block) -> Block:
    if isinstance(block, Table) and not block.name.endswith(suffix):
        table = copy(block)
        table.name += suffix
        return table
    return replace(block, name=block.name + suffix) if isinstance(block, Figure) else block


def metric_switch(
    view: View, blocks: Mapping[Metric, Sequence[Block]], every_file: bool = False
) -> list[Block]:
    """Return the blocks of each metric under the page's one switch; the headline metric first.

    LaTeX gets the headline metric alone or, with `every_file`, the files of the others too.
    """
    if not any(blocks.values()):
        return []
    options: list[tuple[str, Sequence[Block]]] = []
    for metric, own in blocks.items():
        if options:
            own = changed(own, partial(_renamed, f"-{slug(metric.name)}"))
            if own and not every_file:
                own = [Only("html", own)]
        nothing = Paragraph(f"There is nothing to show here for {view.noun(metric)}.", tone="note")
        options.append((view.title(metric), own or [Only("html", [nothing])]))
    return [Switch(METRIC_SWITCH, options, print_all=False, page_wide=True)]
