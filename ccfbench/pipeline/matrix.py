"""Encoded rows: a dense matrix that knows what its columns mean."""

from dataclasses import dataclass, field, replace

import numpy as np

# Not a power of two: a block's columns would then compete for the same few places in the cache.
BLOCK_ROWS = 4008
UNSEEN, MISSING = -2, -1  # Category codes.


@dataclass(frozen=True, eq=False)
class Category:
    """How the columns of one categorical feature stand for its codes.

    Attributes
    ----------
    own
        The code behind each indicator column or, if there are none, behind each valid value.
    native, names
        The codes that stay levels in a DataFrame, and their texts.
    indicators
        The number of one-hot columns.
    pooled
        Whether the last of them stands for several rare levels.
    """

    own: np.ndarray
    native: np.ndarray
    names: list[str]
    indicators: int = 0
    pooled: bool = False


@dataclass(frozen=True)
class Column:
    """One column of a matrix.

    Attributes
    ----------
    feature
        The source column.
    levels
        The only valid values, sorted, if there are few.
    lookup
        For a category, the value of each code.
    limits
        Values beyond these are drawn in, keeping their order.
    usual
        In a wide table that is mostly empty, the value that most rows have here. Otherwise None.
    """

    name: str
    feature: str
    category: Category | None = None
    levels: np.ndarray | None = None
    lookup: np.ndarray | None = field(default=None, repr=False)
    fill: float = 0.0
    marks_missing: bool = False
    centre: float = 0.0
    spread: float = 1.0
    limits: tuple[float, float] = (-np.inf, np.inf)
    usual: float | None = None

    def values(self, source: np.ndarray) -> np.ndarray:
        """Encode a feature's numbers or codes."""
        if self.marks_missing:
            return np.isnan(source)
        if self.lookup is not None:
            return (self.lookup[source] - self.centre) / self.spread
        if self.limits[0] <= source.min() and source.max() <= self.limits[1]:  # False for NaN.
            return (source - self.centre) / self.spread
        source = np.where(np.isnan(source), self.fill, source)
        tame = np.clip(source, *self.limits)
        beyond = np.arcsinh(np.arcsinh((source - tame) / self.spread))
        return (tame - self.centre) / self.spread + beyond


@dataclass(frozen=True)
class Matrix:
    """Encoded rows.

    Attributes
    ----------
    codes
        Each row's code in the categories whose rare levels `X` pools. None after resampling.
    """

    X: np.ndarray
    columns: list[Column]
    codes: dict[str, np.ndarray] | None = None

    def take(self, rows: np.ndarray | slice) -> "Matrix":
        codes = self.codes and {name: codes[rows] for name, codes in self.codes.items()}
        return replace(self, X=self.X[rows], codes=codes)

    def positions(self) -> dict[Category, list[int]]:
        """Return the columns of each category."""
        found: dict[Category, list[int]] = {}
        for index, column in enumerate(self.columns):
            if column.category:
                found.setdefault(column.category, []).append(index)
        return found

    def restore_categories(self) -> None:
        """Move interpolated categories and flags to the nearest valid value, in place."""
        groups = {kind: at for kind, at in self.positions().items() if kind.indicators}
        flags = {i: c.levels for i, c in enumerate(self.columns) if c.levels is not None}
        if not groups and not flags:
            return
        for start in range(0, len(self.X), BLOCK_ROWS):
            rows = self.X[start : start + BLOCK_ROWS]
            for index, levels in flags.items():
                rows[:, index] = levels[nearest(levels, rows[:, index])]
            for category, at in groups.items():
                shares = rows[:, at[0] : at[-1] + 1]
                winner = shares.argmax(axis=1)
                if len(at) < category.indicators:
                    # A selector dropped some levels; a row may belong to one of those.
                    winner[shares.max(axis=1) < 1 - shares.sum(axis=1)] = -1
                shares[:] = winner[:, None] == np.arange(len(at))


def nearest(levels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the position of the sorted level nearest to each value."""
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, values)


def class_counts(y: np.ndarray) -> tuple[int, int]:
    frauds = int(np.count_nonzero(y))
    return len(y) - frauds, frauds


def row_hashes(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each row's exact values and label."""
    bits = np.ascontiguousarray(X).view(f"u{X.itemsize}")
    salts = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    hashes = np.empty(len(X), dtype=np.uint64)
    for start in range(0, len(X), BLOCK_ROWS):
        block = bits[start : start + BLOCK_ROWS].astype(np.uint64)
        # Round numbers differ in their high bits only, which a product alone would push out.
        block = (block ^ (block >> 32)) * salts
        hashes[start : start + BLOCK_ROWS] = ((block ^ (block >> 29)) * salts).sum(axis=1)
    return hashes + y.astype(np.uint64)


def find(hashes: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Return the position of each hash among others, or -1."""
    order = np.argsort(among, kind="stable")
    closest = order[np.minimum(np.searchsorted(among[order], hashes), len(among) - 1)]
    return np.where(among[closest] == hashes, closest, -1)
