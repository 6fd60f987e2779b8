"""The files of a run folder, and the lock that gives it to one run at a time."""

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from ccfbench.base.errors import UserError
from ccfbench.base.files import PARTIAL_SUFFIX, write_text
from ccfbench.store import archive
from ccfbench.store.records import Index, Record

FORMAT_VERSION = 2
INDEX, LOCK, EARLIER = "index.npz", ".ccfbench.lock", "earlier"
# What describes one grid, in either format. Its results lie in `RESULTS`, which grids share.
DESCRIPTION = ("manifest.json", INDEX, "cells/index.json", "results.csv")
RESULTS = ("cells", "evaluations", "splits")
OUR_NAMES = (*DESCRIPTION, *RESULTS, "stats.json", "report.html", "latex", EARLIER, "code")
KEY = re.compile(r"[0-9a-f]{32}")

R = TypeVar("R", bound=Record)


class Folder:
    """Reads and writes one run folder.

    Attributes
    ----------
    root
        Where the results lie: `path`, or for an earlier grid the folder that it was moved within.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        resolved = path.resolve()
        is_earlier = resolved.parent.name == EARLIER and resolved.name.isdigit()
        self.root = resolved.parents[1] if is_earlier else path

    def file(self, kind: type[Record], key: str) -> Path:
        if not KEY.fullmatch(key):
            raise UserError(
                f"{self.path} lists {key!r}, which is no result's key. Run the grid again."
            )
        shard = "" if kind.directory == "splits" else key[:2]
        return self.root / kind.directory / shard / f"{key}.npz"

    def has(self, kind: type[Record], key: str) -> bool:
        """Whether a record is there, and whole."""
        return self.read(kind, key, arrays=False) is not None

    def read(self, kind: type[R], key: str, arrays: bool = True) -> R | None:
        """Return a record; None if its file is missing or damaged."""
        return _read(kind, self.file(kind, key), arrays)

    def write(self, key: str, record: Record) -> None:
        _write(self.file(type(record), key), record)

    def index(self) -> Index | None:
        return _read(Index, self.path / INDEX, arrays=False)

    def describe(self, index: Index) -> None:
        """Record which grid the folder now stands for. manifest.json is a copy, for people."""
        _write(self.path / INDEX, index)
        (self.path / "cells" / "index.json").unlink(missing_ok=True)
        text = json.dumps(index.manifest, indent=1, ensure_ascii=False)
        write_text(self.path / "manifest.json", text)

    def manifest(self) -> dict[str, Any] | None:
        """Return manifest.json, or None if ccfbench wrote none here. A newer format is refused."""
        manifest = read_json(self.path / "manifest.json")
        if not isinstance(manifest, dict) or not {"format_version", "grid"} <= manifest.keys():
            return None
        if manifest["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise UserError(
                f"{self.path} has run folder format {manifest['format_version']} (format_version), "
                f"and this ccfbench reads formats up to {FORMAT_VERSION}. Upgrade ccfbench to "
                "open it, or choose another folder."
            )
        return manifest

    def is_ours(self) -> bool:
        marks = (LOCK, INDEX, "cells/index.json")
        return self.manifest() is not None or any((self.path / name).exists() for name in marks)

    def check_usable(self) -> None:
        """Raise if a run here would overwrite somebody's files."""
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file. Give --out a folder.")
        if self.root != self.path:
            raise UserError(f"{self.path} keeps an earlier grid's results. Give --out {self.root}.")
        taken = [name for name in OUR_NAMES if (self.path / name).exists()]
        if taken and not self.is_ours():
            raise UserError(
                f"{self.path} is not a run folder, and a run would overwrite its "
                f"{', '.join(taken)}. Choose another --out."
            )

    def set_aside(self) -> Path:
        """Move the present grid's description to a folder that opens as a run of its own."""
        places = (self.path / EARLIER / str(number) for number in itertools.count(1))
        place = next(place for place in places if not place.exists())
        for name in DESCRIPTION:
            if (self.path / name).exists():
                (place / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).replace(place / name)
        return place

    def _lock(self) -> BaseFileLock:
        return FileLock(self.path / LOCK, blocking=False)

    def busy(self) -> bool:
        """Whether a run is writing here now."""
        try:
            with self._lock():
                return False
        except Timeout:
            return True

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder for one run. The system frees the lock however the process ends."""
        self.check_usable()
        self.path.mkdir(parents=True, exist_ok=True)
        lock = self._lock()
        try:
            lock.acquire()
        except Timeout:
            raise UserError(
                f"{self.path} is busy: another run is writing to it. Wait for that run, or choose "
                "another --out. `ccfbench report` shows its results so far. If no run is going, "
                f"this disk keeps no locks: delete {self.path / LOCK}."
            ) from None
        try:
            self._remove_partial_files()
            yield
        finally:
            lock.release()

    def _remove_partial_files(self) -> None:
        """Delete what a killed run had only begun to write."""
        pattern = f".{'[0-9a-f]' * 32}{PARTIAL_SUFFIX}"
        leftovers = list(self.path.glob(pattern))
        for name in (*RESULTS, "latex", "code"):
            leftovers += (self.path / name).rglob(pattern)
        for file in leftovers:
            file.unlink()


def _write(path: Path, record: Record) -> None:
    # The JSON is named as the file is, so that a file under another's name counts as damaged.
    archive.write(path, {path.stem: record.model_dump_json().encode(), **record.arrays})


def _read(kind: type[R], path: Path, arrays: bool) -> R | None:
    members = archive.read(path, None if arrays else [path.stem])
    if members is None or path.stem not in members:
        return None
    record = kind.model_validate_json(bytes(members.pop(path.stem)))
    record.arrays.update({name: np.asarray(member) for name, member in members.items()})
    return record


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
