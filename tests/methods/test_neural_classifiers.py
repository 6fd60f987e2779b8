"""Each network's own promises."""

from itertools import islice

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import recall_score, roc_auc_score

from ccfbench.catalog import registry
from ccfbench.methods.classifiers.bigru import BiGRU
from ccfbench.methods.classifiers.cnn import CNN
from ccfbench.methods.classifiers.dnn import DNN
from ccfbench.methods.classifiers.dqn import DQN, deal, respond
from ccfbench.methods.classifiers.gan import GANClassifier
from ccfbench.methods.classifiers.mlp import MLP
from ccfbench.methods.neural import recurrence
from ccfbench.methods.neural.hard_rows import by_error
from ccfbench.methods.neural.layers import Network

NETWORKS = {"dnn": DNN, "mlp": MLP, "cnn": CNN, "gan": GANClassifier, "bigru": BiGRU, "dqn": DQN}


def blobs(n_features):
    return make_blobs([500, 50], centers=[[0] * n_features, [7] * n_features], random_state=0)


@pytest.mark.parametrize("name", NETWORKS)
def test_the_reported_budget_is_the_classs_own(name):
    assert registry.entry("classifiers", name).params.items() <= vars(NETWORKS[name]()).items()


@pytest.mark.parametrize("n_features", [1, 3])
@pytest.mark.parametrize("name", NETWORKS)
def test_separable_imbalanced_blobs_are_learnt(name, n_features):
    X, y = blobs(n_features)
    model = NETWORKS[name](max_updates=200, random_state=0).fit(X, y)
    assert roc_auc_score(y, model.decision_function(X)) > 0.99
    assert recall_score(y, model.predict(X)) > 0.9
    assert recall_score(y, model.predict(X), pos_label=0) > 0.9


def test_dnn_has_the_tutorial_networks_size_and_no_dropout_when_scoring():
    X, y = blobs(29)
    model = DNN(max_updates=5, random_state=0).fit(X, y)
    assert sum(values.size for values in model.network_.parameters) == 1917
    np.testing.assert_array_equal(model.predict_proba(X), model.predict_proba(X))


def test_mlp_learns_xor():
    X = np.random.default_rng(0).uniform(-1, 1, (800, 2))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    assert MLP(random_state=0).fit(X, y).score(X, y) > 0.95


def test_gan_predicts_only_real_classes_and_follows_the_labels():
    X, y = blobs(2)
    model, swapped = (
        GANClassifier(max_updates=150, random_state=0).fit(X, labels) for labels in (y, 1 - y)
    )
    anywhere = np.random.default_rng(0).normal(0, 20, (500, 2))
    assert set(model.predict(anywhere)) == {0, 1}
    np.testing.assert_allclose(model.predict_proba(anywhere).sum(axis=1), 1)
    assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.99
    assert roc_auc_score(y, swapped.predict_proba(X)[:, 1]) < 0.01


@pytest.mark.parametrize("network", [CNN, BiGRU])
def test_a_wide_tables_categories_take_one_position_each(network):
    levels = np.random.default_rng(0).integers(30, size=(1500, 3))
    X, y = np.eye(30)[levels].reshape(-1, 90), (levels[:, 1] % 7 == 0).astype(int)
    model = network(max_updates=100, random_state=0)
    model.fit(X[:1000], y[:1000], column_groups=np.repeat([4, 2, 9], 30))
    assert model.network_.layers[0].forward(np.zeros((5, 90), np.float32), False).shape == (5, 3)
    assert roc_auc_score(y[1000:], model.decision_function(X[1000:])) > 0.99


def test_bigru_scores_a_row_the_same_in_any_batch():
    X, y = blobs(4)
    model = BiGRU(max_updates=10, random_state=0).fit(X, y)
    alone = [model.decision_function(row[None])[0] for row in X[:5]]
    np.testing.assert_allclose(alone, model.decision_function(X)[:5], atol=1e-5)


@pytest.mark.parametrize(
    ("label", "action", "reward", "ends"),
    [(1, 1, 1, False), (1, 0, -1, True), (0, 0, 0.1, False), (0, 1, -0.1, False)],
)
def test_dqn_rewards_and_ends_episodes(label, action, reward, ends):
    assert respond(np.array(label), np.array(action), 0.1) == (reward, ends)


def test_dqn_meets_each_row_once_before_the_rows_run_out():
    turn = next(deal(5, 10, np.random.default_rng(0)))
    assert sorted(turn["row"][:5]) == sorted(turn["row"][5:]) == list(range(5))
    assert np.flatnonzero(turn["ends"]).tolist() == [4, 9]
    np.testing.assert_array_equal(turn["next_row"][:4], turn["row"][1:5])


def test_dqn_values_solve_the_bellman_equation():
    X, y = blobs(2)
    model = DQN(
        discount=0.5, refresh_updates=50, max_updates=1400, early_stopping=False, random_state=0
    ).fit(X, y)
    values = model.network_.outputs(model._inputs(X))
    # Right answers earn 1 on a fraud and 0.1 otherwise; a missed fraud has no future.
    future = 0.5 * (50 * 1 + 500 * 0.1) / 550 / (1 - 0.5)
    np.testing.assert_allclose(values[y == 1].mean(axis=0), [-1, 1 + future], atol=0.05)
    np.testing.assert_allclose(values[y == 0].mean(axis=0), [0.1 + future, future - 0.1], atol=0.05)


def test_the_compiled_tanh_is_right_to_single_precision():
    points = np.concatenate([np.linspace(-12, 12, 2001), [1e-20, 1e30, -1e30]]).astype(np.float32)
    ours = [recurrence.tanh(x) for x in points]
    np.testing.assert_allclose(ours, np.tanh(points), rtol=1e-6)


def test_rows_drawn_by_error_are_the_hard_ones_and_leave_the_mean_loss_as_it_is():
    X = np.linspace(-9, 9, 4000, dtype=np.float32)[:, None]
    y = (X[:, 0] > 0).astype(int)
    y[[5, 50]] = 1
    drawn = by_error(Network(), X, y, 64, np.random.default_rng(0))
    x, labels, weights = map(np.concatenate, zip(*islice(drawn, 32, 1032), strict=True))
    losses = np.logaddexp(0, x[:, 0] * (1 - 2 * labels))
    every = np.logaddexp(0, X[:, 0] * (1 - 2 * y))
    assert losses @ weights / 1000 == pytest.approx(every.mean(), rel=0.02)
    assert (losses > 8).mean() > 5 * (every > 8).mean()
