"""A part of a method with its parameters, ready to be built in a worker."""

import copy
import inspect
import json
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ccfbench.base.digests import digest
from ccfbench.base.errors import UserError
from ccfbench.base.identity import StepId
from ccfbench.catalog import registry
from ccfbench.catalog.checks import check_interface, import_target, is_factory, parameter_fault
from ccfbench.catalog.code import NOT_INSTALLED, distributions, top_level
from ccfbench.catalog.registry import Entry
from ccfbench.catalog.target import Target, named_target

NEEDS = ("validation", "folds", "class_counts", "column_groups")
INPUTS = {
    "classifiers": ("dense", "sparse", "frame", "native"),
    **dict.fromkeys(registry.STEP_KINDS, ("dense", "frame")),
}
# Other libraries' names for `random_state`. If the user has set one, we set none.
SEED_ALIASES = ("random_seed", "seed")


class MissingExtra(UserError):
    """An entry's library is one of the package's extras, and is not installed."""


@dataclass(frozen=True)
class Component:
    """One step of a method.

    Attributes
    ----------
    name
        The label in results. Neither the seed nor the key depends on it.
    note
        Why the stock class runs, when nobody asked for it.
    base_name, swept
        The label without the swept parameters, and those with their values.
    """

    name: str
    entry: Entry
    target: Target
    params: dict[str, Any] = field(default_factory=dict)
    note: str = ""
    base_name: str = ""
    swept: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def id(self) -> StepId:
        """Everything about the component that can change a result, apart from its seed."""
        entry = self.entry
        return StepId(
            kind=entry.kind,
            name=entry.name,
            target=self.target.label,
            params={name: _identified(value) for name, value in self.params.items()},
            inputs=(entry.accepts, *self.needs),
            revision=self.target.digest if entry.is_users else str(entry.revision),
        )

    @cached_property
    def key(self) -> str:
        return digest(asdict(self.id))

    @cached_property
    def libraries(self) -> dict[str, str]:
        """The versions of the libraries behind the target, and behind objects among `params`."""
        found = dict(self.target.libraries)
        for value in self.params.values():
            if not _is_plain(value):
                found |= _object_target(value).libraries
        return found

    @property
    def needs(self) -> list[str]:
        """What the entry needs, less the validation rows if nothing will stop early on them."""
        stops_early = self.params.get(self.entry.validation_switch) is not False
        return [need for need in self.entry.needs if stops_early or need != "validation"]

    @cached_property
    def members(self) -> list["Component"]:
        """The registered classifiers inside it, with their default parameters."""
        names = dict.fromkeys(self.params.get(each, each) for each in self.entry.members)
        known = [name for name in names if name in registry.table("classifiers")]
        return [resolve("classifiers", name, {}, name=name) for name in known]

    def with_params(self, params: dict[str, Any]) -> "Component":
        return replace(self, params=self.params | params) if params else self

    @property
    def implementation(self) -> str:
        """The package whose class runs: ``ccfbench``, a library, or ``user code``."""
        module = self.target.label.rpartition(":")[0]
        if top_level(module) == "ccfbench":
            return "ccfbench"
        if module.endswith(".py") or module == "__main__":
            return "user code"
        return next(iter(distributions(module)), "user code")

    def build(self, seed: int, threads: int = 1) -> Any:
        """Return a new estimator, seeded wherever the grid left a `random_state` open."""
        loaded, params = self.target.load(), copy.deepcopy(self.params)
        if is_factory(loaded):
            declared = inspect.signature(loaded).parameters.get("random_state")
            if declared and declared.default in (None, declared.empty) and not _seeded(params):
                params.setdefault("random_state", seed)
            estimator, settings = loaded(**params), {}
        else:
            from sklearn.base import clone

            # A module's object would carry its seed and what it has learnt from fit to fit.
            estimator, settings = clone(loaded, safe=False), params
            is_unseeded = hasattr(estimator, "random_state") and estimator.random_state is None
            if is_unseeded and not hasattr(estimator, "get_params"):
                estimator.random_state = seed
        if not hasattr(estimator, "get_params"):
            return estimator
        current = estimator.get_params() | settings
        for name, value in current.items():
            leaf = name.rpartition("__")[2]
            if leaf == "random_state" and value is None and not _seeded(current):
                settings[name] = seed
            elif leaf == "n_jobs" and (value or self.entry.threaded or self.entry.is_users):
                # Outside scikit-learn, None can mean every core.
                settings[name] = threads
        estimator.set_params(**settings)
        return estimator


def _seeded(params: dict[str, Any]) -> bool:
    return any(params.get(alias) is not None for alias in SEED_ALIASES)


