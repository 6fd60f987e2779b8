"""A table of claims: a row for each, or a column for each, as a paper would print them."""

import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ccfbench.base.errors import UserError
from ccfbench.claims.claim import SCORES
from ccfbench.data.read import types, values
from ccfbench.data.read.cells import from_frame
from ccfbench.data.read.reading import read_files

MOST_CLAIMS = 1000
# By field, the headings that mean it: in lower case, with letters and digits alone.
_HEADINGS = {
    "accuracy": ("accuracy", "acc"),
    "precision": ("precision", "prec", "ppv", "positivepredictivevalue"),
    "recall": ("recall", "rec", "sensitivity", "sens", "tpr", "truepositiverate"),
    "specificity": ("specificity", "spec", "tnr", "truenegativerate"),
    "f1": ("f1", "f", "fmeasure", "f1measure"),
    "mcc": ("mcc", "matthewscorrelationcoefficient", "matthewscorrelation", "matthewscorrcoef"),
    "balanced_accuracy": ("balancedaccuracy", "balancedacc", "balacc", "bacc"),
    "g_mean": ("gmean", "gmeans", "geometricmean"),
    "dataset": ("dataset",),
    "rows": ("rows",),
    "frauds": ("frauds",),
    "holdout": ("holdout", "testsize"),
    "folds": ("folds",),
    "name": ("claim", "name", "model", "method", "classifier", "algorithm", "sampler"),
}
_FIELDS = {heading: field for field, headings in _HEADINGS.items() for heading in headings}


class ClaimTable(NamedTuple):
    """Each claim's fields as text, and what was passed over."""

    claims: list[dict[str, str]]
    notes: list[str]


def _field(heading: str) -> str | None:
    """Return the field that a heading names.

    >>> _field("F1-score (%)"), _field("Test accuracy"), _field("Training accuracy")
    ('f1', 'accuracy', None)
    """
    plain = re.sub(r"\(.*\)|\[.*\]|[\W_]", "", heading.casefold())
    return _FIELDS.get(plain) or _FIELDS.get(re.sub(r"^(test|mean)|score$", "", plain))


def _as_text(source: str | Path | pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return every cell as it is written, since trailing zeros are digits too."""
    if isinstance(source, pd.DataFrame):
        if not pd.api.types.is_integer_dtype(source.index):
            # Each level is a part of the claim's name, as `_field` passes over the brackets.
            headings = [f"name (index {level + 1})" for level in range(source.index.nlevels)]
            source = source.reset_index(names=headings)
        cells = from_frame(source)
    else:
        path = Path(source).expanduser()
        if not path.is_file():
            raise UserError(f"{path} is not a file. Give a table of claims, or scores as options.")
        ((_, cells),) = read_files([path])
    if cells.rows > MOST_CLAIMS or len(cells.columns) > MOST_CLAIMS:
        raise UserError(f"The table has over {MOST_CLAIMS:,} rows or columns. Check it in parts.")
    frame = types.infer(cells, text=list(cells.columns))[0]
    text = frame.astype(object).map(lambda cell: "" if pd.isna(cell) else str(cell))
    return text.map(lambda cell: "" if cell.casefold() in values.MISSING else cell), cells.notes


def _has_scores(headings: pd.Index | pd.Series) -> bool:
    return any(_field(heading) in SCORES for heading in headings)


def _claim(cells: list[tuple[str, str]], row: int) -> dict[str, str]:
    claim: dict[str, str] = {}
    for field, cell in cells:
        if field == "name" and field in claim:
            claim[field] += f", {cell}"
        elif claim.setdefault(field, cell) != cell:
            raise UserError(
                f"Claim {row} has two values of {field}: {claim[field]!r:.30} and {cell!r:.30}. "
                "Keep one column for each."
            )
    return {"name": f"claim {row}"} | claim


def read_claims(source: str | Path | pd.DataFrame) -> ClaimTable:
    """Return the claims of a file or a DataFrame. A row without any score is no claim."""
    table, notes = _as_text(source)
    if len(table.columns) > 1 and not _has_scores(table.columns) and _has_scores(table.iloc[:, 0]):
        table = table.set_index(table.columns[0]).T.reset_index(names="name")
    if not _has_scores(table.columns):
        raise UserError(
            f"The table has no column of scores among {list(table.columns)!r:.200}. "
            f"Name its columns from: {', '.join(SCORES)}."
        )
    fields = [_field(heading) for heading in table.columns]
    if "name" not in fields:
        fields[0] = fields[0] or "name"
    if unused := [heading for heading, f in zip(table.columns, fields, strict=True) if not f]:
        notes = [*notes, f"Columns that were not used: {', '.join(unused)}."]
    claims = []
    for row, cells in enumerate(table.to_numpy(), start=1):
        filled = [(f, cell) for f, cell in zip(fields, cells, strict=True) if f and cell]
        claim = _claim(filled, row)
        if claim.keys() & SCORES:
            claims.append(claim)
        else:
            notes = [*notes, f"Passed over row {row}, which has no score."]
    if not claims:
        raise UserError("The table has no score below its headings. Add a row for each claim.")
    return ClaimTable(claims, notes)
