"""Every registered method's metrics on built-in data, against committed values.

After a deliberate change, raise the `revision` of what changed, so that stored results go stale.
`tox -e regression -- --update` then rewrites expected.csv; it refuses to without that.
"""

import platform
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ccfbench
from ccfbench.catalog import datasets, registry
from ccfbench.data.spec import DataSpec
from ccfbench.plan.loading import load_grid, overridden
from ccfbench.plan.scoring import EVALUATION_REVISION
from ccfbench.store.records import Prediction

HERE = Path(__file__).parent
METRICS = ["n_resampled", "tp", "fp", *registry.table("metrics")]
TOLERANCE = {"rtol": 1e-3, "atol": 1e-4}  # No room for one changed decision.
# Training amplifies rounding until a network is another model. So the workers keep to
# instructions that every x86-64 processor has, and then round alike on all of them.
PLAIN_PROCESSOR = {"NPY_ENABLE_CPU_FEATURES": "X86_V2", "NUMBA_CPU_NAME": "generic"}


def with_timestamps():
    """Return simulated rows as a user's table, with the real dates that `handbook` needs."""
    data = datasets.load(DataSpec("rows", use="sim-mixed", first_rows=6000))
    frame = data.features.assign(
        when=pd.to_datetime(data.time, unit="s"), fraud=data.y, **data.entities
    )
    roles = {"target": "fraud", "time": "when", "amount": data.info.roles["amount"]}
    return {"data": frame, "entity": list(data.entities), **roles}


def grids():
    """Yield each method once, and then the parts of the pipeline that those leave out."""
    base = load_grid(HERE / "grid.toml")
    steps = [name for kind in registry.STEP_KINDS for name in registry.table(kind)]
    pipelines = [{"steps": [name], "classifier": "lr"} for name in steps if name != "none"]
    pipelines += registry.table("pipelines")
    yield (
        "",
        overridden(
            base, {"classifiers": list(registry.table("classifiers")), "pipelines": pipelines}
        ),
    )
    for label, changes in {
        "by time": {
            "datasets": [with_timestamps()],
            "features": ["none", *registry.table("features")],
            "thresholds": ["f1", "cost"],
        },
        "capped": {"datasets": [with_timestamps()], "scoring": {"alerts_per_day": 3}},
        "tuned": {"tune": 4, "samplers": ["smote"], "calibrate": "sigmoid"},
        "gaps": {"datasets": [{"use": "sim-gaps", "max_rows": 2500}], "calibrate": "isotonic"},
    }.items():
        yield f" ({label})", overridden(base, {"classifiers": ["lr", "lightgbm"]} | changes)


def made_by(results, key):
    """Return the revisions behind a fit, and the versions of its libraries."""
    identity = results.run.folder.read(Prediction, key).identity
    revisions = {"pipeline": identity.revision, "evaluation": EVALUATION_REVISION}
    revisions |= {step.name: step.revision for step in identity.steps if step.revision}
    revisions |= {n: m["revision"] for n, m in registry.table("metrics").items() if "revision" in m}
    versions = {name: version.partition("+")[0] for name, version in identity.libraries.items()}
    return [" ".join(f"{k}={v}" for k, v in sorted(part.items())) for part in (revisions, versions)]


def measured(folder):
    parts = []
    for label, grid in grids():
        results = ccfbench.run(grid, folder / f"run{label}")
        table = results.table.assign(method=lambda cells, label=label: cells.method + label)
        assert dict(table.set_index("method").message[list(table.status != "ok")]) == {}
        table[["revisions", "libraries"]] = [made_by(results, key) for key in table.key]
        parts.append(
            table.set_index("method").reindex(columns=[*METRICS, "revisions", "libraries"])
        )
    return pd.concat(parts).sort_index()


def moves(expected, found):
    """Return a line for each value that moved, by method."""
    lines = {}
    for name in expected.index.intersection(found.index):
        for metric in expected.columns.intersection(METRICS):
            old, new = expected.at[name, metric], found.at[name, metric]
            if not np.isclose(new, old, equal_nan=True, **TOLERANCE):
                lines.setdefault(name, []).append(f"{name:<32} {metric:<24} {old:.5g} -> {new:.5g}")
    return lines


def faults(expected, found, update):
    """Return what fails the test: a move without a revision, and anything not yet recorded."""
    lines, moved, causes = [], moves(expected, found), ["revisions", "libraries"]
    for name, values in moved.items():
        if list(expected.loc[name, causes]) == list(found.loc[name, causes]):
            lines += [f"{name} moved, and no revision did. Raise that of what changed.", *values]
    if lines or update:
        return lines
    both = expected.index.intersection(found.index)
    lines += [f"{name}: not in both" for name in expected.index.symmetric_difference(found.index)]
    lines += [
        f"{n}: now {found.revisions[n]}"
        for n in both
        if found.revisions[n] != expected.revisions[n]
    ]
    lines += [line for values in moved.values() for line in values]
    return ["If this is meant, run `tox -e regression -- --update`.", *lines] if lines else []


def committed():
    return pd.read_csv(HERE / "expected.csv", index_col=0)


@pytest.mark.regression
@pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"),
    reason="rounding differs off x86-64 Linux",
)
def test_every_method_gives_its_committed_metrics(tmp_path, request, monkeypatch):
    for name, value in PLAIN_PROCESSOR.items():
        monkeypatch.setenv(name, value)
    found, update = measured(tmp_path), request.config.getoption("--update")
    if lines := faults(committed(), found, update):
        pytest.fail("\n".join(lines), pytrace=False)
    if update:
        found.to_csv(HERE / "expected.csv", float_format="%.6g", lineterminator="\n")


@pytest.mark.parametrize("method", ["none + lr", "none + mlp"])
def test_a_value_cannot_move_without_a_revision_even_by_updating(method):
    expected, found = committed(), committed()
    assert faults(expected, found, update=False) == []
    found.loc[method, "average_precision"] += 0.002
    assert "no revision did" in faults(expected, found, update=True)[0]
    found.loc[method, "revisions"] += "0"
    assert faults(expected, found, update=True) == []
    assert "--update" in faults(expected, found, update=False)[0]
