"""Finding a grid by name or path, and laying `extends` and overrides over it."""

import tomllib
from pathlib import Path
from typing import Any

from ccfbench.base.errors import UserError, suggest
from ccfbench.plan.grid import Grid

BUILT_IN = Path(__file__).with_name("grids")
AXES = (
    *("datasets", "features", "selectors", "samplers", "classifiers", "pipelines"),
    *("thresholds", "metrics"),
)
CODE_KEYS = ("use", "steps", "classifier", "tuner")  # Those that can name a file.
MAX_GRID_BYTES = 5_000_000


def built_in_grids() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_GRID_BYTES:
        raise UserError(
            f"{path} is over the limit of {MAX_GRID_BYTES:,} bytes for a grid file. "
            "If it holds transactions, give it to --data."
        )
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        cure = "Fix it there" if path.suffix == ".toml" else "Give transactions to --data"
        raise UserError(f"{path} is not valid TOML in UTF-8: {error}. {cure}.") from error


def _anchored(item: Any, folder: Path) -> Any:
    """Make the paths in one entry of an axis start from its own file's folder."""
    if isinstance(item, list):
        return [_anchored(part, folder) for part in item]
    if isinstance(item, dict):
        found = {key: _anchored(item[key], folder) for key in CODE_KEYS if key in item}
        if isinstance(data := item.get("data"), str | list):
            files = [data] if isinstance(data, str) else data
            found["data"] = [str(folder / Path(str(file)).expanduser()) for file in files]
        return item | found
    if isinstance(item, str) and ".py:" in item:
        return str(folder / Path(item).expanduser())
    return item


def _read(source: str | Path, folder: Path) -> tuple[Grid, Path]:
    path = folder / Path(source).expanduser()
    if isinstance(source, str) and source in built_in_grids():
        path = BUILT_IN / f"{source}.toml"
    elif not path.is_file():
        known = [*built_in_grids(), *(file.name for file in path.parent.glob("*.toml"))]
        raise UserError(
            f"There is no built-in grid or file {str(source)!r}. {suggest(path.name, known)}"
        )
    path = path.resolve()
    keys = {"name": path.stem, "folder": path.parent} | read_toml(path)
    keys |= {axis: _anchored(keys[axis], path.parent) for axis in AXES if axis in keys}
    report = keys.get("report")
    # An empty name means the built-in templates.
    if (
        isinstance(report, dict)
        and isinstance(report.get("templates"), str)
        and report["templates"]
    ):
        report["templates"] = str(path.parent / Path(report["templates"]).expanduser())
    try:
        return Grid(**keys), path
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from None


def load_grid(source: Grid | str | Path, folder: Path = Path(), *within: Path) -> Grid:
    """Return a grid with everything that it extends filled in."""
    grid = source
    if not isinstance(grid, Grid):
        grid, path = _read(grid, folder)
        if path in within:
            raise UserError(f"{path.name} extends itself, directly or not. Remove one `extends`.")
        within = (*within, path)
    if grid.extends is None:
        return grid
    base = load_grid(grid.extends, grid.folder or folder, *within)
    return overridden(base, {"description": ""} | grid.given() | {"extends": None})


def overridden(grid: Grid, changes: dict[str, Any]) -> Grid:
    """Return a grid with some keys changed. Tables merge; a list led by "+" adds to its axis."""
    keys = grid.given()
    split = changes.get("split", {})
    if split.keys() & {"folds", "holdout", "window"} or split.get("kind") == "time":
        # The base's way of cutting is replaced as a whole.
        cut = ("folds", "holdout", "repeats")
        keys["split"] = {k: v for k, v in keys.get("split", {}).items() if k not in cut}
    for name, value in changes.items():
        if isinstance(value, dict):
            value = keys.get(name, {}) | value
        elif name in AXES and value and isinstance(value[0], str) and value[0] == "+":
            present = getattr(grid, name)
            named = [item for item in present if isinstance(item, str)]
            value = present + [v for v in value[1:] if not (isinstance(v, str) and v in named)]
        keys[name] = value
    return Grid(**keys)
