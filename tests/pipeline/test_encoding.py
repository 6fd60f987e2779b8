"""From typed features to a matrix, and back to a DataFrame."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import average_precision_score

from ccfbench.pipeline.encoding import Encoding
from ccfbench.pipeline.frames import as_input, from_frame, with_codes
from ccfbench.pipeline.matrix import Matrix
from ccfbench.plan.grid import PrepareOptions


def encoded(features, train=None, **options):
    rows = np.arange(len(next(iter(features.values()))))
    encoding = Encoding.learn(features, rows[:train], PrepareOptions(**options))
    return encoding, encoding.apply(features, rows)


@pytest.mark.parametrize("scale", ["standard", "minmax"])
@given(wild=st.lists(st.floats(1e6, 1e300) | st.floats(-1e300, -1e6), min_size=1, max_size=4))
def test_wild_values_keep_their_order_and_leave_the_rest_as_it_was(scale, wild):
    tame = np.random.default_rng(0).lognormal(3, 1, 500)
    values = np.append(tame, wild)
    clean, dirty = (encoded({"x": x}, scale=scale)[1].X[:, 0] for x in (tame, values))
    np.testing.assert_allclose(dirty[:500], clean)
    assert np.abs(dirty).max() < np.abs(clean).max() + 8
    assert (np.diff(dirty[np.argsort(values)]) >= 0).all()
    assert len(np.unique(dirty.astype(np.float32))) > 500


def test_fillers_move_no_tree_and_wreck_no_other_model(run, blobs):
    clean = blobs(1800, 200, gap=2, columns=2)
    dirty = clean.copy()
    dirty.loc[::700, "x0"] = 999999999999
    scores = run({"clean": clean, "dirty": dirty}, classifiers=["rf", "lr", "knn"]).scores()
    # A filled row has lost its value, so it is the other rows that must keep their order.
    others = scores[scores.row % 700 != 0].groupby(["method", "dataset"])[["label", "score"]]
    found = others.apply(lambda rows: average_precision_score(rows.label, rows.score)).unstack()
    assert (found.clean - found.dirty).abs().max() < 0.03


def test_new_rows_may_have_other_levels_and_gaps():
    shops = pd.Categorical(list("abcabc"))
    encoding, known = encoded({"x": np.arange(6.0), "shop": shops})
    new = {"shop": pd.Categorical(["c", "new", None]), "x": np.array([2.0, np.nan, 5.0])}
    X = encoding.apply(new, np.arange(3)).X
    np.testing.assert_array_equal(X[0], known.X[2])
    np.testing.assert_array_equal(X[1:, 0], known.X[[2, 5], 0])
    assert not X[1:, 1:].any()


def test_ordinal_codes_of_unique_ids_say_nothing():
    ids = pd.Categorical([f"id{i}" for i in range(100)])
    assert np.ptp(encoded({"id": ids}, train=70, encode="ordinal")[1].X) == 0


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    return {
        "amount": np.where(rng.random(600) < 0.1, np.nan, rng.lognormal(3, 1, 600)),
        "channel": pd.Categorical(rng.choice(["web", "shop", None], 600)),
        "chip": pd.Categorical(rng.choice(["yes", "no"], 600)),
        "merchant": pd.Categorical([f"m{i}" for i in rng.zipf(1.5, 600) % 60]),
    }


@pytest.mark.parametrize("encode", ["one-hot", "ordinal"])
def test_native_rows_are_the_tables_own(mixed, encode):
    # Twice over, because ordinal codes pool the levels that occur once.
    mixed = {name: values[np.arange(1200) % 600] for name, values in mixed.items()}
    matrix = encoded(mixed, encode=encode)[1]
    native = as_input(matrix, "native")
    np.testing.assert_allclose(native.amount, mixed["amount"])
    for name in ("channel", "chip", "merchant"):
        assert list(native[name]) == list(pd.Series(mixed[name], dtype=object).fillna("(missing)"))
    np.testing.assert_array_equal(from_frame(as_input(matrix, "frame"), matrix), matrix.X)


def test_resampled_rows_get_their_rare_levels_back(mixed):
    real, y = encoded(mixed)[1], (np.arange(600) % 5 == 0).astype(int)
    frauds = np.flatnonzero(y)
    synthetic = real.X[frauds] + 0.001 * (np.arange(real.X.shape[1]) == 0)
    resampled = Matrix(np.vstack([real.X[::-1], synthetic]), real.columns)
    matrix = with_codes(resampled, np.append(y[::-1], y[frauds]), real, y)
    merchants = as_input(matrix, "native").merchant
    assert (merchants[:600] == np.asarray(mixed["merchant"])[::-1]).mean() > 0.98
    assert set(merchants[600:]) <= set(mixed["merchant"][frauds])


@pytest.mark.parametrize(
    ("columns", "filled", "is_sparse"), [(200, 0.1, True), (199, 0.1, False), (200, 0.5, False)]
)
def test_only_a_wide_and_mostly_empty_table_is_sparse(columns, filled, is_sparse):
    rng = np.random.default_rng(0)
    # More rows than are compressed at once.
    table = rng.random((columns, 1500)) * (rng.random((columns, 1500)) < filled)
    matrix = encoded({f"x{index}": values for index, values in enumerate(table)})[1]
    rows = as_input(matrix, "sparse")
    assert sparse.issparse(rows) == is_sparse
    if is_sparse:
        assert rows.nnz == np.count_nonzero(table)
        np.testing.assert_array_equal(rows.toarray(), matrix.X - matrix.X.min(axis=0))


def test_a_classifier_that_needs_standardised_rows_makes_them_if_the_grid_does_not(run, blobs):
    frame = blobs().assign(x0=lambda rows: 1e6 + 1e4 * rows.x0)
    raw = {"use": "elm", "standardise": False}
    table = run(frame, classifiers=["elm", raw], prepare={"scale": "none"}).table
    assert table.roc_auc[0] > 0.9 > table.roc_auc[1]


def mostly_empty(rows=1500, columns=120):
    rng = np.random.default_rng(0)
    values = np.where(rng.random((rows, columns)) < 0.1, rng.normal(size=(rows, columns)), np.nan)
    fraud = np.nansum(values[:, :20], axis=1) + rng.normal(size=rows) > 2
    return pd.DataFrame(values).add_prefix("x").assign(fraud=fraud.astype(int))


def test_a_mostly_empty_table_is_sparse_and_loses_nothing():
    features = {name: column.to_numpy() for name, column in mostly_empty().items()}
    rows = np.arange(1500)
    matrix = Encoding.learn(features, rows, PrepareOptions()).apply(features, rows)
    compressed = as_input(matrix, "sparse")
    assert compressed.nnz < 0.11 * matrix.X.size
    restored = compressed.toarray() + [column.usual for column in matrix.columns]
    np.testing.assert_allclose(restored, matrix.X, atol=1e-12)
    full = {name: np.where(np.isnan(values), rows, values) for name, values in features.items()}
    full |= {f"{name} again": values for name, values in full.items()}
    matrix = Encoding.learn(full, rows, PrepareOptions()).apply(full, rows)
    assert isinstance(as_input(matrix, "sparse"), np.ndarray)


def test_sparse_rows_give_logistic_regression_the_same_scores(run):
    classifiers = [
        {"use": "lr", "name": form, "accepts": form, "tol": 1e-10} for form in ("dense", "sparse")
    ]
    results = run(mostly_empty(), samplers=["smote"], classifiers=[*classifiers, "xgboost"])
    dense, sparse = (results.scores(method=f"smote + {f}").score for f in ("dense", "sparse"))
    np.testing.assert_allclose(sparse, dense, atol=1e-4)
    assert results.table.roc_auc.min() > 0.7
