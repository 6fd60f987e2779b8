"""The ranges that `ccfbench check` sets a claim beside, from `suite` and `findings`."""

from pathlib import Path

import pandas as pd

from ccfbench.catalog import datasets
from ccfbench.claims.claim import SCORES

RESULTS = [Path(__file__).parent / name / "results.csv" for name in ("suite", "findings")]


def ranges_of(name, cells):
    means = cells.groupby("method")[list(SCORES)].mean()
    for score in SCORES:
        yield {
            "dataset": name,
            "score": score,
            "methods": len(means),
            "lowest": means[score].min(),
            "median": means[score].median(),
            "highest": means[score].max(),
            "best_fold": cells[score].max(),
        }


def on_all_rows(results):
    """Yield the cells of each data set that a run cross-validates whole."""
    for name, cells in results.query("status == 'ok' and protocol == 'honest'").groupby("dataset"):
        tested = cells.groupby(["method", "repeat"]).n_test.sum().max()
        if tested == datasets.definition(name).labelled:
            yield cells


def table():
    """Return the file's text."""
    whole = pd.concat(cells for file in RESULTS for cells in on_all_rows(pd.read_csv(file)))
    rows = [row for name, cells in whole.groupby("dataset") for row in ranges_of(name, cells)]
    return pd.DataFrame(rows).to_csv(index=False, float_format="%.6f", lineterminator="\n")
