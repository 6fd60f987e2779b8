"""Metrics of how well predicted probabilities match the labels. Lower is better."""

import numpy as np

ECE_BINS = 10


def row_log_losses(y_true: np.ndarray, y_proba: np.ndarray) -> np.ndarray:
    """The negative log of the probability that each row gives to its true class.

    As in scikit-learn, a probability of 0 counts as machine epsilon, so the loss is finite.
    """
    of_truth = np.where(y_true, y_proba, 1 - y_proba)
    return -np.log(np.maximum(of_truth, np.finfo(np.float64).eps))


def ece_bins(y_proba: np.ndarray) -> np.ndarray:
    """Each row's bin of probability. A bin includes its upper edge."""
    return np.searchsorted(np.arange(1, ECE_BINS) / ECE_BINS, y_proba)


def log_loss(y_true: np.ndarray, y_proba: np.ndarray) -> float:
    """The mean negative log of the probability given to the true class."""
    return float(np.mean(row_log_losses(y_true, y_proba)))


def ece(y_true: np.ndarray, y_proba: np.ndarray) -> float:
    """Expected calibration error, over ten bins of probability of equal width.

    It is the gap between a bin's mean probability and its share of frauds, averaged over the
    bins by their rows (Naeini, Cooper and Hauskrecht, 2015).

    >>> ece(np.array([0, 0, 0, 1]), np.array([0.25, 0.25, 0.75, 0.75]))
    0.25
    """
    return float(np.abs(np.bincount(ece_bins(y_proba), y_proba - y_true)).sum() / len(y_true))
