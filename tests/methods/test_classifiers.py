"""Linear, kernel and stacked classifiers, and the anomaly detectors."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import make_circles, make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, log_loss, recall_score
from sklearn.svm import SVC, OneClassSVM

from ccfbench.base.errors import NotApplicable
from ccfbench.catalog.component import resolve
from ccfbench.methods.classifiers import svm
from ccfbench.methods.classifiers.ocsvm import OneClassSVMDetector
from ccfbench.methods.folds import inner_folds


def build(name, **params):
    return resolve("classifiers", name, params, name=name).build(0)


@pytest.fixture(scope="module")
def rare():
    return make_classification(900, 6, weights=[0.9], class_sep=0.7, random_state=0)


@pytest.fixture(scope="module")
def circles():
    return make_circles(400, noise=0.05, factor=0.5, random_state=0)


@pytest.mark.parametrize("name", ["lr", "svm"])
def test_balanced_weights_change_nothing_on_balanced_data(name, circles):
    plain, balanced = (build(use).fit(*circles) for use in (name, f"{name}-balanced"))
    X = circles[0]
    np.testing.assert_allclose(plain.decision_function(X), balanced.decision_function(X))


def test_xgboost_training_loss_falls_with_more_trees(rare):
    X, y = rare
    few, many = (build("xgboost", n_estimators=n).fit(X, y).predict_proba(X) for n in (3, 30))
    assert log_loss(y, many) < log_loss(y, few)


@pytest.mark.parametrize(("max_exact_rows", "approximated"), [(400, False), (399, True)])
def test_both_svm_routes_separate_circles(circles, max_exact_rows, approximated):
    model = build("svm", max_exact_rows=max_exact_rows, n_components=50).fit(*circles)
    assert model.score(*circles) == 1
    assert ("approximated" in " ".join(model.notes_)) == approximated


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_svm_scores_match_libsvm_and_the_approximation_follows_them(rare, class_weight):
    X, y = rare
    expected = SVC(class_weight=class_weight).fit(X, y).decision_function(X)
    exact, approximate = (
        svm.SVM(class_weight=class_weight, max_exact_rows=limit, random_state=0).fit(X, y)
        for limit in (len(y), 1)
    )
    np.testing.assert_allclose(exact.decision_function(X), expected, atol=1e-9)
    assert np.corrcoef(approximate.decision_function(X), expected)[0, 1] > 0.95
    assert (approximate.predict(X) == (expected > 0)).mean() > 0.97


def test_the_balanced_svm_follows_libsvm_at_very_rare_fraud():
    X, y = make_classification(6000, 10, weights=[0.993], flip_y=0, class_sep=1.5, random_state=0)
    X = X * np.random.default_rng(0).lognormal(0, 0.5, (len(y), 1))
    expected = SVC(class_weight="balanced").fit(X, y).decision_function(X)
    model = build("svm-balanced", max_exact_rows=2000, n_components=30).fit(X, y)
    assert np.corrcoef(model.decision_function(X), expected)[0, 1] > 0.98
    assert (model.predict(X) == (expected > 0)).mean() > 0.99
    assert "2,000 rows" in model.notes_[0]


def test_a_sample_of_a_huge_table_keeps_the_svms_class_balance(rare, monkeypatch):
    X, y = rare
    model = svm.SVM(max_exact_rows=1, n_components=40, random_state=0)
    whole = recall_score(y, model.fit(X, y).predict(X))
    monkeypatch.setattr(svm, "MOST_APPROXIMATED_ROWS", 400)
    assert recall_score(y, model.fit(X, y).predict(X)) == pytest.approx(whole, abs=0.1)
    assert "weighted sample of 400 rows" in model.notes_[1]


def test_elm_is_ridge_regression_on_its_hidden_layer():
    X, y = make_classification(5000, 5, random_state=0)
    model = build("elm", hidden_units=20).fit(X, y)
    hidden = expit(X @ model.weights_ + model.biases_)
    ridge = Ridge(alpha=100, fit_intercept=False).fit(hidden, 2 * y - 1)
    np.testing.assert_allclose(model.coef_, ridge.coef_, rtol=1e-5)
    np.testing.assert_allclose(model.decision_function(X), ridge.predict(hidden), atol=1e-6)


def test_multinomial_nb_accepts_negative_features():
    X = np.array([[-1.0, -9.0], [-2.0, -8.0], [-9.0, -1.0], [-8.0, -2.0]])
    model = build("nb-multinomial").fit(X, [0, 0, 1, 1])
    assert model.predict([[0.0, -50.0], [-50.0, 0.0]]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("weight", "settings"), [(0.5, {"C": 0.5}), (0.9, {"class_weight": {0: 0.1, 1: 0.9}})]
)
def test_a_fixed_weight_gives_scikit_learns_model(rare, weight, settings):
    X, y = rare
    expected = LogisticRegression(tol=1e-10, **settings).fit(X, y).predict_proba(X)
    found = build("lr-tuned-weight", weight=weight).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_the_tuned_weight_has_the_best_f1_on_the_given_folds(rare):
    X, y = rare
    model = build("lr-tuned-weight").fit(X, y, folds=[(X[:500], y[:500], X[500:], y[500:])])
    f1 = dict(zip(*model.history_.values(), strict=True))
    best = model.weight_
    assert f1[best] == max(f1.values()) > f1[0.5]
    assert {round(best - 0.01, 2), round(best + 0.01, 2)} <= set(f1)
    refitted = LogisticRegression(class_weight={0: 1 - best, 1: best}, tol=1e-10)
    assert f1[best] == pytest.approx(
        f1_score(y[500:], refitted.fit(X[:500], y[:500]).predict(X[500:]))
    )


@pytest.mark.parametrize("cv", [3, 0.1])
def test_inner_folds_need_frauds_on_both_sides(cv):
    with pytest.raises(NotApplicable, match="too few frauds"):
        inner_folds(np.zeros((22, 1)), np.repeat([0, 1], [20, 2]), None, cv, 0)


def test_the_stacks_top_model_sees_only_out_of_fold_scores():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(450, 5)), rng.integers(2, size=450)
    honest = build("stacking").fit(X, y)
    leaking = build("stacking").fit(X, y, folds=[(X, y, X, y)])
    # Members recall these random labels, which only in-fold scores would mistake for skill.
    assert abs(honest.top_.coef_.sum()) < 1.5
    assert leaking.top_.coef_.sum() > 8


@pytest.mark.parametrize("name", ["ocsvm", "iforest"])
class TestDetectors:
    def test_a_distant_point_scores_highest(self, name, rare):
        X, y = rare
        scores = build(name).fit(X, y).decision_function(np.vstack([X, np.full(6, 30)]))
        assert scores.argmax() == len(X)

    def test_the_original_fraud_rate_is_flagged_even_after_oversampling(self, name, rare):
        X, y = rare
        copies = np.concatenate([np.arange(len(y)), *[np.flatnonzero(y)] * 7])
        model = build(name).fit(X[copies], y[copies], class_counts=tuple(np.bincount(y)))
        assert model.predict(X).sum() == pytest.approx(y.sum(), abs=1)


def test_the_one_class_svm_is_the_librarys_on_legitimate_rows(rare):
    X, y = rare
    model = OneClassSVMDetector().fit(X, y)
    expected = -OneClassSVM(nu=0.01).fit(X[y == 0]).score_samples(X)
    np.testing.assert_allclose(model.decision_function(X) + model.cutoff_, expected, atol=1e-9)


def test_a_detector_notes_that_it_saw_a_sample(rare):
    model = OneClassSVMDetector(max_rows=100, random_state=0).fit(*rare)
    assert model.detector_.shape_fit_[0] == 100
    assert "100" in model.notes_[0]
