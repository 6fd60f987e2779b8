"""What runs inside Dask's own processes."""

import asyncio
import pickle
import platform
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from distributed import Reschedule, SchedulerPlugin, WorkerPlugin, get_worker

from ccfbench.base.digests import digest
from ccfbench.catalog.code import version
from ccfbench.data.dataset import Dataset
from ccfbench.execution.local.pool import WorkerPool
from ccfbench.pipeline.scratch import Scratch

# The packages whose code runs in a worker.
WORKER_LAYERS = (
    *("base", "metrics", "methods", "data", "catalog"),
    *("plan", "pipeline", "store", "execution"),
)

_pools: dict[str, WorkerPool] = {}
_cleanups: set["asyncio.Task[None]"] = set()


def tag(scratch: Scratch) -> str:
    """Name one run's plugins, and the Dask resource that only its accepted workers have."""
    return f"ccfbench-{scratch.run}"


def environment(libraries: Iterable[str]) -> dict[str, str]:
    """Return what must be equal on every machine of a run."""
    package = Path(__file__).parents[2]
    files = sorted(file for layer in WORKER_LAYERS for file in (package / layer).rglob("*.py"))
    return {name: version(name) for name in libraries} | {
        "ccfbench's source": digest(sorted(file.read_text(encoding="utf-8") for file in files))[:8],
        "Python": ".".join(platform.python_version_tuple()[:2]),
    }


def differences(expected: dict[str, str]) -> str:
    found = environment(expected)
    return "; ".join(
        f"{name} is {found[name]} there and {wanted} here"
        for name, wanted in expected.items()
        if found[name] != wanted
    )


@dataclass
class Site(WorkerPlugin):
    """Starts a pool in each worker whose versions match, whenever that worker joins."""

    scratch: Scratch
    expected: dict[str, str]

    async def setup(self, worker: Any) -> None:
        if why := differences(self.expected):
            worker.log_event(
                "warn",
                {
                    "message": f"ccfbench refuses {worker.address}: {why}",
                    "category": pickle.dumps(UserWarning),
                },
            )
            return
        _pools[tag(self.scratch)] = WorkerPool(self.scratch, worker.state.nthreads)
        await worker.set_resources(**{tag(self.scratch): worker.state.nthreads})

    def teardown(self, worker: Any) -> None:
        if pool := _pools.pop(tag(self.scratch), None):
            pool.close()


class Shipment(WorkerPlugin):
    """Puts one data set in the scratch folder of each accepted worker."""

    def __init__(self, scratch: Scratch, key: str, dataset: Dataset) -> None:
        self.scratch, self.key = scratch, key
        self.dataset: Dataset | None = dataset

    def setup(self, worker: Any) -> None:
        if tag(self.scratch) in _pools and not (self.scratch.path / self.key).exists():
            self.scratch.put(self.key, self.dataset)
        self.dataset = None


@dataclass
class Janitor(SchedulerPlugin):
    """Removes a run's plugins, and so its processes and data, however its client ends."""

    client: str
    tag: str

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            task = asyncio.create_task(self._clean(scheduler))
            _cleanups.add(task)
            task.add_done_callback(_cleanups.discard)

    async def _clean(self, scheduler: Any) -> None:
        scheduler.remove_plugin(self.tag)
        for name in [name for name in scheduler.worker_plugins if name.startswith(self.tag)]:
            await scheduler.unregister_worker_plugin(None, name)


def run_job(run: str, job: bytes, timeout: float | None) -> bytes:
    """Run a job in one of this worker's own processes, where a crash or a hang costs one cell."""
    outcome = _pools[run].run(job, timeout) if run in _pools else None
    if run not in _pools or get_worker().status.name not in ("running", "paused"):
        # The worker is shutting down and took the job with it; that is not the method's failure.
        raise Reschedule
    return pickle.dumps(outcome)
