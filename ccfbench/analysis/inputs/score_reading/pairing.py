"""Number the splits of a table of scores, so that no fold is ever taken for a data set."""

import pandas as pd

from ccfbench.analysis.inputs.score_reading import words
from ccfbench.analysis.inputs.score_reading.sheet import check_size
from ccfbench.base.errors import UserError

ONLY_DATASET = "the data set"
IDENTITY = ["dataset", "method", "repeat", "fold"]


def with_splits(cells: pd.DataFrame, folds: int | None, notes: list[str]) -> pd.DataFrame:
    """Return a row for each method on each split of each data set, with NaN for a hole."""
    methods = cells["method"].nunique() if "method" in cells else 0
    check_size(methods, len(cells))
    if methods < 2 or cells["score"].isna().all():
        raise UserError(
            "The table needs scores of at least two methods: a column per method after one of "
            "data sets, or the columns dataset, method and score. If a column names the methods, "
            "give it with --method-column."
        )
    if "fold" in cells:
        cells = _parted(cells, "fold")
    elif "dataset" in cells:
        parted = _parted(cells, "dataset")
        if parted is not cells:
            cells = parted
            notes.append("Names such as 'fold 1' or 'run 1' count as splits, not as data sets.")
    if folds and "fold" not in cells:
        cells = _counted(cells)
    if "dataset" not in cells:
        cells["dataset"] = ONLY_DATASET
    if "test_to_train" not in cells:
        counted = cells.groupby("dataset")["fold"].transform("nunique") if "fold" in cells else 1
        k = pd.Series(folds or counted, cells.index, dtype=float)
        cells["test_to_train"] = 1 / (k[k > 1] - 1)
    cells = cells.assign(**{role: 0 for role in ("repeat", "fold") if role not in cells})
    if "setting" in cells:
        cells = _averaged(cells)
    twice = cells[cells.duplicated(IDENTITY)]
    if not twice.empty:
        raise UserError(
            f"{twice['method'].iloc[0]!r} has more than one score on one split of "
            f"{twice['dataset'].iloc[0]!r}. Remove the copy, or number the repeats in a column."
        )
    # A split that a method has no row for is a hole, not work still to be done.
    splits = cells[["dataset", "repeat", "fold"]].drop_duplicates()
    check_size(0, len(splits) * methods)
    every = splits.merge(cells[["method"]].drop_duplicates(), how="cross")
    return every.merge(cells, how="left", on=IDENTITY)


def _parted(cells: pd.DataFrame, role: str) -> pd.DataFrame:
    """Take names such as ``rep1_fold2`` apart, if all in the column are of that form."""
    parts = {name: words.split_of(name) for name in cells[role].unique()}
    if not all(parts.values()):
        return cells
    found = pd.DataFrame.from_dict(parts, orient="index")
    names = cells[role]
    cells = cells.drop(columns=role)
    for part in found.columns[(found != "").any()]:
        named = names.map(found[part])
        cells[part] = cells[part] + " " + named if part in cells else named
    return cells


def _counted(cells: pd.DataFrame) -> pd.DataFrame:
    """Number the rows of each method as folds. If no data set has several, they all are folds."""
    within = [role for role in ("method", "setting", "repeat") if role in cells]
    if "dataset" in cells and not cells.duplicated(["dataset", *within]).any():
        return cells.rename(columns={"dataset": "fold"})
    groups = ["dataset", *within] if "dataset" in cells else within
    return cells.assign(fold=cells.groupby(groups).cumcount())


def _averaged(cells: pd.DataFrame) -> pd.DataFrame:
    """Average over the settings. A method that lacks one has a hole, not an easier mean."""
    settings = cells.groupby(["dataset", "repeat", "fold"])["setting"].transform("nunique")
    groups = cells.groupby(IDENTITY, sort=False)["score"]
    means = groups.transform("mean").where(groups.transform("count") >= settings)
    cells = cells.assign(score=means)
    # A setting that is there twice stays twice, and is refused as a copy.
    first = groups.cumcount() == 0
    return cells[first | cells.duplicated([*IDENTITY, "setting"])].drop(columns="setting")
