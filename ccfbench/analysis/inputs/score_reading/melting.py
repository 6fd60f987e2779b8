"""Turn a table whose roles are known into one row per score, of one metric."""

import unicodedata
from dataclasses import dataclass

import pandas as pd

from ccfbench.analysis.inputs.score_reading import columns, numbers, words
from ccfbench.analysis.inputs.score_reading.options import ScoreOptions
from ccfbench.analysis.inputs.score_reading.roles import Roles
from ccfbench.analysis.inputs.score_reading.sheet import Sheet, check_size
from ccfbench.base.errors import UserError, suggest
from ccfbench.data.names import listed, matching

# What a run of ccfbench ranks by, which its results.csv holds among many metrics.
HEADLINE = "average_precision"


@dataclass(frozen=True)
class Melted:
    """A row per score, with a column for each role that the table has; and what was used."""

    cells: pd.DataFrame
    metric: str | None
    lower_is_better: bool
    columns: list[str]


def melt(sheet: Sheet, roles: Roles, options: ScoreOptions) -> Melted:
    """Choose the metric, check its scores, and give each a row."""
    keys = pd.DataFrame(
        {role: _joined(sheet, names) for role, names in roles.keys.items()}, sheet.table.index
    )
    if not options.folds:
        _check_distinct(sheet, roles)
    metric = options.metric
    if "metric" in keys:
        metric = _choose(metric, list(keys["metric"].unique()), "rows")
        keys = keys[keys.pop("metric") == metric]
    if not roles.naming and roles.across == "method":
        keys["dataset"] = [f"row {row + 1}" for row in keys.index]
    headings, metric = _headings(roles, metric)
    check_size(0, len(keys) * len(headings))
    scores = roles.scores.loc[keys.index, list(headings)]
    written = sheet.table.loc[keys.index, list(headings)]
    sheet.notes += numbers.check_scores(written, scores)
    lower = options.lower_is_better
    if lower is None:
        lower = words.is_lower_better(metric or "")
    if not options.score_columns:
        if roles.across in ("method", "dataset"):
            columns.check_alike(scores, lower)
        if not roles.naming:
            columns.check_first_column(scores.iloc[:, 0])
        columns.check_percentages(written, scores, lower)

    if roles.averaged:
        keys["setting"] = _joined(sheet, roles.averaged)
    if roles.across == "metric" and {"n_test", "n_train"} <= set(sheet.columns):
        sizes = numbers.read_numbers(sheet.table[["n_test", "n_train"]], None, ".")
        keys["test_to_train"] = sizes["n_test"] / sizes["n_train"]
    for role in ("dataset", "method"):
        if role in keys:
            keys[role] = _respelled(keys, role, sheet.notes)
    parts = []
    for column, name in headings.items():
        part = keys.assign(score=scores[column])
        if roles.across in keys:
            part[roles.across] = f"{name} + " + part[roles.across]
        elif roles.across != "metric":
            part[roles.across] = name
        parts.append(part)
    return Melted(pd.concat(parts, ignore_index=True), metric, lower, list(headings))


def _joined(sheet: Sheet, names: list[str]) -> pd.Series:
    """Return the name that these columns give each row together."""
    parts = [sheet.names(name) for name in names]
    for name, cells in zip(names, parts, strict=True):
        if (cells == "").any():
            raise _nameless(name, (cells == "").idxmax())
    first, *others = parts
    return first.str.cat(others, sep=" + ") if others else first


def _nameless(column: str, row: int) -> UserError:
    return UserError(f"Column {column!r} is empty in data row {row + 1}. Give every row its name.")


def _check_distinct(sheet: Sheet, roles: Roles) -> None:
    """Stop if two rows have the same names, and point to the column that would tell them apart."""
    naming = roles.naming
    if not naming or not (repeats := sheet.repeats(naming)):
        return
    names = pd.DataFrame({name: sheet.names(name) for name in naming})
    row = names.index[names.duplicated()][0]
    for name in naming:
        if sheet.table.loc[row, name] == "":
            raise _nameless(name, row)
    start = f"There is more than one score for {listed(list(names.loc[row]))} (data row {row + 1})."
    for name in roles.spare:
        is_setting = name not in naming and 2 * sheet.names(name).nunique() <= len(names)
        if is_setting and sheet.repeats([*naming, name]) <= repeats // 2:
            raise UserError(
                f"{start} Column {name!r} tells such rows apart. Say what it names with "
                "--dataset-column, --method-column, --fold-column or --repeat-column, or keep "
                f"one of its values with --where {name}={sheet.names(name).iloc[0]}."
            )
    raise UserError(
        f"{start} Remove the copy; or, if the rows are splits, number them in columns `fold` and "
        "`repeat` or give --folds."
    )


def _headings(roles: Roles, metric: str | None) -> tuple[dict[str, str], str | None]:
    """Return the columns of one metric with the name that each stands for, and that metric."""
    names = {str(column): str(column) for column in roles.scores}
    if "spreads" in roles.left_out.values():
        names = {column: words.without_mean(column) for column in names}
    if roles.across == "metric":
        if len(names) == 1 and ("metric" in roles.keys or words.is_plain_score(*names)):
            return names, metric or next(iter(names))
        if "metric" in roles.keys:
            raise UserError(f"Say which of {listed(names)} holds the scores with --score-columns.")
        chosen = _choose(metric, list(names), "columns")
        return {chosen: names[chosen]}, names[chosen]
    pairs = words.names_and_metrics(list(names.values()))
    if pairs is None or "metric" in roles.keys:
        return names, metric
    measured = list(dict.fromkeys(pair[1] for pair in pairs))
    chosen = _choose(metric, measured, "columns")
    kept = {column: pair[0] for column, pair in zip(names, pairs, strict=True) if pair[1] == chosen}
    return kept, chosen


def _choose(wanted: str | None, metrics: list[str], where: str) -> str:
    """Return the metric that was asked for, or the only one that can be meant."""
    tested = [name for name in metrics if "train" not in words.words(name)] or metrics
    if wanted is not None:
        if found := matching(wanted, metrics):
            return found
        asked = set(words.words(wanted))
        near = [name for name in tested if asked and asked <= set(words.words(name))]
        if len(near) == 1:
            return near[0]
        hint = f"Did you mean {listed(near)}?" if near else suggest(wanted, metrics)
        raise UserError(f"The table has no {where} of the metric {wanted!r} (--metric). {hint}")
    for likely in (
        tested,
        [name for name in tested if words.is_metric(name)],
        [name for name in tested if words.is_plain_score(name)],
        [name for name in tested if name == HEADLINE],
    ):
        if len(likely) == 1:
            return likely[0]
    raise UserError(
        f"The {where} hold several metrics: {listed(metrics, 12)}. Choose one with --metric."
    )


def _respelled(keys: pd.DataFrame, role: str, notes: list[str]) -> pd.Series:
    """Give one spelling to names that differ in case or spacing, unless they stand side by side."""
    names = keys[role]
    plain = names.map({name: _plain(name) for name in names.unique()})
    if plain.nunique() == names.nunique():
        return names
    usual = names.groupby(plain).agg(lambda spellings: spellings.value_counts().index[0])
    distinct = plain[keys.assign(**{role: plain}).duplicated()]
    merged = plain.map(usual).where(~plain.isin(distinct), names)
    changed = merged != names
    changes = dict(zip(names[changed], merged[changed], strict=True))
    notes += [f"Read {typed!r} as {name!r}." for typed, name in changes.items()]
    return merged


def _plain(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
