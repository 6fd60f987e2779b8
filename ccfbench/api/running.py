"""From a grid to a filled run folder."""

import re
import time
from collections.abc import Iterable
from pathlib import Path

from ccfbench.api.disk import explained_writes
from ccfbench.api.results import Results
from ccfbench.base.errors import UserError
from ccfbench.catalog import datasets
from ccfbench.data.durations import seconds
from ccfbench.plan.datasets import Source
from ccfbench.plan.grid import Grid
from ccfbench.plan.loading import load_grid
from ccfbench.plan.plan import Plan
from ccfbench.plan.scoring import method_name


class Watcher:
    """Hears what a run does. This one says nothing; the command line's prints."""

    def say(self, message: str) -> None:
        """Something that the user should know."""

    def loading(self, name: str) -> None:
        """A data set is being read."""

    def planned(self, plan: Plan) -> None:
        """The data are loaded and checked; fitting is about to start."""

    def progress(self, share: float, fits_left: int) -> None:
        """A job has ended."""


def default_folder(grid: Grid) -> Path:
    return Path("runs", re.sub(r"[^\w-]+", "-", grid.name).strip("-") or "grid")


def checked_plan(grid: Grid | str | Path, stock: bool) -> Plan:
    """Resolve a grid, and check now what only its report would otherwise trip over."""
    plan = Plan.of(load_grid(grid), stock)
    options = plan.grid.report
    options.check_templates()
    if plan.grid.control or options.methods:
        import pandas as pd

        from ccfbench.analysis.design import design_of, find_control, select

        methods = pd.DataFrame(
            {"method": method_name(model.name, threshold), "threshold": threshold, **model.labels}
            for model in plan.models
            for threshold in plan.scoring.thresholds
        )
        methods = select(methods, options.methods)
        if plan.grid.control:
            find_control(plan.grid.control, design_of(methods))
    return plan


def fetch_missing(sources: Iterable[Source], watcher: Watcher) -> dict[str, str]:
    """Fetch the data sets that are not stored. Return those that cannot be had, with why."""
    reasons = {}
    for name in datasets.missing(source.spec for source in sources):
        try:
            watcher.say("\n".join(datasets.fetch(name)))
        except UserError as error:
            reasons[name] = str(error)
    return reasons


def _obtain_data(plan: Plan, skip_missing: bool, watcher: Watcher) -> None:
    """Drop or refuse the data sets that cannot be had."""
    reasons = fetch_missing(plan.sources, watcher)
    present = [source for source in plan.sources if source.spec.use not in reasons]
    if reasons and not (skip_missing and present):
        built_in = "full-sim" if plan.grid.name == "full" else "quick"
        lines = [f"Nothing was fitted, because these data sets are missing: {', '.join(reasons)}."]
        lines += [f"- {reason}" for reason in reasons.values()]
        lines += ["These work without them:"]
        if present:
            lines += ["  the same command with --skip-missing    (the data sets that you have)"]
        else:
            lines += ["  --skip-missing, once one of the grid's data sets is stored"]
        lines += [f"  ccfbench run --grid {built_in}    (built-in, simulated data)"]
        raise UserError("\n".join(lines))
    if reasons:
        plan.warnings.append(f"Left out because their data are missing: {', '.join(reasons)}.")
    plan.sources = present


def _duration(value: str | float | None, name: str) -> float | None:
    length = seconds(value) if isinstance(value, str) else value
    if length is not None and not length > 0:
        raise UserError(f"`{name}` is {value!r}; it must be longer than 0.")
    return length


def run(
    grid: Grid | str | Path = "quick",
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    stock: bool = False,
    timeout: str | float | None = None,
    budget: str | float | None = None,
    skip_missing: bool = False,
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> Results:
    """Run a grid, reusing whatever is still valid in `out`.

    Parameters
    ----------
    grid
        A built-in grid's name, a TOML file, or a `Grid`.
    out
        The run folder; by default ``runs/<grid>``.
    jobs
        Worker processes, at most one a core; by default as many as cores and memory allow.
    stock
        Run the scikit-learn and imbalanced-learn classes in place of our fast ones.
    timeout
        Seconds, or a duration, after which one fit or one resampling is stopped.
    budget
        Seconds, or a duration such as ``"8h"``. No split is begun that would not end in time,
        apart from the first.
    skip_missing
        Leave out the data sets that are not stored and cannot be fetched.
    scheduler
        The address of a Dask scheduler to run on.

    Raises
    ------
    UserError
        For bad input, before anything is fitted. A method that fails does not raise: its cells
        have the status ``failed``.
    """
    from ccfbench.engine.runner import Limits, execute
    from ccfbench.store.folder import Folder

    began, watcher, allowed = time.monotonic(), watcher or Watcher(), _duration(budget, "budget")
    if jobs is not None and jobs < 1:
        raise UserError(f"`jobs` is {jobs}; give 1 or more, or leave it out to use every core.")
    limits = Limits(jobs, _duration(timeout, "timeout"), allowed and began + allowed, scheduler)
    plan = checked_plan(grid, stock)
    folder = Folder(default_folder(plan.grid) if out is None else Path(out).expanduser())
    with explained_writes(folder.path):
        folder.check_usable()
    _obtain_data(plan, skip_missing, watcher)
    plan.survey(load=True, loading=watcher.loading)
    with explained_writes(folder.path), folder.claimed():
        watcher.planned(plan)
        counts = execute(plan, folder, limits, watcher.progress)

        from ccfbench.store.run import Run

        finished = Run(folder)
        finished.write_results()
    return Results(finished, counts)
