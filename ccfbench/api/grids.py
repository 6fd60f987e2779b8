"""The grid that a command is given: by name, as a file, or as the folder that it ran in."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ccfbench.plan.grid import Grid
from ccfbench.plan.loading import built_in_grids, load_grid

if TYPE_CHECKING:
    from ccfbench.store.run import Run


def stored_run(source: Grid | str | Path) -> "Run | None":
    """Open a run folder that is given in place of a grid."""
    if isinstance(source, Grid) or source in built_in_grids():
        return None
    if not Path(source).expanduser().is_dir():
        return None
    from ccfbench.store.run import Run

    return Run.open(source)


@dataclass(frozen=True)
class ChosenGrid:
    """A grid and, if it came from a run folder, the `earlier` run that it repeats."""

    grid: Grid
    earlier: "Run | None"

    @classmethod
    def of(cls, source: "ChosenGrid | Grid | str | Path", data: object = None) -> "ChosenGrid":
        """Load a grid. `data` stands in for the table that a run folder's grid read."""
        if isinstance(source, ChosenGrid):
            return source
        earlier = stored_run(source)
        if earlier is None:
            return cls(load_grid(source), None)
        from ccfbench.store.portable import restored_grid

        return cls(restored_grid(earlier.manifest, earlier.folder.root, data), earlier)

    @property
    def was_stock(self) -> bool:
        """Whether the earlier run used the stock classes, as its repeat then must."""
        return self.earlier is not None and self.earlier.manifest["stock"]

    def folder(self, out: str | Path | None) -> Path:
        """Return where the grid runs. By default, a repeat gets a folder of its own."""
        if out is not None:
            return Path(out).expanduser()
        name = re.sub(r"[^\w-]+", "-", self.grid.name).strip("-") or "grid"
        return Path("runs", f"{name}-again" if self.earlier else name)
