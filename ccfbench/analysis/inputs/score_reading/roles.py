"""Decide what each column of a table of scores is, or stop if it can be read two ways.

Every table is read as columns that name its rows, and columns of scores. The headings of those
name one more thing: methods in a wide table, and metrics in a long one.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ccfbench.analysis.inputs.score_reading import columns, numbers, rows, words
from ccfbench.analysis.inputs.score_reading.options import HEADINGS, ROLES, ScoreOptions
from ccfbench.analysis.inputs.score_reading.sheet import Sheet
from ccfbench.base.errors import UserError
from ccfbench.data.names import find_column, listed, matching

# Enough names to tell what a column holds.
_SAMPLE = 200


@dataclass
class Roles:
    """What a table's columns are.

    Attributes
    ----------
    keys
        The columns that name the rows, by role.
    scores
        The columns of scores, as numbers.
    across
        The role of their headings.
    averaged
        Columns that name a setting, such as the classifier under each sampler.
    spare
        Columns that no option names, which might tell rows apart.
    left_out
        Columns that a reader might have taken for scores, with the reason why they are not.
    """

    keys: dict[str, list[str]] = field(default_factory=dict)
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    across: str = "method"
    averaged: list[str] = field(default_factory=list)
    spare: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def naming(self) -> list[str]:
        """All the columns that name the rows."""
        return [*(name for names in self.keys.values() for name in names), *self.averaged]


def find_roles(sheet: Sheet, options: ScoreOptions) -> Roles:
    """Give each column its role: from the options, then its heading, then what it holds."""
    given = {role: _given(sheet, options, f"{role}_column") for role in ROLES}
    roles = Roles({role: names for role, names in given.items() if names})
    stated, ignored = _given(sheet, options, "score_columns"), _given(sheet, options, "ignore")
    taken = [*roles.naming, *stated, *ignored]
    if twice := [name for name in taken if taken.count(name) > 1]:
        raise UserError(f"Column {twice[0]!r} is named in two options. Give it one role.")
    free = [name for name in sheet.columns if name not in taken]
    numeric = [n for n in free if n not in sheet.labels and numbers.holds_numbers(sheet.table[n])]

    recognised = _add_recognised_keys(sheet, roles, free, numeric)
    splitting = [
        name for role in ("dataset", "fold", "repeat") for name in roles.keys.get(role, [])
    ]
    rows.drop_summaries(sheet, splitting)
    numeric = [name for name in numeric if name not in recognised]
    text = [name for name in free if name not in (*numeric, *recognised)]
    if _numbers_rows(sheet, numeric):
        text.append(numeric.pop(0))
    roles.spare = free

    scores = numbers.read_numbers(sheet.table[stated or numeric], options.decimal, sheet.mark)
    roles.scores = scores if stated else _without_extras(scores, roles, options.metric)
    if roles.scores.columns.empty:
        raise UserError(
            f"None of the columns {listed(sheet.columns)} holds scores. Give a column of numbers "
            "per method, or the columns dataset, method and score."
        )
    headings = options.headings or sheet.headings
    roles.across = HEADINGS[headings] if headings else _across(sheet, roles, text, options)
    _yield_to_headings(sheet, roles, options)
    _fill_vacancy(sheet, roles, text)
    if roles.across in ("method", "dataset"):
        for name in text:
            if name not in roles.naming and not words.is_row_number(name):
                empty = numbers.is_empty(sheet.table[name])
                roles.left_out[name] = "empty" if empty else "text rather than scores"
    return roles


def _given(sheet: Sheet, options: ScoreOptions, option: str) -> list[str]:
    value = getattr(options, option)
    names = [value] if isinstance(value, str) else value
    return [find_column(name, sheet.columns, f"--{option.replace('_', '-')}") for name in names]


def _recognise(sheet: Sheet, name: str, numeric: bool) -> tuple[str, int] | None:
    """Return a column's role, and a number that is lower the surer that is."""
    by_heading = words.role_of(name)
    if numeric:
        if by_heading is None:
            return None
        # Scores may be headed "Model" too, but they neither come first nor repeat.
        cells = sheet.names(name)
        are_names = (
            name == sheet.columns[0]
            or 2 * cells.nunique() <= len(cells)
            or (by_heading[0] != "method" and cells.str.fullmatch(r"\d+").all())
        )
        return by_heading if are_names else None
    if by_heading or numbers.is_empty(sheet.table[name]):
        return by_heading if (sheet.names(name) != "").any() else None
    names = list(sheet.names(name).unique()[:_SAMPLE])
    for role, holds in (
        ("dataset", words.are_splits(names)),
        ("metric", words.are_metrics(names)),
        ("dataset", words.are_datasets(names)),
        ("method", words.are_methods(names)),
    ):
        if holds:
            return role, words.UNSURE
    return words.role_of(name, strictly=False)


def _add_recognised_keys(
    sheet: Sheet, roles: Roles, free: list[str], numeric: list[str]
) -> list[str]:
    """Add the columns that announce a role. Return them, whether they were needed or not."""
    found = {n: guess for n in free if (guess := _recognise(sheet, n, n in numeric))}

    def surest_first(name: str) -> tuple[bool, int, int]:
        role, doubt = found[name]
        return doubt >= words.UNSURE, ROLES.index(role), doubt

    ordered = sorted(found, key=surest_first)
    given, further = set(roles.keys), []
    for name in ordered:
        role, doubt = found[name]
        if role in ("fold", "repeat") or role in roles.keys or doubt >= words.UNSURE:
            further.append(name)
        else:
            roles.keys[role] = [name]
    # These count only if they tell rows apart: in a run's results, `sampler` only repeats `method`.
    for name in further:
        role = found[name][0]
        if role not in given and _tells_apart(sheet, roles, name):
            roles.keys[role] = sorted([*roles.keys.get(role, []), name], key=sheet.columns.index)
    # Beside a row per data set, a column such as "Best model" is only a remark.
    if "method" in roles.keys.keys() - given and len(sheet.table) > 1:
        others = [name for name in roles.naming if name not in roles.keys["method"]]
        if not sheet.repeats(others):
            del roles.keys["method"]
    return ordered


