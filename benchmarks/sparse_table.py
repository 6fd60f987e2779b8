"""Write a table like a device and identity log: 150 mostly empty columns, half of them text.

python benchmarks/sparse_table.py sparse.csv [--rows 90000] [--seed 0]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit


def sparse_table(rows: int, seed: int) -> pd.DataFrame:
    """Columns are 5 to 40% filled, in blocks of five. Every tenth says something of fraud."""
    rng = np.random.default_rng(seed)
    columns, risk = {}, np.zeros(rows)
    for index in range(150):
        if index % 5 == 0:
            filled = rng.random(rows) < rng.uniform(0.05, 0.4)
        if index % 2:
            levels = rng.choice([3, 8, 30, 400])
            codes = (rng.zipf(1.4, rows) - 1) % levels
            values, effect = (
                np.char.add("level ", codes.astype(str)),
                rng.normal(size=levels)[codes],
            )
        else:
            effect = rng.normal(size=rows)
            values = np.exp(effect).round(2)
        columns[f"field {index}"] = pd.Series(values).where(filled)
        if index % 20 < 2:
            risk += np.where(filled, effect, 0)
    return pd.DataFrame(columns | {"fraud": (rng.random(rows) < expit(risk - 5)).astype(int)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file")
    parser.add_argument("--rows", type=int, default=90_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sparse_table(options.rows, options.seed).to_csv(options.file, index=False)
