"""Newton's method for linear classifiers with an L2 penalty.

Searches that refit one model dozens of times start each fit from the last, and then need a step
or two; a library's checks of its input would cost more than those steps.
"""

from collections.abc import Callable

import numpy as np

from ccfbench.methods.thinning import thin

# Maps margins, signed so that positive is right, to losses and their two derivatives.
Loss = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]

HINGE_ROUNDING = 0.05
# Next to nothing, but it keeps the system solvable when no row has any curvature.
INTERCEPT_PENALTY = 1e-8
ROWS_AT_ONCE = 2048
# A table this long starts from the answer for an eighth of it, which saves most of the steps.
SAMPLED_FROM_ROWS = 40_000
MOST_STEPS = 200
MOST_HALVINGS = 60


def logistic(margin: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The loss of logistic regression."""
    odds = np.exp(-np.abs(margin))
    smaller = odds / (1 + odds)
    slope = np.where(margin > 0, -smaller, smaller - 1)
    return np.log1p(odds) - np.minimum(margin, 0), slope, smaller * (1 - smaller)


def hinge(margin: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The loss of a support vector machine, its corner at 1 rounded off by a parabola."""
    width = 2 * HINGE_ROUNDING
    shortfall = 1 + HINGE_ROUNDING - margin
    pull = np.clip(shortfall / width, 0, 1)
    return pull * (shortfall - pull * HINGE_ROUNDING), -pull, ((pull > 0) & (pull < 1)) / width


def with_ones(X: np.ndarray) -> np.ndarray:
    """Return the columns followed by one of ones, whose coefficient is the intercept."""
    return np.column_stack([X, np.ones(len(X))])


def solve(
    design: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    loss: Loss,
    start: np.ndarray | None = None,
    tolerance: float = 1e-4,
) -> np.ndarray:
    """Minimise the weighted sum of losses plus half the squared length of the coefficients.

    The last column of `design` is ones and is not penalised. The last step taken is one that
    promised to lower the objective by less than the share `tolerance`.
    """
    if start is None and len(y) >= SAMPLED_FROM_ROWS:
        rows, counts = thin(y, len(y) // 8, np.random.default_rng(0))
        start = solve(design[rows], y[rows], weights[rows] * counts, loss, tolerance=tolerance)
    signs = 2.0 * y - 1
    penalty = np.append(np.ones(design.shape[1] - 1), INTERCEPT_PENALTY)
    coefficients = np.zeros(design.shape[1]) if start is None else start
    margin = signs * (design @ coefficients.astype(design.dtype))
    losses, slopes, curvatures = loss(margin)
    objective = weights @ losses + penalty @ coefficients**2 / 2
    for _ in range(MOST_STEPS):
        gradient, hessian = _sums(design, weights * signs * slopes, weights * curvatures)
        gradient += penalty * coefficients
        step = -np.linalg.solve(hessian + np.diag(penalty), gradient)
        promise = -gradient @ step
        if promise <= tolerance * objective:
            return coefficients + step
        shift = signs * (design @ step.astype(design.dtype))
        for size in 0.5 ** np.arange(MOST_HALVINGS):
            losses, slopes, curvatures = loss(margin + size * shift)
            reached = weights @ losses + penalty @ (coefficients + size * step) ** 2 / 2
            if reached <= objective - 0.1 * size * promise:
                break
        else:
            # Rounding error now outweighs what is left to gain.
            break
        coefficients, margin, objective = coefficients + size * step, margin + size * shift, reached
    return coefficients


def _sums(
    design: np.ndarray, slopes: np.ndarray, curvatures: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the gradient and Hessian of the losses, skipping rows that add nothing."""
    width = design.shape[1]
    gradient, hessian = np.zeros(width), np.zeros((width, width))
    for start in range(0, len(design), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        rows, slope, curvature = design[part], slopes[part], curvatures[part]
        gradient += slope.astype(design.dtype) @ rows
        if not curvature.all():
            rows, curvature = rows[curvature > 0], curvature[curvature > 0]
        scaled = rows * np.sqrt(curvature).astype(design.dtype)[:, None]
        hessian += scaled.T @ scaled
    return gradient, hessian
