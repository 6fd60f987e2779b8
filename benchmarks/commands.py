"""CPU seconds of every command and of its Python twin, on a small and a large input."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import CCFBENCH, measure, print_table

from ccfbench.catalog import datasets
from ccfbench.data.simulate.simulation import Simulation
from ccfbench.data.simulate.simulator import simulate

# Transactions; the methods, data sets and folds of the score table; claims to check.
SIZES = {"small": (4000, (5, 12, 1), 3), "large": (500_000, (150, 40, 10), 500)}
OWN = ["--target", "fraud", "--time", "time", "--amount", "amount", "--entity", "card"]
OWN += ["--date-format", "%d.%m.%Y %H:%M"]
METHODS = ["--samplers", "none", "--classifiers", "lr,xgboost", "--folds", "3"]
GRID = """
roles = {"target": "fraud", "time": "time", "amount": "amount", "entity": "card"}
data = {"data": "export.parquet", **roles}
grid = ccfbench.Grid(datasets=[data], classifiers=["lr", "xgboost"], split={"folds": 3}, tune=%d)
"""
STUDY = {
    "study.toml": 'title = "Timed"\ngrids = ["grid.toml"]',
    "grid.toml": 'datasets = ["transdata"]\nsamplers = ["none", "rus"]\nclassifiers = ["lr", "dt"]'
    "\n[split]\nholdout = 0.3",
    "published.csv": "table,classifier,sampler,metric,value\n1,lr,rus,f1,0.5\n1,dt,none,f1,0.5",
}


def python(code):
    return [sys.executable, "-c", f"import ccfbench\n{code}"]


RUN = [*CCFBENCH, "run", "--data", "export.csv", *OWN, *METHODS]
# Each command, and its twin in Python if it has one. `run` builds history features.
COMMANDS = {
    "init": ([*CCFBENCH, "init", "starter"], None),
    "data add": ([*CCFBENCH, "data", "add", "transdata", "transdata.csv"], None),
    "audit": ([*CCFBENCH, "audit", "export.csv", *OWN], None),
    "plan": ([*CCFBENCH, "plan", "--data", "export.csv", *OWN], None),
    "run": ([*RUN, "--out", "own"], GRID % 0 + "ccfbench.run(grid, 'python')"),
    "run, again": ([*RUN, "--out", "own"], GRID % 0 + "ccfbench.run(grid, 'python')"),
    "run --tune 4": (
        [*RUN, "--tune", "4", "--out", "tuned"],
        GRID % 4 + "ccfbench.run(grid, 'twin')",
    ),
    "report": ([*CCFBENCH, "report", "own"], "ccfbench.load('python').report()"),
    "fit": (
        [*CCFBENCH, "fit", "own", "--method", "none + xgboost", "--out", "own.model"],
        "ccfbench.fit('python', 'none + xgboost', 'python.model')",
    ),
    "predict": (
        [*CCFBENCH, "predict", "own.model", "export.csv", "--out", "scored.csv"],
        "ccfbench.predict('python.model', 'export.parquet')",
    ),
    "compare": ([*CCFBENCH, "compare", "scores.csv"], "ccfbench.compare('scores.csv')"),
    "check": (
        [*CCFBENCH, "check", "claims.csv", "--dataset", "european"],
        "ccfbench.check('claims.csv', dataset='european')",
    ),
    "reproduce": ([*CCFBENCH, "reproduce", "study"], "ccfbench.reproduce('study', 'study-twin')"),
}


def write_inputs(rows, shape, claims):
    """Write a bank's export in a continental format, scores, claims, and a study with its data."""
    rng = np.random.default_rng(rows)
    table = simulate(Simulation(rows=rows, days=120, fraud_rate=0.03, missing=0.03, seed=rows))
    table["time"] = pd.to_datetime(table["time"], unit="s", origin="2025-03-01")
    table.to_parquet("export.parquet")
    table["fraud"] = table["fraud"].map({0: "nein", 1: "ja"})
    table.to_csv("export.csv", sep=";", decimal=",", date_format=OWN[-1], index=False)

    names = list(datasets.definition("transdata").columns)
    values = np.hstack([rng.lognormal(size=(rows, 3)), rng.random((rows, 4)) < 0.4])
    fraud = np.log(values[:, :3]).sum(axis=1) + rng.normal(size=rows) > 2.8
    pd.DataFrame(np.column_stack([values, fraud]), columns=names).to_csv("transdata.csv")

    levels = [[f"{kind}{i}" for i in range(n)] for kind, n in zip("mdf", shape, strict=True)]
    index = pd.MultiIndex.from_product(levels, names=["method", "dataset", "fold"])
    scores = 0.5 + 0.001 * index.codes[0] + rng.normal(0, 0.03, len(index))
    pd.Series(scores, index, name="score").to_csv("scores.csv")

    # Every other claim has a wrong accuracy, and must be searched for in vain.
    caught, alarms = rng.integers(60, 95, claims), rng.integers(3, 60, claims)
    errors = 98 - caught + alarms + np.arange(claims) % 2 * 300
    printed = {
        "accuracy": 1 - errors / 56_962,
        "precision": caught / (caught + alarms),
        "recall": caught / 98,
    }
    pd.DataFrame(printed).to_csv("claims.csv", index=False, float_format="%.4f")

    Path("study").mkdir()
    for name, text in STUDY.items():
        Path("study", name).write_text(text, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--keep", type=Path, help="a new folder to leave the inputs and outputs in")
    options, seconds = parser.parse_args(), {name: [] for name in COMMANDS}
    start = Path.cwd()
    with tempfile.TemporaryDirectory() as temporary:
        for size in options.sizes:
            folder = start / (options.keep or temporary) / size
            folder.mkdir(parents=True)
            os.chdir(folder)
            os.environ["CCFBENCH_HOME"] = str(folder / "home")
            write_inputs(*SIZES[size])
            for name, (command, twin) in COMMANDS.items():
                seconds[name].append(f"{measure(*command).cpu_seconds:.1f}")
                seconds[name].append(f"{measure(*python(twin)).cpu_seconds:.1f}" if twin else "")
        os.chdir(start)
    header = [f"{size.capitalize()}{way}" for size in options.sizes for way in ("", ", Python")]
    print_table(["Command", *header], [[f"`{name}`", *row] for name, row in seconds.items()])


if __name__ == "__main__":
    main()
