"""The training loop that every network shares."""

import platform
import sys
from itertools import islice

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import average_precision_score, f1_score

from ccfbench.methods.classifiers.dnn import DNN
from ccfbench.methods.classifiers.mlp import MLP
from ccfbench.methods.neural.batches import shuffled, stratified
from ccfbench.methods.neural.denormals import flushed
from ccfbench.methods.neural.loop import EarlyStopping, _Sample


@pytest.fixture(scope="module")
def noisy():
    """Training and validation rows on which a network soon overfits."""
    X, y = make_classification(600, 20, flip_y=0.3, random_state=0)
    return X[:200], y[:200], X[200:], y[200:]


def test_early_stopping_restores_the_best_weights(noisy):
    model = MLP(random_state=0).fit(*noisy)
    history, (updates, kept) = model.history_, model.details_.values()
    precisions = history["validation_average_precision"]
    restored = average_precision_score(noisy[3], model.decision_function(noisy[2]))
    assert kept < updates < model.max_updates
    assert restored == pytest.approx(precisions[history["update"].index(kept)])
    assert restored == pytest.approx(max(precisions), abs=0.5 / noisy[3].sum())
    assert restored > precisions[-1]


def test_a_network_that_ranks_perfectly_at_once_still_finds_its_cutoff():
    X = np.random.default_rng(0).normal(size=(12_000, 4))
    y = (np.arange(len(X)) % 600 == 0).astype(int)
    X[y == 1] += 4
    model = DNN(random_state=0).fit(X, y)
    assert f1_score(y, model.predict(X)) > 0.9


def test_a_ranking_that_improves_outweighs_a_loss_that_rises():
    stopping = EarlyStopping(patience=200, tolerance=0.01, least_loss_gain=0.01)
    checks = [(100, 0.5, 0.1), (200, 0.7, 0.2), (300, 0.695, 0.3), (400, 0.6, 0.4)]
    assert [stopping.keeps(*check) for check in checks] == [True, True, True, False]
    assert not stopping.stops(399)
    assert stopping.stops(400)


def test_history_has_at_most_a_hundred_points_and_ends_at_the_budget(noisy):
    model = MLP(hidden_units=2, max_updates=5120, batch_size=8, early_stopping=False)
    history = model.set_params(random_state=0).fit(*noisy).history_
    assert list(history)[:3] == ["update", "training_loss", "training_accuracy"]
    assert {"validation_loss", "validation_accuracy"} <= set(history)
    assert {len(series) for series in history.values()} == {100}
    assert history["update"][-1] == 5120
    assert history["training_loss"][-1] < history["training_loss"][0]


def test_a_papers_regime_trains_for_its_epochs_whatever_the_validation_rows(noisy):
    regime = {"epochs": 5, "batch_size": 15, "early_stopping": False, "random_state": 0}
    alone, watched = DNN(**regime).fit(*noisy[:2]), DNN(**regime).fit(*noisy)
    assert alone.details_ == {"updates": 5 * 14, "kept_update": 5 * 14}
    np.testing.assert_array_equal(alone.predict_proba(noisy[2]), watched.predict_proba(noisy[2]))


def test_validation_rows_without_fraud_are_noted(noisy):
    X, y, X_val, y_val = noisy
    model = MLP(max_updates=60, random_state=0).fit(X, y, X_val, np.zeros_like(y_val))
    assert "Not stopped early" in model.notes_[0]


def test_divergence_is_a_failure_with_a_cure(noisy):
    with pytest.raises(RuntimeError, match="learning_rate"):
        DNN(learning_rate=1e30, random_state=0).fit(*noisy)


def test_denormals_are_flushed_only_while_a_network_trains(noisy):
    tiny = sys.float_info.min
    with flushed():
        assert (tiny / 2 == 0) == (platform.machine().lower() in ("x86_64", "amd64"))
    DNN(max_updates=10, random_state=0).fit(*noisy).predict(noisy[2])
    assert tiny / 2 > 0


def test_validation_on_a_sample_weighs_its_rows_back(noisy):
    sample = _Sample(
        (noisy[2], (np.arange(400) % 9 == 0).astype(int)), 100, np.random.default_rng(0)
    )
    margin = np.round(sample.X[:, 0] + sample.y, 1)
    expected = average_precision_score(sample.y, margin, sample_weight=sample.weights)
    assert sample._average_precision(margin) == pytest.approx(expected)


def test_confident_rows_keep_their_order(noisy):
    model = MLP(max_updates=100, random_state=0).fit(*noisy)
    row = noisy[2][model.decision_function(noisy[2]).argmax()]
    far = row * np.array([[100], [200], [300]])
    assert model.decision_function(far).min() > 40
    assert (np.diff(model.predict_proba(far)[:, 1]) > 0).all()


def test_stratified_batches_hold_frauds_but_weigh_them_at_their_true_rate():
    y = (np.arange(1000) < 2).astype(int)
    X = y[:, None].astype(np.float32)
    batch = next(stratified(X, y, 64, np.random.default_rng(0)))
    assert batch.y.sum() == 8
    np.testing.assert_array_equal(batch.X[:, 0], batch.y)
    assert float(batch.weights.sum()) == pytest.approx(1)
    assert float(batch.weights @ batch.y) == pytest.approx(0.002)


def test_an_epoch_holds_each_row_once():
    X = np.arange(10, dtype=np.float32)[:, None]
    epoch = islice(shuffled(X, np.zeros(10), 4, np.random.default_rng(0)), 3)
    assert sorted(np.concatenate([batch.X[:, 0] for batch in epoch]).tolist()) == list(range(10))
