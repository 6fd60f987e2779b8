"""Tables drawn straight from a run's cells: errors, class counts and failures."""

from typing import TYPE_CHECKING

import pandas as pd

from ccfbench.catalog import metrics
from ccfbench.metrics import confusion
from ccfbench.report.document import Cell, Column, Row, Table
from ccfbench.report.formats import MISSING, count, number_cell, shorten, slug
from ccfbench.report.view import View

if TYPE_CHECKING:
    from ccfbench.store.run import Run

COUNTS = list(metrics.COUNTS)
# Accuracies on rare fraud differ only in late digits.
ACCURACY_DIGITS = 4


def confusion_totals(cells: pd.DataFrame) -> pd.DataFrame:
    """Return each method's counts over its test splits, per repeat; best F1 first."""
    grouped = cells.dropna(subset=COUNTS).groupby("method", sort=False)
    totals = grouped[COUNTS].sum().div(grouped["repeat"].nunique(), axis=0)
    totals["splits"] = grouped.size()
    totals["f1"] = confusion.f1(*totals[COUNTS].T.to_numpy())
    return totals.sort_values(["splits", "f1"], ascending=False, kind="stable")


def confusion_matrix(view: View, dataset: str, totals: pd.DataFrame) -> Table:
    """Return the two-by-two matrix of the first method."""
    method = totals.index[0]
    tp, fn, fp, tn = totals.loc[method, COUNTS]

    def shaded(*counts: float) -> list[Cell]:
        return [number_cell(n, 0)._replace(shade=n / (sum(counts) or 1)) for n in counts]

    caption = f"Confusion matrix of {view.label(method)}, the best in F1 on {view.label(dataset)}."
    return Table(
        f"confusion-matrix-{slug(dataset)}",
        view.caption(caption, "Test splits are pooled; repeats averaged.", datasets=[dataset]),
        [Column("Actual", False), Column("Flagged"), Column("Passed")],
        [["Fraud", *shaded(tp, fn)], ["Legitimate", *shaded(fp, tn)]],
    )


def confusion_counts(view: View, dataset: str, totals: pd.DataFrame) -> Table:
    """Return every method's counts, with its accuracy beside that of flagging nothing."""
    digits = max(view.options.digits, ACCURACY_DIGITS)

    def row(name: Cell, counts: list[float]) -> Row:
        accuracy = number_cell(confusion.accuracy(*counts), digits)
        return [name, *(number_cell(n, 0) for n in counts), accuracy]

    most = totals["splits"].max()
    rows = []
    for method, *counts, splits in totals[[*COUNTS, "splits"]].itertuples():
        name = view.method(method)
        if splits < most:
            name = name._replace(text=f"{name.text} (n = {splits})")
        rows.append(row(name, counts))
    tp, fn, fp, tn = totals.iloc[0][COUNTS]
    caption = view.caption(
        f"Confusion counts on {view.label(dataset)}, in order of F1.",
        "Test splits are pooled; repeats averaged.",
        "A method that lacks splits has its count n." if (totals["splits"] < most).any() else "",
        datasets=[dataset],
        methods=totals.index,
    )
    titles = ["Frauds found", "Frauds missed", "False alarms", "Rightly passed", "Accuracy"]
    columns = [Column("Method", False), *map(Column, titles)]
    nothing = row(Cell("Flagging nothing"), [0, tp + fn, 0, fp + tn])
    return Table(f"confusion-{slug(dataset)}", caption, columns, rows, footer=[nothing])


def first_fits(cells: pd.DataFrame) -> pd.DataFrame:
    """Return one successful cell per data set and model, from its earliest split."""
    ok = cells[cells["status"] == "ok"].sort_values(["repeat", "fold"], kind="stable")
    return ok.drop_duplicates(["dataset", "model"]).sort_index()


def class_counts(view: View, run: "Run", cells: pd.DataFrame) -> Table | None:
    """Return the training rows of each class before and after every sampler."""
    found: dict[tuple[str, str], list[int]] = {}
    for dataset, key in first_fits(cells)[["dataset", "key"]].itertuples(index=False):
        chain = []
        for step in run.detail(key)["steps"]:
            if step["kind"].startswith("sampler"):
                chain.append(view.label(step["name"]))
                place = (dataset, " → ".join(chain))
                # A classifier that holds rows back for validation gives its sampler fewer.
                found[place] = max(found.get(place, []), [*step["before"], *step["after"]])
    if not found:
        return None
    titles = ["Legitimate before", "Frauds before", "Legitimate after", "Frauds after"]
    return Table(
        "class-counts",
        view.caption(
            "Training rows before and after each sampler, on the first split.",
            datasets=dict.fromkeys(dataset for dataset, _ in found),
        ),
        [Column("Data set", False), Column("Sampler", False), *map(Column, titles)],
        [[view.label(d), s, *(number_cell(n, 0) for n in ns)] for (d, s), ns in found.items()],
        keys=2,
    )


def problems(view: View, table: pd.DataFrame) -> Table | None:
    """Return the cells that were skipped, failed or timed out, grouped by their reason."""
    bad = table[table["status"] != "ok"]
    if bad.empty:
        return None
    # Later lines of a library's error can quote rows of the data.
    reason = bad["message"].fillna("").map(lambda text: shorten(text.strip().split("\n")[0], 260))
    bad = bad.assign(reason=reason, kind=reason.str.replace(r"[\d,.]+", "", regex=True))
    rows: list[Row] = []
    for _, cells in bad.groupby(["status", "dataset", "protocol", "kind"]):
        first = cells.iloc[0]
        leaks = "" if first["protocol"] == "honest" else f" ({first['protocol']})"
        rows.append(
            [
                view.label(first["dataset"]) + leaks,
                view.listing(cells["method"].unique(), 5),
                first["status"],
                number_cell(len(cells), 0),
                first["reason"] or MISSING,
            ]
        )
    caption = (
        f"{count(len(bad), 'cell')} without a score.\nSkipped means that the method cannot apply "
        "to the data. Reasons that differ only in their numbers are given once; results.csv has "
        "all."
    )
    texts = [Column(title, False) for title in ("Data set", "Methods", "Status")]
    return Table("problems", caption, [*texts, Column("Cells"), Column("Reason", False)], rows)
