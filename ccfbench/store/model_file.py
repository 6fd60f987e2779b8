"""A fitted method in a file. Loading one can execute code, as any pickle can."""

import pickle
import platform
from pathlib import Path

import cloudpickle
import numpy as np

from ccfbench.base.errors import UserError
from ccfbench.base.version import __version__
from ccfbench.catalog import registry
from ccfbench.catalog.code import version
from ccfbench.catalog.component import Component
from ccfbench.pipeline.method import REVISION, FittedMethod
from ccfbench.store import archive
from ccfbench.store.records import Value

ALWAYS_USED = ("numpy", "pandas", "scikit-learn", "scipy")


class Header(Value):
    """What must be the same where a model is loaded. It is read before any pickle is."""

    libraries: list[str]
    entries: list[tuple[str, str]]
    versions: dict[str, str]


def _versions(libraries: list[str], entries: list[tuple[str, str]]) -> dict[str, str]:
    found = {name: version(name) for name in libraries}
    for kind, name in entries:
        known = registry.entries(kind).get(name)
        found[f"{name}'s revision"] = str(known.revision) if known else "unknown"
    python = ".".join(platform.python_version_tuple()[:2])
    return found | {
        "Python": python,
        "ccfbench": __version__,
        "the pipeline's revision": str(REVISION),
    }


def save(method: FittedMethod, parts: list[Component], path: Path) -> None:
    libraries = sorted({*ALWAYS_USED, *(name for part in parts for name in part.libraries)})
    entries = [(part.entry.kind, part.entry.name) for part in parts if not part.entry.is_users]
    header = Header(libraries=libraries, entries=entries, versions=_versions(libraries, entries))
    pickled = {"code": [part.target for part in parts], "method": method}
    arrays = {name: np.frombuffer(cloudpickle.dumps(v), np.uint8) for name, v in pickled.items()}
    archive.write(path, {"header": header.model_dump_json().encode(), **arrays})


def load(path: Path) -> FittedMethod:
    """Return the method in a file, after checking that it is whole and that the versions match."""
    if not path.is_file():
        raise UserError(
            f"There is no model file {path}. Make one with `ccfbench fit RUN --out MODEL`."
        )
    members = archive.read(path)
    if members is None or "header" not in members:
        raise UserError(f"{path} is damaged, or is not a model. Make one with `ccfbench fit`.")
    header = Header.model_validate_json(bytes(members["header"]))
    here = _versions(header.libraries, header.entries)
    other = [
        f"{name} {fitted_with} (here {here.get(name)})"
        for name, fitted_with in header.versions.items()
        if here.get(name) != fitted_with
    ]
    if other:
        raise UserError(
            f"{path} was fitted with {', '.join(other)}, so it could score differently here. "
            "Install those versions, or fit it again."
        )
    for target in pickle.loads(bytes(members["code"])):
        target.load()
    method: FittedMethod = pickle.loads(bytes(members["method"]))
    return method
