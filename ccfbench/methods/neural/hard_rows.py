"""Batches that dwell on the rows a network gets wrong, without changing its loss."""

from collections.abc import Iterator
from itertools import islice
from math import ceil

import numpy as np
from scipy.special import expit

from ccfbench.methods.neural.batches import Batch, stratified
from ccfbench.methods.neural.layers import Network, single
from ccfbench.methods.neural.learner import margins

MOST_ROWS_SCORED = 2**18
ROWS_SCORED_PER_ROW_DRAWN = 2
# Drawn evenly whatever the errors, which bounds the weight of a row that has since become hard.
EVEN_SHARE = 0.3


def by_error(
    network: Network, X: np.ndarray, y: np.ndarray, size: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """Yield rounds of batches whose rows are drawn by their error, and weighted to undo that.

    Soon only a few rows in a thousand have any gradient, and most ordinary batches hold none of
    them. The first round, which knows no errors yet, is stratified.
    """
    scored = min(len(y), MOST_ROWS_SCORED)
    batches = ceil(scored / size / ROWS_SCORED_PER_ROW_DRAWN)
    yield from islice(stratified(X, y, size, rng), batches)
    while True:
        pool = rng.choice(len(y), scored, replace=False, shuffle=False)
        errors = (
            expit(margins(network, X.take(pool, axis=0)) * (1 - 2 * y[pool])) + np.finfo(float).tiny
        )
        # Errors that are not finite mean divergence, which the training loop reports.
        errors = np.nan_to_num(errors, nan=1.0)
        chances = (1 - EVEN_SHARE) * errors / errors.sum() + EVEN_SHARE / scored
        drawn = rng.choice(scored, (batches, size), p=chances)
        rows, weights = pool[drawn], single(1 / (scored * size * chances[drawn]))
        yield from map(Batch, X.take(rows, axis=0), single(y[rows]), weights)
