import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from ccfbench.metrics import calibration, confusion, curves, cutoffs, ranking
from ccfbench.metrics.brier import brier
from ccfbench.metrics.card_precision import card_precision_at_k
from ccfbench.metrics.ranking import Ranking
from ccfbench.metrics.savings import savings


@st.composite
def scored(draw):
    """Labels with both classes, and scores with few or many ties."""
    rng, size = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(2, 80))
    y = rng.permutation(np.arange(size) < draw(st.integers(1, size - 1))).astype(np.int8)
    levels = draw(st.sampled_from([1, 3, 10, 10**6]))
    return y, rng.integers(levels, size=size) / levels


def test_a_published_confusion_matrix():
    counts = {"tp": 120, "fp": 14, "tn": 85_282, "fn": 27}
    expected = {"precision": 89.55, "recall": 81.63, "f1": 85.41, "g_mean": 90.34, "mcc": 85.48}
    assert {
        name: round(100 * getattr(confusion, name)(**counts), 2) for name in expected
    } == expected
    assert round(confusion.lr_plus(**counts), 2) == 4973.53
    assert confusion.lr_minus(**counts) == pytest.approx(27 / 147 / (85_282 / 85_296))
    assert confusion.diagnostic_odds_ratio(**counts) == pytest.approx(120 * 85_282 / (14 * 27))


def test_undefined_values_are_missing_and_never_zero():
    nothing_flagged = {"tp": 0, "fn": 5, "fp": 0, "tn": 95}
    for metric in (confusion.precision, confusion.mcc, confusion.lr_plus):
        assert np.isnan(metric(**nothing_flagged))
    assert confusion.f1(**nothing_flagged) == 0
    assert confusion.lr_plus(tp=1, fn=4, fp=0, tn=95) == np.inf
    no_frauds = Ranking(np.zeros(9), np.arange(9.0))
    assert np.isnan([ranking.average_precision(no_frauds), ranking.roc_auc(no_frauds)]).all()


def test_mcc_does_not_overflow():
    big = np.array([3_000_000], dtype=np.int64)
    assert confusion.mcc(tp=3 * big, fn=big, fp=big, tn=3 * big) == pytest.approx(0.5)


@given(scored())
def test_metrics_agree_with_scikit_learn(case):
    y, scores = case
    ranked, flagged = Ranking(y, scores), scores > 0.4
    counts = confusion.counts(y, flagged)
    pairs = [
        (ranking.average_precision(ranked), reference.average_precision_score(y, scores)),
        (ranking.roc_auc(ranked), reference.roc_auc_score(y, scores)),
        (confusion.f1(**counts), reference.f1_score(y, flagged)),
        (confusion.f1_genuine(**counts), reference.f1_score(y, flagged, pos_label=0)),
        (confusion.recall_genuine(**counts), reference.recall_score(y, flagged, pos_label=0)),
        (confusion.accuracy(**counts), reference.accuracy_score(y, flagged)),
        (confusion.hard_label_auc(**counts), reference.roc_auc_score(y, flagged)),
        (np.nan_to_num(confusion.mcc(**counts)), reference.matthews_corrcoef(y, flagged)),
    ]
    np.testing.assert_allclose(*zip(*pairs, strict=True), atol=1e-12)
    fpr, tpr, _ = reference.roc_curve(y, scores, drop_intermediate=False)
    assert ranking.recall_at_fpr(ranked, 0.25) == pytest.approx(tpr[fpr <= 0.25].max())
    between = ~np.isclose(curves.FPR_GRID[:, None], fpr).any(axis=1)
    np.testing.assert_allclose(
        curves.roc(ranked)[between], np.interp(curves.FPR_GRID, fpr, tpr)[between]
    )
    assert sum(curves.reliability(ranked)["count"]) == len(y)


def expected_precision(y, scores, k):
    """Give each row its tie group's fraud rate, then average the top k."""
    rows = pd.DataFrame({"y": y, "score": scores})
    shared = rows.groupby("score").y.transform("mean").to_numpy()
    return shared[np.argsort(-rows.score.to_numpy())][:k].mean()


@given(scored(), st.integers(1, 12))
def test_precision_at_k_shares_ties_fairly(case, k):
    y, scores = case
    assert ranking.precision_at_k(Ranking(y, scores), k) == pytest.approx(
        expected_precision(y, scores, k)
    )
    rng = np.random.default_rng(k)
    cards, days = rng.integers(15, size=len(y)), rng.integers(3, size=len(y)).astype(float)
    daily = pd.DataFrame({"y": y, "score": scores}).groupby([days, cards]).max().groupby(level=0)
    expected = np.mean(
        [expected_precision(day.y.to_numpy(), day.score.to_numpy(), k) for _, day in daily]
    )
    if daily.size().max() <= k:
        expected = np.nan
    assert card_precision_at_k(y, scores, cards, days, k, "keep") == pytest.approx(
        expected, nan_ok=True
    )


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_dropping_found_cards_equals_a_walk_through_the_days(seed, k):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "y": (rng.random(200) < 0.3).astype(np.int8),
            "score": rng.random(200),
            "card": rng.integers(20, size=200) * 1000,
            "day": rng.integers(5, size=200).astype(float),
        }
    )
    found, precisions = set(), []
    for _, day in rows.groupby("day"):
        top = day[~day.card.isin(found)].groupby("card").max().nlargest(k, "score")
        found |= set(top.index[top.y == 1])
        precisions.append(top.y.mean())
    columns = [rows[name].to_numpy() for name in rows]
    assert card_precision_at_k(*columns, k, "drop") == pytest.approx(np.nanmean(precisions))


def test_tied_cards_are_found_in_part():
    # Card 0 is defrauded on both days. It has half of the first day's one place, and on the
    # second day the other half of it leads the list.
    y, cards, days = np.array([[1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1]])
    scores = np.array([0.5, 0.5, 0.9, 0.1])
    assert card_precision_at_k(y, scores, cards, days, 1, "keep") == 0.75
    assert card_precision_at_k(y, scores, cards, days, 1, "drop") == 0.5


@given(scored())
def test_metrics_of_probabilities_agree_with_scikit_learn(case):
    y, scores = case
    assert brier(y, scores) == pytest.approx(reference.brier_score_loss(y, scores))
    assert calibration.log_loss(y, scores) == pytest.approx(reference.log_loss(y, scores))
    observed, predicted = calibration_curve(y, scores, n_bins=10)
    sizes = pd.cut(pd.Series(scores), np.arange(11) / 10, include_lowest=True).value_counts()
    weights = sizes[sizes > 0].sort_index()
    expected = np.average(np.abs(observed - predicted), weights=weights)
    assert calibration.ece(y, scores) == pytest.approx(expected)


@given(scored())
def test_cutoffs_are_as_good_as_the_best_by_brute_force(case):
    y, scores = case
    amounts = np.random.default_rng(len(y)).lognormal(2, 1, len(y))
    every = [-1, *np.unique(scores)]

    def f1(cutoff):
        return confusion.f1(**confusion.counts(y, scores > cutoff))

    def saved(cutoff):
        return savings(y, scores > cutoff, amounts, 5)

    assert f1(cutoffs.best_f1(y, scores)) == pytest.approx(max(map(f1, every)))
    assert saved(cutoffs.least_cost(y, scores, amounts, 5)) == pytest.approx(max(map(saved, every)))
    rates = [(scores > cutoff).mean() for cutoff in every]
    assert (scores > cutoffs.alert_rate(scores, 0.3)).mean() == max(r for r in rates if r <= 0.3)
