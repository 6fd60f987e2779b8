"""Checks of a component's code and parameters, made before anything is fitted."""

import contextlib
import inspect
import io
import re
import sys
import warnings
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from ccfbench.base.errors import UserError, suggest
from ccfbench.catalog.target import Target

NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
TYPO = 0.9  # How like a known parameter's name a keyword must be to count as a slip.
METHODS_NEEDED: dict[str, list[tuple[str, ...]]] = {
    "features": [("transform",)],
    "samplers": [("fit_resample",)],
    "transformers": [("fit",), ("transform",)],
    "selectors": [("fit",), ("get_support",)],
    "classifiers": [("fit",), ("predict_proba", "decision_function", "predict")],
}


def import_target(target: Target, what: str) -> Any:
    """Load a target, turning whatever its code raises into a message that names it."""
    try:
        return target.load()
    except (Exception, SystemExit) as error:
        text = re.sub(r"module 'ccfbench_user_\w+'", "the file", str(error))
        cure = "Check the spelling, fix the code, or install what it imports."
        if sys.platform == "darwin" and "libomp" in text:
            cure = "On macOS it needs OpenMP: run `brew install libomp`."
        raise UserError(
            f"{what} cannot be loaded from {target.label}: {type(error).__name__}: {text}. {cure}"
        ) from error


def is_factory(loaded: Any) -> bool:
    """Whether a target is called to make an estimator, rather than being one."""
    return inspect.isclass(loaded) or inspect.isfunction(loaded)


def _defaults(loaded: Any) -> tuple[dict[str, Any], bool]:
    """Return parameter names with their defaults, and whether other keywords are accepted."""
    factory = loaded if is_factory(loaded) else type(loaded)
    declared = inspect.signature(factory).parameters.values()
    defaults = {p.name: p.default for p in declared if p.kind is not p.VAR_KEYWORD}
    takes_more = len(defaults) < len(declared)
    if not hasattr(loaded, "get_params"):
        return (defaults, takes_more) if is_factory(loaded) else ({}, False)
    if not is_factory(loaded):
        return defaults | loaded.get_params(), takes_more
    if takes_more and inspect.Parameter.empty not in defaults.values():
        defaults |= loaded().get_params()
    return defaults, takes_more


def _is_ignored(loaded: Any, name: str, value: Any) -> bool:
    """Whether a library says, in a tiny fit, that it does not know a keyword.

    XGBoost and LightGBM accept any keyword, and only warn of an unknown one when they train.
    """
    import numpy as np

    if not (is_factory(loaded) and hasattr(loaded, "get_params")):
        return False
    printed = io.StringIO()
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        contextlib.redirect_stdout(printed),
        contextlib.suppress(Exception),  # The real fit will report it better.
    ):
        # LightGBM stays as quiet as its last fit was, unless it is told otherwise.
        loaded(**{"verbosity": 1, name: value}).fit(np.arange(40.0)[:, None], np.arange(40) % 2)
    said = " ".join([printed.getvalue(), *(str(warning.message) for warning in caught)])
    return f"Unknown parameter: {name}" in said or f'"{name}" }} are not used' in said


def parameter_fault(loaded: Any, params: dict[str, Any], given: dict[str, Any]) -> str | None:
    """Return what is wrong with the parameters that a grid gives, if anything is."""
    defaults, takes_more = _defaults(loaded)
    for name, value in given.items():
        if name not in defaults and (
            not takes_more
            or get_close_matches(name, defaults, cutoff=TYPO)
            or _is_ignored(loaded, name, value)
        ):
            hint = suggest(name, defaults) if defaults else "It takes none."
            return f"there is no parameter {name!r}. {hint}"
        takes_text = isinstance(defaults.get(name), str)
        if isinstance(value, str) and NUMBER.fullmatch(value) and not takes_text:
            return f'{name} = "{value}" is text. Write the number without quotes.'
    if constraints := getattr(loaded, "_parameter_constraints", None):
        from ccfbench.methods.compat import validate_parameter_constraints

        try:
            name = getattr(loaded, "__name__", type(loaded).__name__)
            validate_parameter_constraints(constraints, params, name)
        except ValueError as error:
            return str(error)
    return None


def check_interface(build: Callable[[], Any], kind: str, what: str) -> None:
    """Raise unless someone's estimator can be built and has the methods of its kind."""
    try:
        estimator = build()
    except Exception as error:
        raise UserError(
            f"{what} cannot be created: {type(error).__name__}: {error}. "
            "Fix its constructor, or give it the parameters that it needs."
        ) from error
    for alternatives in METHODS_NEEDED[kind]:
        if not any(hasattr(estimator, method) for method in alternatives):
            raise UserError(
                f"{what} has no method {' or '.join(alternatives)}, so it cannot be listed "
                f"under {kind}. Add the method, or move it to the right list."
            )
