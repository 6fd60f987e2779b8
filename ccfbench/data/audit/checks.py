"""Look through an own table for columns that would make a comparison meaningless.

Messages name columns and give counts. Since reports show them, they quote no value but a wild one.
"""

import numpy as np
import pandas as pd

from ccfbench.base.durations import DAY
from ccfbench.data import columns, wild
from ccfbench.data.audit import ids
from ccfbench.data.audit.strays import check_strays
from ccfbench.data.audit.strength import Strength, StrengthMeter
from ccfbench.data.info import Finding
from ccfbench.data.layout import Layout

LEAK_MCC = 0.99
STRONG = Strength(mcc=0.6, roc_auc=0.9, pure_share=0.1)
MOST_FOUND_ENTITIES = 4
_NEARLY_ALL = 0.95
_SAMPLE = 100_000


def audit(
    table: pd.DataFrame,
    y: np.ndarray,
    time: pd.Series | None,
    layout: Layout,
    max_levels: int | None,
) -> list[Finding]:
    """Inspect each feature, record in `layout` what is left out or retyped, and say why."""
    auditor = _Auditor(table, y, time, layout)
    for name in layout.features:
        auditor.inspect(name)
    auditor.keep_if_all_separate()
    auditor.find_entities()
    auditor.note_pooling(max_levels)
    auditor.note_gaps()
    return auditor.findings


def _is_monotonic(values: np.ndarray) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _largest(shares: dict[str, float]) -> str:
    names = sorted(shares, key=shares.__getitem__, reverse=True)
    shown = ", ".join(f"{name} ({shares[name]:.2%})" for name in names[:8])
    return f"{shown} and {len(names) - 8} more columns" if len(names) > 8 else shown


