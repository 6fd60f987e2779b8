"""Machines unlike ours. `tox -e oldest` runs these with xgboost-cpu."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
COLAB = {
    **{"pandas": "2.2.3", "numpy": "2.1.3", "scikit-learn": "1.6.1", "numba": "0.61.2"},
    **{"pyarrow": "18.1", "psutil": "5.9.5"},
}


def test_the_oldest_pins_are_the_lower_ends_of_our_ranges_and_include_colabs():
    ranges = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    lowest = dict(re.match(r"([\w-]+)>=([\d.]+)", each).groups() for each in ranges)
    text = (ROOT / "tests" / "oldest.txt").read_text("utf-8").replace("xgboost-cpu", "xgboost")
    assert dict(re.findall(r"^([\w-]+)==([\d.]+)", text, re.MULTILINE)) == lowest
    assert COLAB.items() <= lowest.items()


def test_each_librarys_methods_and_our_kernels_run(cli):
    options = ("--datasets", "sim-mixed", "--holdout", 0.3, "--tune", 2, "--classifiers")
    assert "0 skipped, 0 failed" in cli("run", *options, "lr,rf,knn,xgboost,lightgbm,mlp")