def _is_plain(value: Any) -> bool:
    try:
        json.dumps(value, sort_keys=True)
    except TypeError:
        return False
    return True


def _object_target(value: Any) -> Target:
    from ccfbench.catalog.objects import object_target

    return object_target(value)


def _identified(value: Any) -> str:
    return json.dumps(value, sort_keys=True) if _is_plain(value) else _object_target(value).digest


def _with_class_keys(value: Any) -> Any:
    """Read a table such as ``{ 0 = 1, 1 = 10 }`` as keyed by class: TOML's keys are all text."""
    if isinstance(value, dict) and value.keys() <= {"0", "1"}:
        return {int(label): item for label, item in value.items()}
    return value


def default_name(use: Any) -> str:
    """Return the label of a registry name, a ``module:attr`` or an object.

    >>> default_name("mine.py:Mine")
    'mine'
    """
    if isinstance(use, str):
        return use.rpartition(":")[2].lower() if ":" in use else use
    return str(getattr(use, "__name__", type(use).__name__)).lower()


def resolve(
    kind: str,
    use: Any,
    params: dict[str, Any],
    *,
    name: str,
    folder: Path | None = None,
    stock: bool = False,
    registered: bool = False,
) -> Component:
    """Return the component that a grid names.

    A registered one is taken on trust, so that planning imports nothing, if it has no `params` or
    they are `registered` too. Anything else is imported and checked now, before any work.
    """
    params = {key: _with_class_keys(value) for key, value in params.items()}
    if not isinstance(use, str):
        target = _object_target(use)
        entry = Entry(kind, default_name(use), target.label)
    else:
        entry = Entry(kind, default_name(use), use) if ":" in use else registry.entry(kind, use)
        target = _named_target(entry, folder)
    if "space" not in params:
        # What the grid sets is not searched over.
        entry = replace(entry, space={k: v for k, v in entry.space.items() if k not in params})
    entry = _declared(entry, name, params)
    component = Component(name, entry, target, entry.params | params)
    if stock and entry.stock:
        component = _stock(component, params)
    if (params and not registered) or entry.is_users:
        component = _checked(component, params)
    return component


def _named_target(entry: Entry, folder: Path | None) -> Target:
    if entry.is_users:
        # Running the code may extend `sys.path`, and only then can all its imports be followed.
        import_target(named_target(entry.target, folder), _what(entry.kind, entry.name))
        return named_target(entry.target, folder)
    target = _registered_target(entry.target)
    if absent := [name for name, found in target.libraries.items() if found == NOT_INSTALLED]:
        needs = f"{entry.name} needs {absent[0]}, which is not installed."
        if entry.extra:
            raise MissingExtra(f'{needs} Install the extra: pip install ".[{entry.extra}]".')
        raise UserError(f"{needs} Install it, or leave {entry.name} out.")
    return target


_registered_target = cache(named_target)


def _what(kind: str, name: str) -> str:
    return f"{registry.singular(kind).capitalize()} {name!r}"


def _declared(entry: Entry, name: str, params: dict[str, Any]) -> Entry:
    """Move what a grid declares about an entry from its parameters to the entry."""
    accepts, allowed = params.pop("accepts", entry.accepts), INPUTS.get(entry.kind, ("dense",))
    if accepts not in allowed:
        raise UserError(f"{name!r} accepts {accepts!r}. Choose from: {', '.join(allowed)}.")
    needs = _needs(name, params.pop("needs", [])) if entry.is_users else entry.needs
    return replace(entry, accepts=accepts, needs=needs, space=params.pop("space", entry.space))


def _needs(name: str, needs: Any) -> list[str]:
    listed = [needs] if isinstance(needs, str) else list(needs)
    if unknown := set(listed) - set(NEEDS):
        raise UserError(f"{name!r} needs {sorted(unknown)}; the harness offers {', '.join(NEEDS)}.")
    return listed


def _stock(component: Component, given: dict[str, Any], note: str = "") -> Component:
    entry = component.entry
    params = entry.params | entry.stock_params | given
    return replace(component, target=named_target(entry.stock or ""), params=params, note=note)


def _checked(component: Component, given: dict[str, Any]) -> Component:
    what = _what(component.entry.kind, component.name)
    loaded = import_target(component.target, what)
    fault = parameter_fault(loaded, component.params, given)
    if fault and component.entry.stock not in (None, component.target.label):
        settings = ", ".join(f"{name}={value!r}" for name, value in given.items())
        note = f"The stock class ran, because the fast one does not implement {settings}"
        return _checked(_stock(component, given, note), given)
    if fault:
        raise UserError(f"{what}: {fault}")
    if component.entry.is_users and component.entry.kind != "tuners":
        check_interface(lambda: component.build(0), component.entry.kind, what)
    return component