class _Auditor:
    """Collects the findings about one table, and amends its layout."""

    def __init__(
        self, table: pd.DataFrame, y: np.ndarray, time: pd.Series | None, layout: Layout
    ) -> None:
        self.table, self.layout, self.meter = table, layout, StrengthMeter(y)
        self.time = None if time is None else columns.as_numbers(time)
        self.with_role = set(layout.with_role)
        self.findings: list[Finding] = []
        self.levels: dict[str, pd.Categorical] = {}
        self.gaps: dict[str, float] = {}
        if self.time is not None:
            sample = np.arange(0, len(table), len(table) // _SAMPLE + 1)
            self.by_time = sample[np.argsort(self.time[sample], kind="stable")]

    def note(self, name: str, kind: str, message: str, action: str = "kept") -> None:
        self.findings.append(Finding(kind, f"{name} {message}.", name, action))

    def leave_out(self, name: str, kind: str, reason: str) -> None:
        self.layout.leave_out(name, reason)
        if name in self.layout.left_out:
            self.note(name, kind, reason, "left out")
        else:
            self.note(name, kind, f"{reason}, and is kept on request")

    def inspect(self, name: str) -> None:
        column = self.table[name]
        if name in self.layout.categories:
            self.inspect_levels(name, column)
        elif columns.is_text(column):
            if not isinstance(column.dtype, pd.CategoricalDtype):
                self.findings += check_strays(name, column)
            self.inspect_levels(name, column)
        elif column.dtype.kind == "M" and name not in self.with_role:
            self.inspect_dates(name, columns.as_numbers(column))
        else:
            self.inspect_numbers(name, column)

    def is_constant(self, name: str, distinct: int, blank: np.ndarray) -> bool:
        self.gaps[name] = np.count_nonzero(blank) / len(blank)
        if distinct > 1 or (distinct == 1 and blank.any()):
            return False
        self.leave_out(name, "constant", "is constant" if distinct else "is empty")
        return True

    def leave_out_row_id(self, name: str) -> None:
        self.layout.uncompared.add(name)
        self.leave_out(name, "row id", "is a row id: nearly every row has its own value")

    def inspect_levels(self, name: str, column: pd.Series) -> None:
        levels = self.levels[name] = columns.as_category(column)
        distinct = len(levels.categories)
        if self.is_constant(name, distinct, levels.codes < 0):
            return
        if distinct >= _NEARLY_ALL * len(column) and name not in self.with_role:
            self.leave_out_row_id(name)
            return
        if self.gives_label_away(name, levels.codes, as_levels=True):
            return
        if alike := distinct - levels.categories.str.lower().nunique():
            reason = f"has levels that differ only in case, and count apart ({alike:,})"
            self.note(name, "case", reason, "noted")

    def inspect_dates(self, name: str, values: np.ndarray) -> None:
        blank = np.isnan(values)
        if self.is_constant(name, len(np.unique(values[~blank])), blank):
            return
        if self.time is None or name in self.layout.keep:
            given = "its value"
        else:
            values = (self.time - values) / DAY
            given = f"its distance from {self.layout.roles['time']}, in days"
        if np.ptp(values) == 0 or (self.time is not None and np.array_equal(values, self.time)):
            self.leave_out(name, "time", f"repeats the time column {self.layout.roles['time']}")
        elif not self.gives_label_away(name, values, as_levels=False):
            hint = ". If it is the time of the row, name it so" if self.time is None else ""
            self.note(name, "date", f"is a date, and models get {given}{hint}", "noted")

    def inspect_numbers(self, name: str, column: pd.Series) -> None:
        values = columns.as_numbers(column)
        blank = np.isnan(values)
        distinct = np.unique(values[~blank])
        free = name not in self.with_role
        whole = column.dtype.kind in "iuf" and np.array_equal(distinct, np.floor(distinct))
        long = whole and len(distinct) > 0 and ids.are_long(distinct)
        # As floats, neighbouring long ids are equal.
        count = column.nunique() if long else len(distinct)
        if self.is_constant(name, count, blank):
            return
        unique = count >= _NEARLY_ALL * len(values)
        if free and whole and unique and self.numbers_rows(name, values, long):
            self.leave_out_row_id(name)
            return
        if free and self.repeats_time(values):
            self.leave_out(name, "time", f"repeats the time column {self.layout.roles['time']}")
            return
        is_code = free and whole and (long or (count > 2 and ids.named_like_a_code(name)))
        if is_code and name not in self.layout.keep:
            self.take_as_code(
                name, column, "has 15 digits or more" if long else "is named like an id or a code"
            )
            return
        if self.gives_label_away(name, values, as_levels=False):
            return
        if free and self.time is None and count > 20 and _is_monotonic(values):
            self.note(name, "order", "follows the order of the rows; if it is the time, name it so")
        self.note_wild_values(name, values)

    def take_as_code(self, name: str, column: pd.Series, why: str) -> None:
        levels = self.levels[name] = columns.as_category(column)
        self.layout.categories.add(name)
        if not self.gives_label_away(name, levels.codes, as_levels=True):
            self.note(name, "id", f"{why}, so its {len(levels.categories):,} values are categories")

    def note_wild_values(self, name: str, values: np.ndarray) -> None:
        low, high = wild.fences(values)
        beyond = values[(values < low) | (values > high)]
        if len(beyond):
            largest = sorted(np.unique(beyond), key=abs, reverse=True)
            shown = ", ".join(f"{value:.15g}" for value in largest[:3])
            rows = f"{len(beyond):,} rows" if len(beyond) > 1 else "1 row"
            self.note(
                name,
                "wild",
                f"has wild values in {rows}, far beyond all others: {shown}"
                f"{', ...' if len(largest) > 3 else ''}. If they stand for 'unknown', blank them",
            )

    def numbers_rows(self, name: str, values: np.ndarray, long: bool) -> bool:
        """Tell serial numbers from quantities that happen to differ in every row."""
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        if ids.named_like_a_serial(name) or high - low < 1.5 * len(values):
            return True
        same_length = low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}")
        return (long or same_length or _is_monotonic(values)) and not self.repeats_time(values)

    def repeats_time(self, values: np.ndarray) -> bool:
        if self.time is None:
            return False
        ordered = values[self.by_time]
        present = ~np.isnan(ordered)
        ordered, time = ordered[present], self.time[self.by_time][present]
        if len(ordered) < _NEARLY_ALL * len(present) or np.ptp(ordered) == 0:
            return False
        if _is_monotonic(ordered):
            # With two values it could as well be the label of a table that is sorted by it.
            return len(np.unique(ordered)) > 2 or self.meter.measure(values, False).mcc < LEAK_MCC
        # Ranking is slow, and pointless unless the first and last quarters hardly overlap.
        quarter = len(ordered) // 4 + 1
        rising = np.mean(ordered[:quarter] < ordered[-quarter:])
        falling = np.mean(ordered[:quarter] > ordered[-quarter:])
        if max(rising, falling) < 0.9 or np.ptp(time) == 0:
            return False
        return abs(pd.Series(ordered).rank().corr(pd.Series(time).rank())) > 0.999

    def gives_label_away(self, name: str, values: np.ndarray, as_levels: bool) -> bool:
        found = self.meter.measure(values, as_levels)
        if found.mcc >= LEAK_MCC and name not in self.with_role:
            self.layout.uncompared.add(name)
            self.leave_out(name, "leak", "gives the label away: it alone tells the classes apart")
            return True
        if found.mcc >= STRONG.mcc or found.roc_auc >= STRONG.roc_auc:
            evidence = f"alone it reaches MCC {found.mcc:.2f} and ROC AUC {found.roc_auc:.2f}"
        elif found.pure_share >= STRONG.pure_share:
            evidence = f"{found.pure_share:.0%} of frauds have values that almost only frauds have"
        else:
            return False
        advice = "Check that it is known before the label"
        if as_levels and self.describes_the_card(values):
            advice = "It hardly varies within a card, so it may only say which cards were defrauded"
        self.note(name, "strong", f"is strong: {evidence}. {advice}")
        return False

    def describes_the_card(self, codes: np.ndarray) -> bool:
        if self.layout.card is None:
            return False
        cards = columns.entity_codes(self.table[self.layout.card])
        count = int(cards.max()) + 1
        pairs = len(np.unique(codes.astype(np.int64) * count + cards))
        return count < len(cards) / 2 and pairs < 1.2 * count

    def keep_if_all_separate(self) -> None:
        """If every one of several measurements tells the classes apart, that is no leak."""
        leaks = [f for f in self.findings if f.kind == "leak" and f.action == "left out"]
        varied = [f.column for f in leaks if f.column and self.table[f.column].nunique() > 20]
        if self.layout.features or len(varied) < 2:
            return
        self.findings = [finding for finding in self.findings if finding.column not in varied]
        for name in varied:
            del self.layout.left_out[name]
            self.layout.uncompared.discard(name)
            self.note(name, "strong", "alone tells the classes apart, as every feature does")

    def find_entities(self) -> None:
        """Add the ids among the features to the entities, and warn of ids that have merged."""
        layout = self.layout
        taken = {*layout.left_out, *layout.uncompared, *layout.entities}
        found = [
            name
            for name, levels in self.levels.items()
            if name not in taken and ids.names_parties(name, levels.categories)
        ]
        # Each one adds a set of history features, so only the finest count.
        finest = sorted(found, key=lambda name: -len(self.levels[name].categories))
        for name in found:
            if name not in finest[:MOST_FOUND_ENTITIES]:
                continue
            layout.entities.append(name)
            if self.time is not None:
                self.note(name, "entity", "is an id, so it has a history of its own", "noted")
        for name in layout.entities:
            if share := ids.rounded_share(columns.as_category(self.table[name])):
                message = (
                    f"In {share:.0%} of rows, {name} looks rounded by a spreadsheet, so different "
                    f"{'cards' if name == layout.card else 'ids'} may have merged into one, and "
                    "their history with them. Export the column as text."
                )
                self.findings.append(Finding("rounded", message, name))

    def note_pooling(self, max_levels: int | None) -> None:
        if max_levels is None:
            return
        pooled = {}
        for name, levels in self.levels.items():
            if len(levels.categories) > max_levels and name not in self.layout.left_out:
                rows = np.sort(np.bincount(levels.codes[levels.codes >= 0]))
                pooled[name] = rows[: 1 - max_levels].sum() / len(levels)
        if pooled:
            message = (
                f"Models without native categories get at most {max_levels - 1} levels of a "
                "category (`max_levels`). Rarer ones are pooled, and known only by how common they "
                f"are. That affects at least this share of rows: {_largest(pooled)}."
            )
            self.findings.append(Finding("pooled", message))

    def note_gaps(self) -> None:
        gaps = {name: self.gaps[name] for name in self.layout.features if self.gaps[name]}
        if gaps:
            self.findings.append(Finding("missing", f"Values are missing in {_largest(gaps)}."))
