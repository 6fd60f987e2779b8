"""Write the figures in the docs from the results in this folder.

A page marks a figure's place as ``<!-- NAME ARGUMENTS -->...<!-- end -->``, where NAME is one of
`FIGURES`. Markdown takes a line that starts with a mark for HTML, so only tables may start one.
"""

import re
import shlex
from pathlib import Path

import pandas as pd

from ccfbench.studies.verdicts import VERDICTS, tallies

HERE = Path(__file__).parent
PAGES = [HERE.parent / "README.md", *sorted(HERE.parent.glob("docs/*.md"))]
PLACE = re.compile(r"(?s)<!-- (.+?) -->.*?<!-- end -->")
LEAST_SECONDS_LISTED = 5


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n\n" + "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines) + "\n\n"


def declared(*words):
    """Return the declared comparisons that all the words name."""
    rows = pd.read_csv(HERE / "comparisons.csv")
    for word in words:
        rows = rows[rows[["question", "subject", "against", "data"]].eq(word).any(axis=1)]
    if rows.empty:
        raise LookupError(f"No comparison is named by {words}.")
    return rows


def number(value, digits=3, sign=""):
    return f"{value:{sign}z.{digits}f}".replace("-", "−")


def interval(row):
    return f"{number(row.difference, sign='+')} ({number(row.low)} to {number(row.high)})"


def gain(*words):
    (row,) = declared(*words).itertuples()
    return interval(row)


def span(*words):
    differences = declared(*words).difference
    return f"{number(differences.min(), 2)} to {number(differences.max(), 2)}"


def outcomes(*words):
    counts = declared(*words).verdict.value_counts()
    order = ("better", "worse", "equivalent", "inconclusive")
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in order if verdict in counts)


def papers():
    rivals = declared("papers").against.unique()
    rows = [
        [name, gain(name, "tuned", "european"), *(outcomes(name, rival) for rival in rivals)]
        for name in declared("papers").subject.unique()
    ]
    return table(["", "Gain over tuned, on `european`", *(f"Against {r}" for r in rivals)], rows)


def leaks():
    rows = []
    for name, each in declared("leaks").groupby("subject", sort=False):
        shown = gain(name, "xgboost", "european") if "european" in set(each.data) else ""
        rows.append([name, shown, span(name), outcomes(name).replace("better", "higher")])
    return table(["Leak", "XGBoost on `european`", "All cases", "Verdicts"], rows)


def published():
    return pd.read_csv(HERE / "studies" / "comparison.csv", keep_default_na=False)


def verdicts():
    numbers = published()
    rows = [
        [f"`{study}`", *tallies(each)["scores"].values()]
        for study, each in numbers.groupby("study")
    ]
    totals = [[f"All {what}", *counts.values()] for what, counts in tallies(numbers).items()]
    return table(["Scores of", *VERDICTS], rows + totals)


def count(what, verdict=None):
    """Count the published experiments, scores or facts: all, or those with a verdict."""
    counts = tallies(published())[what]
    return str(counts[verdict] if verdict else sum(counts.values()))


def costs():
    cells = pd.read_csv(HERE / "full" / "results.csv").query("status == 'ok'")
    crossed = cells[~cells.pipeline]
    parts = [
        crossed.query("sampler == 'smote'").assign(name=crossed.classifier),
        crossed.query("classifier == 'nb' and sampler != 'smote'").assign(name=crossed.sampler),
        cells[cells.pipeline].assign(name=cells.method.str.removeprefix("none + ")),
    ]
    seconds = pd.concat(parts).pivot_table("seconds", "name", "dataset", sort=False)
    seconds = seconds[seconds.max(axis=1) >= LEAST_SECONDS_LISTED]
    rows = seconds.sort_values("european", ascending=False).map("{:.1f}".format).itertuples()
    return table(["", *seconds.columns], [[f"`{name}`", *row] for name, *row in rows])


FIGURES = {f.__name__: f for f in (gain, span, outcomes, papers, leaks, verdicts, count, costs)}


def filled(text):
    """Return a page with its figures made afresh."""

    def place(found):
        name, *arguments = shlex.split(found[1])
        return f"<!-- {found[1]} -->{FIGURES[name](*arguments)}<!-- end -->"

    return PLACE.sub(place, text)


def main():
    for page in PAGES:
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8")
