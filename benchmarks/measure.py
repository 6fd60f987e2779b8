"""Wall time, CPU time and peak memory of a whole command, and tables to print them in."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

import psutil

CCFBENCH = [sys.executable, "-m", "ccfbench"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str


def _memory(process):
    """Sum a process tree's proportional set sizes, so that a shared page counts once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                info = member.memory_full_info()
                total += getattr(info, "pss", info.rss)
    return total


def _childrens_cpu():
    return os.times().children_user + os.times().children_system


def measure(*command, interval=0.5):
    """Run a command to its end; raise with its output if it fails."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        began, cpu_before, peak = time.perf_counter(), _childrens_cpu(), 0
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(subprocess.TimeoutExpired, psutil.Error):
                process.wait(interval)
            if process.returncode is None:
                peak = max(peak, _memory(psutil.Process(process.pid)))
        seconds = time.perf_counter() - began
        log.seek(0)
        output = log.read()
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{output}")
    return Measured(seconds, _childrens_cpu() - cpu_before, peak / 1e9, output)


def print_table(header, rows):
    """Print a Markdown table, with every column but the first aligned right."""
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines), end="\n\n", flush=True)
