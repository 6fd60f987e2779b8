"""What each classifier built from trees promises."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB

from ccfbench.catalog.registry import entry
from ccfbench.methods.classifiers import forest_base
from ccfbench.methods.classifiers.adaboost import FastAdaBoost
from ccfbench.methods.classifiers.bagging import FastBagging
from ccfbench.methods.classifiers.c45 import C45, pessimistic_errors, prune
from ccfbench.methods.classifiers.dwe import DynamicWeightedEntropy, choose_cutoff
from ccfbench.methods.classifiers.forest import FastRandomForest
from ccfbench.methods.classifiers.forest_base import bootstrap_counts
from ccfbench.methods.classifiers.gbm import GradientBoosting
from ccfbench.methods.classifiers.tree import FastDecisionTree
from ccfbench.methods.classifiers.vote import VotePair
from ccfbench.methods.classifiers.weighted_forest import WeightedForest
from ccfbench.methods.trees import grow
from ccfbench.methods.trees.tree import NODE, Tree

X, Y = make_classification(1200, 6, n_informative=4, weights=[0.85], flip_y=0.05, random_state=0)
TRAIN, X_NEW = (X[:600], Y[:600]), X[600:]


def scores(model, X=X_NEW):
    return model.predict_proba(X)[:, 1]


def test_tree_fits_consistent_rows_perfectly():
    np.testing.assert_array_equal(FastDecisionTree().fit(X, Y).predict(X), Y)


def test_balancing_changes_nothing_on_balanced_rows():
    y = np.arange(len(X)) % 2
    plain = FastDecisionTree(random_state=0).fit(X, y)
    balanced = FastDecisionTree(class_weight="balanced", random_state=0).fit(X, y)
    np.testing.assert_array_equal(plain.tree_.nodes, balanced.tree_.nodes)


def test_one_compilation_serves_every_kind_of_input():
    frozen = X.astype(np.float32)
    frozen.flags.writeable = False
    for values in (frozen, np.asfortranarray(X), X > 0, X[:, :1]):
        FastRandomForest(2, max_depth=np.int32(3)).fit(values, Y, np.arange(len(Y)))
        C45().fit(values, Y)
    assert len(grow._grow.signatures) == 1


def test_values_beyond_float32_are_refused():
    with pytest.raises(ValueError, match="too large"), np.errstate(over="ignore"):
        FastDecisionTree().fit([[0.0], [1e300]], [0, 1])


@pytest.mark.parametrize("kind", [FastRandomForest, FastBagging, WeightedForest])
def test_threads_and_pickling_change_no_score(kind):
    alone = kind(7, random_state=1).fit(*TRAIN)
    threaded = pickle.loads(pickle.dumps(kind(7, random_state=1, n_jobs=3).fit(*TRAIN)))
    several_batches = np.tile(X_NEW, (300, 1))
    np.testing.assert_array_equal(scores(threaded, several_batches), np.tile(scores(alone), 300))


@pytest.mark.parametrize("flags", [0, 3])
def test_reordering_a_large_table_changes_no_tree(monkeypatch, flags):
    values = np.column_stack([X, X[:, :flags] > 1])
    plain = FastRandomForest(20, random_state=0).fit(values, Y)
    monkeypatch.setattr(forest_base, "_REORDER_FROM_ROWS", len(Y))
    reordered = FastRandomForest(20, random_state=0).fit(values, Y)
    for first, second in zip(plain.trees_, reordered.trees_, strict=True):
        np.testing.assert_array_equal(first.nodes, second.nodes)
    assert len(grow._grow.signatures) == 1


@pytest.mark.parametrize("kind", [FastRandomForest, FastBagging])
def test_score_is_the_mean_of_different_trees(kind):
    model = kind(10, random_state=0).fit(*TRAIN)
    shares = np.array([tree.fraud_share(X_NEW) for tree in model.trees_])
    np.testing.assert_allclose(scores(model), shares.mean(axis=0))
    assert len(np.unique(shares, axis=0)) == 10


def test_boosting_beats_one_stump_on_a_diagonal():
    X = np.random.default_rng(0).random((1000, 2))
    y = X[:, 0] > X[:, 1]
    assert FastDecisionTree(max_depth=1).fit(X, y).score(X, y) < 0.8
    assert FastAdaBoost().fit(X, y).score(X, y) > 0.95


def test_weighted_forest_balances_its_samples_and_votes_by_out_of_bag_f1():
    model = WeightedForest(8, random_state=0).fit(X, Y)
    skill = []
    for tree, seed in zip(model.trees_, model.seeds_, strict=True):
        assert tree.nodes[0]["fraud"] == pytest.approx(tree.nodes[0]["legitimate"])
        unseen = bootstrap_counts(seed, len(Y)) == 0
        np.testing.assert_array_equal(tree.fraud_share(X[~unseen]), Y[~unseen])
        skill.append(f1_score(Y[unseen], tree.fraud_share(X[unseen]) > 0.5))
    np.testing.assert_allclose(model.tree_weights_, np.divide(skill, sum(skill)))
    shares = [tree.fraud_share(X) for tree in model.trees_]
    np.testing.assert_allclose(scores(model, X), np.average(shares, axis=0, weights=skill))


def test_weighted_forest_without_skill_takes_the_plain_mean():
    model = WeightedForest(8, random_state=0).fit(X, np.arange(len(X)) == 0)
    shares = [tree.fraud_share(X) for tree in model.trees_]
    np.testing.assert_allclose(scores(model, X), np.mean(shares, axis=0))
    assert model.notes_


def test_pessimistic_errors_solve_the_binomial_tail():
    none, one = pessimistic_errors(np.array([9, 16]), np.array([0, 1]), 0.25) / [9, 16]
    assert (1 - none) ** 9 == pytest.approx(0.25)
    assert (1 - one) ** 16 + 16 * one * (1 - one) ** 15 == pytest.approx(0.25)


@pytest.mark.parametrize(("frauds", "pruned"), [(1, False), (0, True)])
def test_pruning_compares_a_leaf_with_its_subtree(frauds, pruned):
    # Leaves of (9, 0) and (6, 0) are expected to make 1.28 + 1.24 errors, and their union 1.32.
    # With (0, 6) as the second, the union would make 7.81.
    second = (6 * (1 - frauds), 6 * frauds)
    nodes = [(0, 1, 0.5, 9 + second[0], second[1]), (0, 0, 0, 9, 0), (0, 0, 0, *second)]
    assert (prune(Tree(np.array(nodes, NODE)), 0.25).nodes[0]["left"] == 0) == pruned


def test_c45_prunes_noise_and_keeps_signal():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(2000, 6))
    y = X[:, 0] ^ (rng.random(2000) < 0.1)
    assert len(np.unique(scores(C45(confidence=None).fit(X, y), X))) > 10
    pruned = C45().fit(X, y)
    assert len(np.unique(scores(pruned, X))) == 2
    np.testing.assert_array_equal(pruned.predict(X), X[:, 0])


def test_dwe_never_flags_a_rejected_row():
    model = DynamicWeightedEntropy(n_estimators=10, random_state=0).fit(*TRAIN)
    rows = np.vstack([X_NEW, 3 * X_NEW])
    rejected = model.gate_.score_samples(rows) < model.cutoff_
    assert model.forest_.predict(rows[rejected]).any()
    np.testing.assert_array_equal(scores(model, rows), scores(model.forest_, rows) * ~rejected)


def test_dwe_gives_up_few_frauds_for_much_balance():
    # The 5% gate is the first to shut out the crowd; tighter ones only lose frauds.
    likeness = np.concatenate([np.arange(101), np.full(5000, 3.5), np.full(90, 60)])
    y = np.arange(len(likeness)) < 101
    assert choose_cutoff(likeness, y.astype(int)) == pytest.approx(5)


def test_dwe_says_when_it_drops_the_gate():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], 100)
    X = rng.normal(size=(200, 10)) + 50 * y[:, None]
    model = DynamicWeightedEntropy(n_estimators=10, random_state=0).fit(X, y)
    assert "plain random forest" in model.notes_[0]
    np.testing.assert_array_equal(model.predict(X), y)


@pytest.mark.parametrize("params", [{"max_leaf_nodes": 4, "learning_rate": 0.3}, {"max_depth": 2}])
def test_gbm_grows_scikit_learns_trees(params):
    """Few values leave no choice of bins, and small trees no tie between splits."""
    coarse = np.round(X * 2)
    settings = {"max_iter": 10, "min_samples_leaf": 1, "l2_regularization": 5.0, **params}
    ours = GradientBoosting(**settings).fit(coarse, Y)
    stock = HistGradientBoostingClassifier(early_stopping=False, **settings).fit(coarse, Y)
    np.testing.assert_allclose(ours.predict_proba(coarse), stock.predict_proba(coarse), atol=1e-4)


@pytest.mark.parametrize("pair", ["ds-gbt", "dt-ds", "dt-gbt", "dt-nb", "rf-gbt"])
def test_a_pair_flags_what_both_members_flag_alone(pair):
    members = {
        "ds": FastDecisionTree(max_depth=1, random_state=3),
        "dt": FastDecisionTree(random_state=3),
        "rf": FastRandomForest(random_state=3),
        "gbt": GradientBoosting(random_state=3),
        "nb": GaussianNB(),
    }
    first, second = (scores(members[name].fit(*TRAIN)) for name in pair.split("-"))
    model = VotePair(**entry("classifiers", f"vote-{pair}").params, random_state=3).fit(*TRAIN)
    np.testing.assert_array_equal(model.predict(X_NEW), (first > 0.5) & (second > 0.5))
    np.testing.assert_array_equal(scores(model), np.minimum(first, second))
    np.testing.assert_allclose(scores(model.set_params(voting="soft")), (first + second) / 2)