def _tells_apart(sheet: Sheet, roles: Roles, column: str) -> bool:
    return not roles.naming or sheet.repeats([*roles.naming, column]) < sheet.repeats(roles.naming)


def _numbers_rows(sheet: Sheet, numeric: list[str]) -> bool:
    """Whether the first column holds row numbers or ids, not scores."""
    if not numeric or numeric[0] != sheet.columns[0]:
        return False
    cells = sheet.names(numeric[0])
    if not cells.str.fullmatch(r"\d{1,18}").all() or not cells.is_unique:
        return False
    counts_up = len(cells) > 2 and (np.diff(cells.astype("int64")) == 1).all()
    return words.is_row_number(numeric[0]) or (counts_up and cells.iloc[0] in ("0", "1"))


def _without_extras(scores: pd.DataFrame, roles: Roles, metric: str | None) -> pd.DataFrame:
    """Set aside spreads, facts and summaries, unless one is asked for or nothing else is there."""
    asked = matching(metric, list(scores)) if metric else None
    if asked and "method" in roles.keys:
        return scores[[asked]]
    splits = [name for name in scores if words.split_of(name) and "train" not in name]
    if len(splits) > 1:
        return scores[splits]
    extras = columns.not_scores(scores)
    if len(extras) == len(scores.columns):
        extras = {name: why for name, why in extras.items() if why == "spreads"}
    extras.pop(asked or "", None)
    rest = scores.drop(columns=list(extras))
    if not any(words.is_metric(name) and not words.is_average(name) for name in rest):
        extras |= columns.derived(rest)
    roles.left_out |= extras
    return scores.drop(columns=list(extras))


def _across(sheet: Sheet, roles: Roles, text: list[str], options: ScoreOptions) -> str:
    """Return what the headings of the scores name."""
    headings = [words.without_mean(name) for name in roles.scores]
    if len(headings) == 1:
        return "metric"
    if words.are_splits(headings):
        return "fold"
    if pairs := words.names_and_metrics(headings):
        headings = list(dict.fromkeys(name for name, _ in pairs))
    metrics = [name for name in headings if words.is_metric(name)]
    has_both = {"dataset", "method"} <= roles.keys.keys()
    asked = text and options.metric and matching(options.metric, headings)
    if words.are_metrics(headings) or (metrics and has_both):
        return "metric"
    if asked and (sheet.repeats(roles.naming) or not roles.keys):
        return "metric"
    if metrics:
        raise _two_readings(
            headings, "metrics", "datasets" if "method" in roles.keys else "methods"
        )
    if has_both:
        if "metric" in roles.keys or words.are_methods(headings):
            return "method"
        raise _two_readings(headings, "metrics", "methods")
    like_methods, like_datasets = words.are_methods(headings), words.are_datasets(headings)
    if "method" in roles.keys:
        if like_methods and not like_datasets:
            raise _two_readings(headings, "datasets", "methods")
        return "dataset"
    if like_datasets and not like_methods:
        named_by = roles.keys.get("dataset")
        if named_by and not words.are_splits(sheet.names(named_by[0]).unique()):
            raise _two_readings(headings, "datasets", "methods")
        return "dataset"
    return "method"


def _two_readings(headings: list[str], *readings: str) -> UserError:
    first, second = (reading.replace("datasets", "data sets") for reading in readings)
    cures = [
        "choose one with --metric" if reading == "metrics" else f"pass --headings {reading}"
        for reading in readings
    ]
    return UserError(
        f"The columns {listed(headings)} could be {first} or {second}. If they are {first}, "
        f"{cures[0]}. If they are {second}, {cures[1]}."
    )


def _yield_to_headings(sheet: Sheet, roles: Roles, options: ScoreOptions) -> None:
    """Find another role for a column that is headed like the thing that the headings name."""
    other = {"method": "dataset", "dataset": "method"}.get(roles.across)
    if not other or roles.across not in roles.keys or getattr(options, f"{roles.across}_column"):
        return
    names = roles.keys[roles.across]
    # A table's corner may describe the row that it starts, and not the column.
    is_corner = other == "method" or words.are_datasets(list(sheet.names(names[0]).unique()))
    if other not in roles.keys and is_corner:
        roles.keys[other] = roles.keys.pop(roles.across)
    elif roles.across == "method":
        roles.averaged = roles.keys.pop("method")


def _fill_vacancy(sheet: Sheet, roles: Roles, text: list[str]) -> None:
    """Give the role that the table cannot do without to the column that best names the rows."""
    role = "dataset" if roles.across == "method" else "method"
    if role in roles.keys or not text:
        return
    # Row numbers tell any rows apart, so they name them only in a table that has no names.
    named = [name for name in text if not sheet.names(name).str.fullmatch(r"\d+").all()]
    candidates = named or [name for name in text if name in sheet.labels or not roles.naming]
    candidates = [name for name in candidates if sheet.names(name).iloc[0]]
    if candidates:
        best = min(candidates, key=lambda name: sheet.repeats([*roles.naming, name]))
        if _tells_apart(sheet, roles, best):
            roles.keys[role] = [best]
