"""Rerun what this folder holds, copy the results here, and rewrite the figures in the docs."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import draw_findings
import reference_ranges
import write_figures
from compare_declared import comparisons

from ccfbench.claims import reference

HERE = Path(__file__).parent
WITH_REPORT = ("report.html", "results.csv")
# By folder: the command that fills it, and the files to keep.
PARTS = {
    "suite": (["run", "--grid", "suite"], WITH_REPORT),
    "findings": (["run", "--grid", "findings"], WITH_REPORT),
    "full": (["run", "--grid", "full", "--holdout", "0.2"], WITH_REPORT),
    "studies": (["reproduce", "all"], ("report.html", "comparison.csv", "*/report.html")),
    **{g.stem: (["run", "--grid", g], ["results.csv"]) for g in sorted(HERE.glob("grids/*.toml"))},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="*", choices=PARTS, default=PARTS, help="run these; the rest must be done"
    )
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where cells are kept")
    options = parser.parse_args()
    for name, (command, kept) in PARTS.items():
        out = options.runs / name
        if name in options.only:
            subprocess.run([sys.executable, "-m", "ccfbench", *command, "--out", out], check=True)
        for file in (file for pattern in kept for file in out.glob(pattern)):
            copy = HERE / name / file.relative_to(out)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    declared = comparisons(options.runs)
    declared.to_csv(HERE / "comparisons.csv", index=False, float_format="%.5f", lineterminator="\n")
    reference.FILE.write_text(reference_ranges.table(), encoding="utf-8")
    write_figures.main()
    draw_findings.main()


if __name__ == "__main__":
    main()
