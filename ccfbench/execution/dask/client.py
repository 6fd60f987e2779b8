"""The executor for a Dask cluster. Its workers need ccfbench, and no shared file system."""

import contextlib
import logging
import math
import pickle
import time
import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ccfbench.base.errors import UserError
from ccfbench.data.dataset import Dataset
from ccfbench.execution.jobs import Failure, Job, Outcome
from ccfbench.pipeline.scratch import Scratch

try:
    import distributed

    from ccfbench.execution.dask import remote
except ImportError as error:
    raise UserError(
        '--scheduler needs Dask. Install the `cluster` extra: pip install ".[cluster]".'
    ) from error

CONNECT_SECONDS, WORKER_WAIT_SECONDS, REFRESH_SECONDS = 10, 600, 2
REPLACEMENT_SECONDS = 30  # How long a run waits once its last worker is gone.


class ClusterExecutor:
    """Sends the same jobs as the local executor to worker pools that live in Dask workers."""

    shares_cores = False

    def __init__(
        self, address: str, timeout: float | None, deadline: float | None, libraries: dict[str, str]
    ) -> None:
        self._scratch, self._timeout = Scratch.new(), timeout
        self._tag = remote.tag(self._scratch)
        self._plugins: list[str] = []
        self._futures: set[Any] = set()
        self._enrolled: list[dict[str, Any]] = []
        self._seen_at, self._last_worker_at = -math.inf, time.monotonic()
        self._deadline = deadline
        self._background = ThreadPoolExecutor(1)
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            with warnings.catch_warnings(action="ignore"):  # We check versions ourselves.
                self._client = distributed.Client(
                    address, timeout=CONNECT_SECONDS, set_as_default=False
                )
        except (OSError, ValueError) as error:
            raise UserError(
                f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, and "
                "give the address that it prints, such as tcp://HOST:8786."
            ) from error
        try:
            self._enrol(remote.environment(libraries))
        except BaseException:
            self.close()
            raise

    def _enrol(self, expected: dict[str, str]) -> None:
        if not self._client.nthreads():
            logging.getLogger("ccfbench").warning("Waiting for a Dask worker to join...")
        try:
            self._client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise UserError(
                "No Dask worker joined. Start one with `dask worker ADDRESS`."
            ) from None
        found = self._client.run(remote.differences, expected, on_error="return")
        if refused := [f"  {worker}: {why}" for worker, why in found.items() if why]:
            raise UserError(
                "These Dask workers are refused, because other versions could give other numbers. "
                "Install the same versions there, or stop them.\n" + "\n".join(refused)
            )
        self._client.register_plugin(remote.Janitor(self._client.id, self._tag), name=self._tag)
        self._register(remote.Site(self._scratch, expected), self._tag)

    def _register(self, plugin: distributed.WorkerPlugin, name: str) -> None:
        self._plugins.append(name)
        self._client.register_plugin(plugin, name=name)

    def _workers(self) -> list[dict[str, Any]]:
        if time.monotonic() - self._seen_at > REFRESH_SECONDS:
            workers = self._client.scheduler_info(n_workers=-1).get("workers", {}).values()
            self._enrolled = [worker for worker in workers if self._tag in worker["resources"]]
            self._seen_at = time.monotonic()
        return self._enrolled

    @property
    def slots(self) -> int:
        return max(1, sum(worker["nthreads"] for worker in self._workers()))

    @property
    def memory(self) -> float:
        return float(sum(worker["memory_limit"] or float("inf") for worker in self._workers()))

    def provide(self, digest: str, dataset: Dataset) -> None:
        # As a plugin, the data also reach each worker that joins later, once.
        try:
            self._register(remote.Shipment(self._scratch, digest, dataset), f"{self._tag}-{digest}")
        except OSError as error:
            raise UserError(f"On a Dask worker: {self._scratch.full_message(error)}") from error

    def submit(self, job: Job) -> "Future[Outcome]":
        result: Future[Outcome] = Future()

        def finished(future: Any) -> None:
            self._futures.discard(future)
            try:
                result.set_result(pickle.loads(future.result()))
            except distributed.KilledWorker:
                result.set_result(Failure("failed", "Each Dask worker that took this cell died."))
            except BaseException as error:
                reason = f"The cluster was lost ({error!r}). Run the same command to resume."
                result.set_result(Failure("fatal", reason))

        future = self._client.submit(
            remote.run_job,
            self._tag,
            pickle.dumps(job),
            self._timeout,
            pure=False,
            resources={self._tag: 1},
        )
        self._futures.add(future)
        future.add_done_callback(finished)
        return result

    def release(self, keys: list[str]) -> None:
        self._background.submit(self._client.run, self._scratch.release, keys, on_error="ignore")

    def check(self) -> None:
        now = time.monotonic()
        if self._workers():
            self._last_worker_at = now
        elif now > min(self._last_worker_at + REPLACEMENT_SECONDS, self._deadline or math.inf):
            raise UserError(
                "The cluster has no worker left. Finished cells are kept: start a worker, then "
                "run the same command to resume."
            )

    def close(self) -> None:
        self._background.shutdown(wait=False, cancel_futures=True)
        if self._client.status == "running":
            with contextlib.suppress(OSError, ValueError):
                self._client.cancel(list(self._futures))
                for name in reversed(self._plugins):
                    self._client.unregister_worker_plugin(name)
        self._client.close()
