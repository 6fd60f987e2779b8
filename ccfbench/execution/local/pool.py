"""A worker process seen from outside: it can hang, crash or be killed, and costs one job.

Pools such as loky's will not do here: they cannot start inside a Dask worker, and their
processes outlive a parent that is killed.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading

from ccfbench.base.files import without_folders
from ccfbench.execution.jobs import Failure, Outcome
from ccfbench.execution.local.janitor import Janitor, child_environment, kill_with_children
from ccfbench.execution.local.worker import STARTED, send
from ccfbench.pipeline.scratch import Scratch, remove_abandoned

THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT"),
)
OUTPUT_KEPT = 6000


class WorkerProcess:
    """A fresh interpreter, never a fork: a forked child of a process that used OpenMP can hang."""

    def __init__(self, scratch: Scratch, janitor: Janitor) -> None:
        self.scratch, self.closed, self._janitor = scratch, False, janitor
        self._starting = threading.Lock()
        self._start()

    def _start(self) -> None:
        code = f"from ccfbench.execution.local.worker import serve; serve({self.scratch.run!r})"
        settings = dict.fromkeys(THREAD_LIMITS, "1") | {"PYTHONHASHSEED": "0"}
        self._output = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            env=child_environment(self.scratch) | settings,
            # Ctrl-C then reaches the parent alone, and one signal ends whatever a method started.
            process_group=None if sys.platform == "win32" else 0,
        )
        self._janitor.watch(self._process.pid)

    def _kill(self) -> None:
        kill_with_children(self._process.pid)

    def _reap(self) -> str:
        """Wait for the process to end, and return the last of what it printed."""
        self._kill()
        self._janitor.forget(self._process.pid)
        with contextlib.suppress(OSError):
            self._process.__exit__(None, None, None)
        with self._output as output:
            output.seek(max(0, output.seek(0, os.SEEK_END) - OUTPUT_KEPT))
            return without_folders(output.read().decode(errors="replace"))

    def run(self, job: bytes, timeout: float | None) -> Outcome:
        """Return a pickled job's outcome. The clock starts once its code is imported."""
        late = threading.Event()

        def stop() -> None:
            late.set()
            self._kill()

        timer = threading.Timer(timeout or 0, stop)
        if self._process.poll() is not None:
            self._restart()
        assert self._process.stdout is not None
        try:
            send(self._process.stdin, job)
            reply = pickle.load(self._process.stdout)
            if reply == STARTED:
                if timeout:
                    timer.start()
                reply = pickle.load(self._process.stdout)
            return reply  # type: ignore[no-any-return]
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            process, output = self._process, self._restart()
            if late.is_set():
                return Failure("timeout", f"Stopped after the time limit of {timeout:g} s.", output)
            return Failure("failed", _death(process.returncode), output)
        finally:
            timer.cancel()

    def _restart(self) -> str:
        with self._starting:
            if self.closed:
                return ""
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)  # For its own exit code, not that of our kill.
            output = self._reap()
            self._start()
            return output

    def close(self) -> None:
        with self._starting:
            if not self.closed:
                self.closed = True
                self._reap()


class WorkerPool:
    """The worker processes of one machine or Dask worker, with their scratch folder."""

    def __init__(self, scratch: Scratch, size: int) -> None:
        remove_abandoned()
        self.scratch, self._holder = scratch, scratch.hold()
        self._janitor = Janitor(scratch)
        self._workers = [WorkerProcess(scratch, self._janitor) for _ in range(size)]
        self._idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def run(self, job: bytes, timeout: float | None) -> Outcome:
        """Run a job on an idle worker; callable from several threads."""
        worker = self._idle.get()
        try:
            return worker.run(job, timeout)
        except OSError as error:
            return Failure("fatal", f"Cannot start a worker process: {error}.")
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._janitor.dismiss()
        self._holder.release()
        self.scratch.remove_unless_held()


def _death(code: int | None) -> str:
    if code is None or code >= 0:
        return f"The worker process died with exit code {code}."
    number = -code
    # Real-time signals have no name.
    name = {known.value: known.name for known in signal.Signals}.get(number, "unnamed")
    message = f"The worker process was killed by signal {number} ({name})."
    if name == "SIGKILL":
        message += " The system does this when memory runs out; try fewer --jobs."
    return message
