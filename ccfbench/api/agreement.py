"""Whether a grid that was run again gave the same numbers."""

from typing import TYPE_CHECKING

from ccfbench.api.results import CELL

if TYPE_CHECKING:
    from ccfbench.store.run import Run

# Room for another CPU's rounding, far below the digits that a paper prints.
TOLERANCE = 1e-6


def agreement(earlier: "Run", again: "Run") -> str:
    """Compare every metric of an earlier run's cells with a new run's, in a few sentences."""
    import numpy as np

    old = earlier.table.set_index(CELL)
    new = again.table.set_index(CELL).reindex(old.index)
    metrics = [name for name in earlier.manifest["metrics"] if name in new]
    same = np.isclose(old[metrics], new[metrics], TOLERANCE, TOLERANCE, equal_nan=True).all(axis=1)
    same &= (old.status == new.status).to_numpy()
    if same.all():
        return f"The numbers agree with {earlier.path}: all {len(old):,} cells, to {TOLERANCE:g}."
    sentences = [
        f"The numbers differ from {earlier.path} in {(~same).sum():,} of {len(old):,} cells."
    ]
    metric = earlier.manifest["grid"]["metric"]
    if metric in metrics:
        gaps = (old[metric] - new[metric]).abs().dropna()
        if gaps.max() > TOLERANCE:
            dataset, method, *_ = gaps.idxmax()
            sentences.append(
                f"The largest gap in {metric} is {gaps.max():.2g}, for {method} on {dataset}."
            )
    # Format 1 made its digests in another way, so they always differ from today's.
    if earlier.manifest["format_version"] > 1:
        for name, about in earlier.manifest["datasets"].items():
            if again.manifest["datasets"].get(name, {}).get("digest") != about["digest"]:
                sentences.append(f"The data of {name} are not the same.")
    for name, version in earlier.manifest["libraries"].items():
        if (here := again.manifest["libraries"].get(name, version)) != version:
            sentences.append(f"{name} was {version}, and is {here} here.")
    return " ".join(sentences)
