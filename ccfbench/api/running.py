"""From a grid to a filled run folder."""

import contextlib
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ccfbench.api.agreement import agreement
from ccfbench.api.disk import explained_writes
from ccfbench.api.grids import ChosenGrid
from ccfbench.api.results import Results
from ccfbench.api.watching import Watcher, default_watcher
from ccfbench.base.durations import seconds
from ccfbench.base.errors import UserError
from ccfbench.catalog import datasets
from ccfbench.plan.datasets import Source
from ccfbench.plan.grid import Grid
from ccfbench.plan.plan import Plan
from ccfbench.plan.scoring import method_name

if TYPE_CHECKING:
    from ccfbench.execution.graph import Task
    from ccfbench.execution.ledger import Ledger
    from ccfbench.execution.outlook import Outlook
    from ccfbench.store.folder import Folder


def checked_plan(grid: ChosenGrid | Grid | str | Path, stock: bool) -> Plan:
    """Resolve a grid, and check now what only its report would otherwise trip over."""
    chosen = ChosenGrid.of(grid)
    plan = Plan.of(chosen.grid, stock or chosen.was_stock)
    options = plan.grid.report
    options.check_templates()
    if plan.grid.control or options.methods or options.no_worse_than:
        import pandas as pd

        from ccfbench.analysis.design import design_of, find_control, select

        methods = pd.DataFrame(
            {"method": method_name(model.name, threshold), "threshold": threshold, **model.labels}
            for model in plan.models
            for threshold in plan.scoring.thresholds
        )
        methods = select(methods, options.methods)
        for name in filter(None, [plan.grid.control, options.no_worse_than]):
            find_control(name, design_of(methods))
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


def obtain_data(plan: Plan, skip_missing: bool, watcher: Watcher) -> None:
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


def folders_to_reuse(paths: str | Path | Iterable[str | Path]) -> tuple["Folder", ...]:
    from ccfbench.store.folder import Folder
    from ccfbench.store.run import Run

    listed = [paths] if isinstance(paths, str | Path) else paths
    return tuple(Folder(Run.open(path).folder.root) for path in listed)


def _left_to_do(
    plan: Plan, folder: "Folder", others: tuple["Folder", ...]
) -> tuple["Ledger", list["Task"], "Outlook"]:
    from ccfbench.execution.graph import TaskGraph
    from ccfbench.execution.ledger import Ledger
    from ccfbench.execution.outlook import outlook

    ledger = Ledger(plan, folder, others)
    return ledger, TaskGraph(plan, ledger.work).tasks(), outlook(ledger)


def look_ahead(
    plan: Plan, out: Path, reuse: str | Path | Iterable[str | Path]
) -> tuple[list["Task"], "Outlook"]:
    """Return what a run of a loaded plan would do in a folder, without writing to it."""
    from ccfbench.store.folder import Folder

    _, tasks, ahead = _left_to_do(plan, Folder(out), folders_to_reuse(reuse))
    return tasks, ahead


def _set_aside(folder: "Folder", ahead: "Outlook", watcher: Watcher) -> None:
    """Keep the folder's earlier grid reachable if this one lacks some of its results."""
    if ahead.dropped == 0:
        return
    place = folder.set_aside()
    if ahead.dropped is not None:
        watcher.say(
            f"This grid lacks {ahead.dropped:,} finished cells of the last run here. That run is "
            f"kept as {place}, which `ccfbench report` opens."
        )


def run(
    grid: ChosenGrid | Grid | str | Path = "quick",
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    stock: bool = False,
    timeout: str | float | None = None,
    budget: str | float | None = None,
    skip_missing: bool = False,
    scheduler: str | None = None,
    reuse: str | Path | Iterable[str | Path] = (),
    watcher: Watcher | None = None,
) -> Results:
    """Run a grid, reusing whatever is still valid in `out`.

    Parameters
    ----------
    grid
        A built-in grid's name, a TOML file, a `Grid`, or a run folder to run again. A grid
        that names code runs that code.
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
    reuse
        Other run folders, such as a co-author's, whose valid results are copied.

    Raises
    ------
    UserError
        For bad input, before anything is fitted. A method that fails does not raise: its cells
        have the status ``failed``.
    """
    from ccfbench.execution.starting import Limits, head_start, start_executor
    from ccfbench.store.folder import Folder

    allowed = _duration(budget, "budget")
    deadline = None if allowed is None else time.monotonic() + allowed
    watcher = watcher or default_watcher()
    if jobs is not None and jobs < 1:
        raise UserError(f"`jobs` is {jobs}; give 1 or more, or leave it out to use every core.")
    limits = Limits(jobs, _duration(timeout, "timeout"), deadline, scheduler)
    chosen, others = ChosenGrid.of(grid), folders_to_reuse(reuse)
    plan = checked_plan(chosen, stock)
    folder = Folder(chosen.folder(out))
    with explained_writes(folder.path):
        folder.check_usable()
    obtain_data(plan, skip_missing, watcher)
    with contextlib.ExitStack() as stack:
        executor = None
        if scheduler is None and not others and not folder.is_ours():
            # There is surely work, so the workers can start up while the data are read.
            executor = stack.enter_context(contextlib.closing(start_executor(plan, limits)))
        plan.survey(load=True, loading=watcher.loading)
        stack.enter_context(explained_writes(folder.path))
        stack.enter_context(folder.claimed())
        if executor:
            head_start(plan, executor)

        from ccfbench.execution.runner import execute
        from ccfbench.store.run import Run

        ledger, tasks, ahead = _left_to_do(plan, folder, others)
        watcher.planned(plan, tasks, ahead)
        if tasks and executor is None:
            executor = stack.enter_context(contextlib.closing(start_executor(plan, limits)))
        _set_aside(folder, ahead, watcher)
        index = execute(plan, ledger, tasks, executor, limits.deadline, watcher.progress)
        finished = Run(folder, index, plan.grid)
        finished.write_results(replace=True)
    if chosen.earlier:
        watcher.say(agreement(chosen.earlier, finished))
    return Results(finished, ledger.tally())
