"""A run's grid in a form that works on another machine, and the way back.

The folder holds a copy of each plug-in file under code/. Data files are only named: where they
lay is noted outside the folder, in the user's own store.
"""

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ccfbench.base.digests import digest
from ccfbench.base.errors import UserError
from ccfbench.base.files import write_text
from ccfbench.catalog.target import named_target
from ccfbench.data.registry.store import home
from ccfbench.plan.grid import Grid
from ccfbench.plan.loading import AXES
from ccfbench.store.folder import read_json
from ccfbench.store.manifest import Manifest

OBJECT = "object: "  # Before the type of something that only the running program had.


@dataclass
class PortableGrid:
    """A grid's `keys` as JSON, the `code` files that they name, and where its other files are."""

    keys: dict[str, Any] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
    locations: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, grid: Grid) -> "PortableGrid":
        made = cls()
        for name in Grid.model_fields:
            if name == "folder":
                continue
            value = getattr(grid, name)
            if name in AXES:
                made.keys[name] = _mapped(value, partial(made._in_entry, folder=grid.folder))
            else:
                made.keys[name] = plain(
                    value.model_dump() if isinstance(value, BaseModel) else value
                )
        if grid.report.templates:
            made.keys["report"]["templates"] = made._noted(grid.report.templates)
        return made

    def _in_entry(self, key: str, value: Any, folder: Path | None) -> Any:
        """Return a value of an entry on an axis, which may name a data file or code."""
        if key == "data" and isinstance(value, str | Path) and value:
            return self._noted(value)
        if isinstance(value, str) and ".py:" in value:
            return self._copied(value, folder)
        return plain(value)

    def _noted(self, file: str | Path) -> str:
        """Note where a file or folder is, and return the name that stands for it."""
        path = Path(file).expanduser().resolve()
        name = path.name
        if self.locations.setdefault(name, str(path)) != str(path):
            name = f"{len(self.locations)}/{name}"
            self.locations[name] = str(path)
        return name

    def _copied(self, use: str, folder: Path | None) -> str:
        target = named_target(use, folder)
        place, main = f"code/{target.digest[:8]}", target.path.partition(":")[0]
        for module, (path, text) in target.sources.items():
            parts = [Path(path).stem] if module == main else module.split(".")
            if Path(path).name == "__init__.py" and module != main:
                parts.append("__init__")
            self.code[f"{place}/{'/'.join(parts)}.py"] = text
        return f"{place}/{target.label}"

    def save(self, folder: Path, manifest: Manifest) -> None:
        for name, text in self.code.items():
            write_text(folder / name, text)
        if self.locations:
            with contextlib.suppress(OSError):  # Without a home, the files are searched for.
                write_text(_note(manifest), json.dumps(self.locations))


def plain(value: Any) -> Any:
    """Return a value as JSON; a DataFrame or an estimator is only named, never stored."""
    if isinstance(value, dict | list | tuple):
        return _mapped(value, lambda key, item: plain(item))
    if isinstance(value, str | Path) and Path(value).is_absolute():
        return Path(value).name
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Path):
        return str(value)
    return OBJECT + getattr(value, "__name__", type(value).__name__)


def _mapped(value: Any, leaf: Callable[[str, Any], Any], key: str = "") -> Any:
    """Apply a function to each plain value in nested tables and lists, with its nearest key."""
    if isinstance(value, dict):
        return {str(name): _mapped(item, leaf, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(item, leaf, key) for item in value]
    return leaf(key, value)


def _note(manifest: Manifest) -> Path:
    contents = [about["digest"] for about in manifest["datasets"].values()]
    return home() / "locations" / f"{digest(manifest['name'], manifest['created'], contents)}.json"


def _located(name: str, manifest: Manifest, folder: Path) -> Path | None:
    """Find a file where this machine last saw it, in the current folder, or near the run."""
    # Format 1 stored whole paths.
    places = [Path(name)] if manifest["format_version"] == 1 else []
    if noted := (read_json(_note(manifest)) or {}).get(name):
        places.append(Path(noted))
    nearby = (Path.cwd(), folder, *folder.resolve().parents[:2])
    places += [each / Path(name).name for each in nearby]
    return next((place for place in places if place.exists()), None)


def with_templates(manifest: Manifest, folder: Path) -> Manifest:
    """Return a manifest that says where its report's templates are, if this machine has them."""
    report = manifest["grid"].get("report") or {}
    if not report.get("templates"):
        return manifest
    place = _located(report["templates"], manifest, folder)
    return manifest | {
        "grid": manifest["grid"] | {"report": report | {"templates": place and str(place)}}
    }


def restored_grid(manifest: Manifest, folder: Path, data: Any = None) -> Grid:
    """Return the grid that a folder ran. `data` stands in for the files or DataFrames it names."""

    def leaf(key: str, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if value.startswith(OBJECT):
            raise UserError(
                f"The grid in {folder} held a {value.removeprefix(OBJECT)}, which a folder does "
                "not store. Use the results that `ccfbench.run` returns or, for a table, --data."
            )
        if key == "data":
            place = _located(value, manifest, folder)
            if place is None:
                raise UserError(
                    f"The grid in {folder} read {Path(value).name}, which is not here. Put it in "
                    "the current folder, or name it with --data."
                )
            return str(place)
        return str(folder.resolve() / value) if ".py:" in value else value

    keys = dict(with_templates(manifest, folder)["grid"])
    if data is not None:
        keys["datasets"] = _with_table(keys["datasets"], None)
    keys |= {axis: _mapped(keys[axis], leaf) for axis in AXES if axis in keys}
    return with_data(Grid(**keys), data)


def _with_table(datasets: list[Any], data: Any) -> list[Any]:
    return [d | {"data": data} if isinstance(d, dict) and "data" in d else d for d in datasets]


def with_data(grid: Grid, data: Any) -> Grid:
    """Return a grid that reads `data`, if any is given, in place of its own tables."""
    if data is None:
        return grid
    own = [item for item in grid.datasets if isinstance(item, dict) and "data" in item]
    if not own:
        raise UserError("--data stands in for a table of your own, and this run read none.")
    return grid.model_copy(update={"datasets": _with_table(grid.datasets, data)})
