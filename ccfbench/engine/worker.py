"""A worker process: reads jobs from its parent, and never outlives it."""

import faulthandler
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
import warnings
from typing import Any, BinaryIO

from ccfbench.engine.scratch import Scratch

STARTED = "started"


def send(stream: Any, message: object) -> None:
    pickle.dump(message, stream, protocol=pickle.HIGHEST_PROTOCOL)
    stream.flush()


def _listen(source: BinaryIO, inbox: "queue.SimpleQueue[bytes]", scratch: Scratch) -> None:
    try:
        while True:
            inbox.put(pickle.load(source))
    finally:
        # The pipe closes when the parent dies, even by kill -9.
        time.sleep(0.1)  # Its locks are freed a moment later.
        scratch.remove_unless_held()
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


def serve(run: str) -> None:
    """Answer jobs until the parent goes away."""
    # The pipes move aside, so that a method that prints or reads input cannot corrupt them.
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    warnings.simplefilter("ignore")
    scratch = Scratch(run)
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(source, inbox, scratch), daemon=True).start()

    gc.disable()  # Until the first job has imported its libraries.
    from ccfbench.engine.work import perform

    while True:
        job = pickle.loads(inbox.get())
        send(sink, perform(job, scratch, lambda: send(sink, STARTED)))
