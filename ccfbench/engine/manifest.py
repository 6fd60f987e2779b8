"""What a run folder says about its run: the manifest, and the index of its cells."""

import platform
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil

from ccfbench.base.version import __version__
from ccfbench.catalog.code import version
from ccfbench.catalog.component import Component
from ccfbench.engine import resources
from ccfbench.plan.grid import PrepareOptions
from ccfbench.plan.methods import Model
from ccfbench.plan.plan import PROTOCOLS, Plan
from ccfbench.plan.scoring import describe_threshold
from ccfbench.plan.splits import describe_split


def _plain(value: Any) -> Any:
    """Return a value as JSON; a DataFrame or an estimator is only named, never stored."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str | int | float | None):
        return value
    return (
        str(value) if isinstance(value, Path) else getattr(value, "__name__", type(value).__name__)
    )


def _component(component: Component) -> dict[str, Any]:
    entry = component.entry
    return {
        "use": entry.name,
        "target": component.target.label,
        "params": _plain(component.params),
        "status": entry.status,
        "summary": entry.summary,
        "cite": entry.cite,
        "implementation": component.implementation,
        "note": component.note,
    }


def _preparation(options: PrepareOptions) -> str:
    encoding = {
        "ordinal": "categories were coded as integers",
        "one-hot": f"categories were one-hot encoded (beyond {options.max_levels} levels, rare "
        "ones were pooled and a frequency column added)",
    }[options.encode]
    named = options.scale_columns
    which = f"the values of {', '.join(named)}" if named else "numeric features"
    scaling = {
        "standard": f"{which} were standardised",
        "minmax": f"{which} were scaled to [0, 1]",
        "none": "nothing was scaled",
    }[options.scale]
    source = "all rows, which leaks" if options.scale_before_split else "training rows only"
    return (
        f"Missing numbers were replaced by the training median, {encoding}, and {scaling}, with "
        f"statistics from {source}. Valid categories were restored after each sampler."
    )


def libraries(plan: Plan) -> dict[str, str]:
    """Return the version of every library that can change this plan's numbers."""
    found = {name: version(name) for name in ("joblib", "numpy", "scikit-learn", "scipy")}
    for model in plan.models:
        for component in model.components:
            found |= component.target.libraries
    for metric in plan.scoring.metrics:
        found |= metric.target.libraries
    return dict(sorted(found.items()))


def manifest(plan: Plan) -> dict[str, Any]:
    grid, split = plan.grid, plan.grid.split
    components: dict[str, dict[str, Any]] = {}
    for part in {id(part): part for model in plan.models for part in model.components}.values():
        components.setdefault(part.entry.kind, {})[part.name] = _component(part)
    windows = " ".join(dict.fromkeys(data.windows for data in plan.data if data.windows))
    keys = {name: getattr(grid, name) for name in type(grid).model_fields if name != "folder"}
    return {
        "version": __version__,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "name": grid.name,
        "grid": _plain(
            {k: v.model_dump() if hasattr(v, "model_dump") else v for k, v in keys.items()}
        ),
        "stock": plan.stock,
        "split": split.model_dump() | {"description": describe_split(split), "windows": windows},
        "protocols": {name: PROTOCOLS[name] for name in plan.protocols},
        "preparation": _preparation(grid.prepare),
        "datasets": {
            data.info.name: asdict(data.info)
            | {"splits": len(data.splits), "copies": data.copies, "windows": data.windows}
            | {
                "origin": data.source.spec.use or data.info.digest,
                "label_noise": data.source.label_noise,
            }
            for data in plan.data
        },
        "components": {
            kind: components.get(kind, {})
            for kind in ("samplers", "selectors", "classifiers", "tuners")
        },
        "models": {
            model.name: {
                "steps": [[step.entry.kind[:-1], step.name] for step in model.steps],
                "classifier": model.learner.classifier and model.learner.classifier.name,
                "tuner": model.learner.tuner and model.learner.tuner.name,
                "scale": model.scale,
            }
            for model in plan.models
        },
        "thresholds": {name: describe_threshold(name) for name in plan.scoring.thresholds},
        "metrics": {
            metric.name: {
                "label": metric.label,
                "higher_is_better": metric.higher_is_better,
                "uses_threshold": metric.uses_threshold,
                "bounds": metric.bounds,
            }
            for metric in plan.scoring.metrics
        },
        "cells": plan.cells,
        "warnings": plan.warnings,
        "libraries": libraries(plan),
        "machine": {
            "system": f"{platform.system()} {platform.machine()}",
            "cpu": platform.processor() or platform.machine(),
            "cores": resources.cores(),
            "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
            "python": platform.python_version(),
        },
    }


def _described(model: Model) -> dict[str, Any]:
    return model.labels | {
        "implementation": " + ".join(part.implementation for part in model.components) or "column",
        "notes": [part.note for part in model.components if part.note],
    }


def index(plan: Plan) -> dict[str, Any]:
    return {
        "scoring": plan.scoring.key,
        "metrics": [metric.name for metric in plan.scoring.metrics],
        "thresholds": plan.scoring.thresholds,
        "models": {model.name: _described(model) for model in plan.models},
        "fits": [[f.dataset, f.model.name, f.protocol, f.repeat, f.fold, f.key] for f in plan.fits],
    }
