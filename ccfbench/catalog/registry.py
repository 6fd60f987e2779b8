"""Entries of the registry, read from the TOML files in `entries/`."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from ccfbench.base.errors import UserError, suggest

STEP_KINDS = ("samplers", "selectors", "transformers")
METHOD_KINDS = ("features", *STEP_KINDS, "classifiers", "tuners")


@dataclass(frozen=True, slots=True)
class Entry:
    """A part of a method, described without importing it.

    Attributes
    ----------
    target, stock
        ``module:attr`` of the implementation, and of the library class that it stands in for.
    revision
        Raised whenever the entry's scores move, which makes its stored results stale.
    label
        The name as papers print it.
    accepts
        How it wants its rows: ``dense``, ``sparse``, ``frame`` or ``native``.
    extra
        The package's extra that installs its library.
    params, stock_params
        Constructor arguments of both, and further ones for the library class alone.
    needs
        What the engine passes to ``fit`` or ``fit_resample``: ``validation`` (`X_val`,
        `y_val`), ``folds``, ``class_counts`` or ``column_groups``.
    members
        The classifiers inside it, each by its name or by the parameter that names it. They are
        fitted once for all the cells that share them, and passed to ``fit`` as `members`.
    validation_switch, folds_parameter, epochs_parameter
        The parameters that turn the need for validation rows off, give the number of folds, and
        give a fixed number of epochs.
    scaling_switch
        The parameter that makes it standardise its own rows. It is set where the grid does not
        standardise them.
    space
        The default search space, for tuners.
    trials
        For a tuner, the parameters whose product is about its number of trials.
    status
        ``library``, ``specified`` or ``reconstruction``; ``user`` for anyone else's code.
    cost
        CPU seconds as ``[fixed, per million values, at most]``, for scheduling and estimates.
    grows
        For samplers, the rows that come out: ``same``, ``over``, ``under`` or ``between``.
    threaded
        Whether `n_jobs` shortens the fit without changing its result.
    """

    kind: str
    name: str
    target: str
    summary: str = ""
    revision: int = 1
    label: str = ""
    accepts: str = "dense"
    extra: str = ""
    stock: str | None = None
    params: dict[str, Any] = field(default_factory=dict)
    stock_params: dict[str, Any] = field(default_factory=dict)
    needs: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    validation_switch: str = ""
    folds_parameter: str = "cv"
    epochs_parameter: str = ""
    scaling_switch: str = ""
    trials: list[str] = field(default_factory=list)
    space: dict[str, Any] = field(default_factory=dict)
    status: str = "user"
    studies: list[str] = field(default_factory=list)
    cite: list[str] = field(default_factory=list)
    cost: list[float] = field(default_factory=lambda: [0.1, 1.0])
    grows: str = "same"
    threaded: bool = False

    @property
    def is_users(self) -> bool:
        return self.status == "user"


@cache
def _tables() -> dict[str, dict[str, dict[str, Any]]]:
    tables: dict[str, dict[str, dict[str, Any]]] = {}
    for path in sorted(Path(__file__).with_name("entries").glob("*.toml")):
        for kind, named in tomllib.loads(path.read_text(encoding="utf-8")).items():
            tables.setdefault(kind, {}).update(named)
    return tables


def table(kind: str) -> dict[str, dict[str, Any]]:
    """Return the raw TOML tables of one kind, by name."""
    return _tables().get(kind, {})


@cache
def entries(kind: str) -> dict[str, Entry]:
    """Return the entries of one kind: ours, then those of installed packages."""
    found = {name: Entry(kind, name, **fields) for name, fields in table(kind).items()}
    for point in entry_points(group=f"ccfbench.{kind}"):
        found.setdefault(point.name, Entry(kind, point.name, point.value))
    return found


def entry(kind: str, name: str) -> Entry:
    """Return one entry, or raise with the nearest names."""
    known = entries(kind)
    if name in known:
        return known[name]
    hint = suggest(name, known)
    if home := next((k for k in (*METHOD_KINDS, "pipelines") if name in table(k)), None):
        hint = f"It belongs under {home}."
    elif len(words := _letters(name)) > 7:
        # People type what a method is called, such as random-forest for rf.
        meant = [repr(key) for key, found in known.items() if words in _letters(found.summary)]
        hint = f"Did you mean {' or '.join(meant[:3])}?" if meant else hint
    raise UserError(f"Unknown {singular(kind)} {name!r}. {hint} `ccfbench list {kind}` shows all.")


def singular(kind: str) -> str:
    return "feature step" if kind == "features" else kind.removesuffix("s")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
