"""From someone's printed scores to a verdict and a paragraph."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from ccfbench.base.errors import UserError, suggest
from ccfbench.catalog import datasets

if TYPE_CHECKING:
    import pandas as pd

    from ccfbench.claims.claim import Claim
    from ccfbench.claims.verdict import Finding

Printed = str | float | None


@dataclass(frozen=True, repr=False)
class CheckedClaim:
    """The verdict on one claim. These are also the keys of ``ccfbench check --json``.

    Attributes
    ----------
    name
        What the claim's row of a table is called.
    verdict
        ``possible``, ``other-average``, ``resampled`` or ``impossible``.
    text
        A paragraph for a referee's report.
    matrix
        `tp`, `fn`, `fp` and `tn` of one matrix that fits, with fraud as positive.
    match
        ``exact``; ``fewer-digits``; or, for means, ``summed-folds`` or ``additive-scores``.
    average
        What the scores describe: ``fraud``, ``legitimate``, ``weighted``, ``macro`` or ``micro``.
    fraud_rate, fraud_scores, precision_at_true_rate
        The matrix's share of frauds, its scores for the fraud class, and the precision that it
        would have at the data's fraud rate.
    conflict
        For an impossible claim, scores that cannot hold together.
    also_fits
        Other verdicts that there are too few digits to rule out.
    reference
        The range of each of the claim's scores in our honest runs on the same data.
    notes
        What was passed over in reading the table.
    """

    name: str
    verdict: str
    text: str
    conflict: list[str]
    also_fits: list[str]
    reference: dict[str, dict[str, float]]
    notes: list[str]
    matrix: dict[str, int] | None = None
    match: str | None = None
    average: str | None = None
    fraud_rate: float | None = None
    fraud_scores: dict[str, float] | None = None
    precision_at_true_rate: float | None = None

    def __repr__(self) -> str:
        return f"<{self.name or 'Claim'}: {self.verdict}>"

    def __str__(self) -> str:
        return self.text


class _Stated(NamedTuple):
    """A claim before it is judged, in each reading of its units."""

    name: str
    dataset: str
    readings: list["Claim"]


def _whole(name: str, text: str) -> int:
    """Return a count, with or without marks between its thousands."""
    if not re.fullmatch(r"\d{1,15}(\.0{1,2})?|\d{1,3}([,.'’\s]\d{3}){1,4}", text.strip()):
        raise UserError(f"`{name}` is {text!r:.40}. Give a whole number.")
    return int(re.sub(r"\.0{1,2}$|\D", "", text.strip()))


def _counts(fields: dict[str, str]) -> tuple[int, int]:
    given = fields.keys() & {"dataset", "rows", "frauds"}
    if given == {"dataset"}:
        definition = datasets.definition(fields["dataset"].lower())
        return definition.labelled, definition.frauds
    if given >= {"rows", "frauds"}:
        return _whole("rows", fields["rows"]), _whole("frauds", fields["frauds"])
    raise UserError(
        "Say what the scores are of: a registered data set with --dataset NAME, or any other "
        "with both --rows N and --frauds N."
    )


def _stated(fields: dict[str, str]) -> _Stated:
    from ccfbench.claims.claim import SCORES, Claim, parse_number, readings

    scores = readings({name: fields[name] for name in SCORES if name in fields})
    holdout = None
    if "holdout" in fields:
        number, percent = parse_number("holdout", fields["holdout"])
        holdout = float(number / 100 if percent or number >= 5 else number)
    folds = _whole("folds", fields["folds"]) if "folds" in fields else None
    claims = [Claim(each, *_counts(fields), holdout, folds) for each in scores]
    dataset = "" if "rows" in fields else fields["dataset"].lower()
    return _Stated(fields.get("name", ""), dataset, claims)


def _with_defaults(row: dict[str, str], options: dict[str, str]) -> _Stated:
    """Return a table's claim. Its own data and its own split displace those of the options."""
    defaults = dict(options)
    for group in (("dataset", "rows", "frauds"), ("holdout", "folds")):
        if row.keys() & group:
            defaults = {name: value for name, value in defaults.items() if name not in group}
    try:
        return _stated(defaults | row)
    except UserError as error:
        raise UserError(f"In the table, {row['name']!r:.60}: {error}") from error


def _of_the_fit(finding: "Finding") -> dict[str, Any]:
    from ccfbench.claims.claim import SCORES

    if finding.fit is None or finding.verdict == "impossible":
        return {}
    matrix = finding.fit.matrix
    return {
        "matrix": matrix._asdict(),
        "match": finding.fit.match.value,
        "average": finding.fit.average.name,
        "fraud_rate": matrix.score("fraud_rate"),
        "fraud_scores": {name: matrix.score(name) for name in SCORES},
        "precision_at_true_rate": matrix.precision_at(finding.claim.fraud_rate),
    }


def _checked(stated: _Stated, notes: list[str]) -> CheckedClaim:
    from ccfbench.claims.reference import reference_ranges
    from ccfbench.claims.verdict import judge_readings
    from ccfbench.report.claim import paragraph

    finding, ranges = judge_readings(stated.readings), reference_ranges(stated.dataset)
    data = "the data"
    if stated.dataset:
        marks = datasets.definition(stated.dataset).marks
        data = f"{stated.dataset} [{', '.join(marks)}]" if marks else stated.dataset
    names = [score.name for score in finding.claim.scores]
    return CheckedClaim(
        name=stated.name,
        verdict=finding.verdict.value,
        text=paragraph(finding, data, ranges),
        conflict=list(finding.conflict),
        also_fits=[verdict.value for verdict, _ in finding.rivals],
        reference={name: ranges[name]._asdict() for name in names if name in ranges},
        notes=notes,
        **_of_the_fit(finding),
    )


@overload
def check(claims: None = None, **options: Printed) -> CheckedClaim: ...
@overload
def check(claims: "str | Path | pd.DataFrame", **options: Printed) -> list[CheckedClaim]: ...
def check(
    claims: "str | Path | pd.DataFrame | None" = None, **options: Printed
) -> CheckedClaim | list[CheckedClaim]:
    """Say whether any confusion matrix gives some printed scores. No data set is read.

    Parameters
    ----------
    claims
        A file or a DataFrame with a row for each claim, whose columns are named like the options.
        The result is then a list. Without it, the options are one claim.
    dataset, rows, frauds
        A registered data set; or the counts of any other, before it was split or resampled.
    holdout, folds
        The share of rows that was tested, or the number of folds. Both are optional.
    accuracy, precision, recall, specificity, f1, mcc, balanced_accuracy, g_mean
        Scores as printed, in fractions or per cent. Text keeps trailing zeros; a float cannot.

    Examples
    --------
    >>> check(dataset="european", accuracy="92.9%", precision="0.96", recall="0.90").verdict
    'resampled'
    """
    from ccfbench.claims.claim import SCORES

    known = ["dataset", "rows", "frauds", "holdout", "folds", *SCORES]
    for name in options:
        if name not in known:
            raise UserError(f"`check` has no option {name!r}. {suggest(name, known)}")
    fields = {name: str(value) for name, value in options.items() if value is not None}
    if claims is None:
        return _checked(_stated(fields), [])
    if fields.keys() & SCORES:
        raise UserError("Give either a table of claims or one claim's scores, not both.")
    from ccfbench.claims.table import read_claims

    table = read_claims(claims)
    stated = [_with_defaults(row, fields) for row in table.claims]
    return [_checked(each, table.notes) for each in stated]
