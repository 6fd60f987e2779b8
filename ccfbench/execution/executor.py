"""What the scheduler asks of an executor, and the one that uses this machine."""

import pickle
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Protocol

from ccfbench.base.errors import UserError
from ccfbench.execution import resources
from ccfbench.execution.local.pool import WorkerPool
from ccfbench.pipeline.scratch import Scratch

if TYPE_CHECKING:
    from ccfbench.data.dataset import Dataset
    from ccfbench.execution.jobs import Job, Outcome


class Executor(Protocol):
    """Runs jobs somewhere.

    Attributes
    ----------
    slots
        How many jobs it can run at once.
    memory
        The bytes that running jobs may take together.
    shares_cores
        Whether one job can use the cores of several slots.
    """

    shares_cores: bool

    @property
    def memory(self) -> float: ...

    @property
    def slots(self) -> int: ...

    def provide(self, digest: str, dataset: "Dataset") -> None:
        """Make a data set available to every worker."""

    def submit(self, job: "Job") -> "Future[Outcome]":
        """Start a job."""

    def release(self, keys: list[str]) -> None:
        """Delete stages that no job needs any more."""

    def check(self) -> None:
        """Raise if the submitted jobs can no longer end."""

    def close(self) -> None:
        """Stop every job at once and clean up."""


class LocalExecutor:
    """One worker process per slot, each driven by a thread."""

    # On macOS, threaded XGBoost can crash beside a plug-in's copy of OpenMP, such as torch's.
    shares_cores = sys.platform != "darwin"

    def __init__(self, jobs: int | None, timeout: float | None) -> None:
        self.slots, self._timeout = resources.worker_count(jobs), timeout
        self.memory = resources.memory() - resources.PROCESS_BYTES * self.slots
        self._pool = WorkerPool(Scratch.new(), self.slots)
        self._threads = ThreadPoolExecutor(self.slots)

    def provide(self, digest: str, dataset: "Dataset") -> None:
        try:
            if not (self._pool.scratch.path / digest).exists():
                self._pool.scratch.put(digest, dataset)
        except OSError as error:
            raise UserError(self._pool.scratch.full_message(error)) from error

    def submit(self, job: "Job") -> "Future[Outcome]":
        return self._threads.submit(self._pool.run, pickle.dumps(job), self._timeout)

    def release(self, keys: list[str]) -> None:
        self._pool.scratch.release(keys)

    def check(self) -> None:
        """A worker that dies is replaced, so every job ends."""

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)
