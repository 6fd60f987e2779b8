"""Rerun what this folder holds, and copy the reports here. Cells stay under runs/."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
OF_A_RUN = ("report.html", "results.csv", "stats.json")
# By folder: the command that fills it, and the files to keep.
PARTS = {
    "core": (["run", "--grid", "core"], OF_A_RUN),
    "findings": (["run", "--grid", "findings"], OF_A_RUN),
    "studies": (["reproduce", "all"], ("report.html", "comparison.csv", "*/report.html")),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where cells are kept")
    options = parser.parse_args()
    for name in options.only:
        (command, kept), out = PARTS[name], options.runs / name
        subprocess.run([sys.executable, "-m", "ccfbench", *command, "--out", out], check=True)
        for file in (file for pattern in kept for file in out.glob(pattern)):
            copy = HERE / name / file.relative_to(out)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


if __name__ == "__main__":
    main()
