"""The options that `report` and `compare` share: those of a grid's ``[report]`` table."""

from typing import Any

from ccfbench.base.errors import UserError
from ccfbench.cli.option_tables import OptionTable, given

REPORT: OptionTable = {
    "control": (str, "NAME", "Test against this method, sampler or classifier, not all pairs."),
    "no_worse_than": (str, "NAME", "Also test which methods are at most --rope behind this one."),
    "alpha": (float, "LEVEL", "The significance level; by default 0.05."),
    "rope": (float, "GAP", "Scores this close count as equivalent; by default 0.01."),
    "methods": (str, "A,B", "Compare only these methods or factor levels."),
    "label": (list[str], "NAME=TEXT", "Show a name as this text; repeatable."),
    "digits": (int, "N", "Decimal places; by default 3."),
    "templates": (str, "DIR", "Templates that replace the built-in ones."),
}


def report_keywords(options: dict[str, Any], table: OptionTable = REPORT) -> dict[str, Any]:
    """Return the options that were given, as the keywords of the command's Python twin."""
    keywords = {name: value for name, value in given(table, options).items() if value != []}
    if "label" in keywords:
        keywords["labels"] = dict(map(_label, keywords.pop("label")))
    return keywords


def _label(item: str) -> tuple[str, str]:
    """Read ``NAME=TEXT``; a name may itself hold an equals sign."""
    name, _, text = item.rpartition("=")
    if not name.strip() or not text.strip():
        raise UserError(f'--label {item!r} needs a name and a text: --label "rf=Random forest".')
    return name.strip(), text.strip()
