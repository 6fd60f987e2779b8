"""The tests against published values, and against SciPy, statsmodels and brute force."""

import re
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ccfbench.analysis.stats.evidence import Evidence
from ccfbench.analysis.stats.friedman import critical_difference, friedman
from ccfbench.analysis.stats.holm import holm
from ccfbench.analysis.stats.judge import Judge
from ccfbench.analysis.stats.power import no_rejection_possible
from ccfbench.analysis.stats.ties import ranks, settled
from ccfbench.analysis.stats.wilcoxon import wilcoxon
from ccfbench.analysis.values import Criteria, Metric

SCORE = Metric("score", "Score")
LOWER_IS_BETTER = ("demsar2006_table6_ranks.csv", "rounding_times.csv")
NOT_OFFERED = re.compile("rank_z|bonferroni_dunn|dropzeros|uncorrected|zsplit_normal")
small_tables = st.lists(st.lists(st.integers(0, 4), min_size=4, max_size=4), min_size=2, max_size=9)


def signed_ranks(a, b):
    test = wilcoxon(settled(a - b, np.concatenate([a, b]))[None])
    return SimpleNamespace(**{name: values[0] for name, values in vars(test).items()})


def statistics_across(table, higher_is_better):
    places = np.array([ranks(row, higher_is_better) for row in table.to_numpy(dtype=float)])
    found = {f"mean_rank[{m}]": r for m, r in zip(table, places.mean(axis=0), strict=True)}
    for suffix, corrected in (("tie_corrected", True), ("no_tie_correction", False)):
        test = friedman(places, corrected)
        found[f"friedman_chi2_{suffix}"] = test.statistic
        found[f"friedman_p_{suffix}"] = test.p_value
        found[f"iman_davenport_F_{suffix}"] = test.iman_davenport.statistic
        found[f"iman_davenport_p_{suffix}"] = test.iman_davenport.p_value
    for alpha in ("0.05", "0.10"):
        found[f"nemenyi_cd_alpha{alpha}"] = critical_difference(*table.shape[::-1], float(alpha))
    columns = {name: column.to_numpy(dtype=float) for name, column in table.items()}
    for a, b in combinations(table, 2):
        test = signed_ranks(columns[b], columns[a])
        found[f"wilcoxon_T_zsplit[{a}|{b}]"] = test.statistic
        all_ranks = len(table) * (len(table) + 1) / 2
        found[f"wilcoxon_R_plus_zsplit[{b} better]"] = all_ranks * (1 + test.rank_biserial) / 2
        found[f"wilcoxon_p_zsplit_exact[{a}|{b}]"] = test.p_value
    return found


def statistics_within(table):
    evidence = Evidence.from_splits(table.columns, table.to_numpy(), 10 / 90)
    found = {f"mean[{name}]": mean for name, mean in zip(table, evidence.means, strict=True)}
    tests = Judge(evidence, Criteria(SCORE)).differences(list(combinations(table, 2)))
    for test in tests:
        pair = f"[{test.a}|{test.b}]"
        found[f"corrected_t{pair}"] = test.statistic
        found[f"corrected_p_two_sided{pair}"] = test.p_value
        found[f"corrected_p_one_sided{pair}"] = test.p_value / 2
        found[f"corrected_p_one_sided_bonferroni{pair}"] = min(1, test.p_value / 2 * len(tests))
    return found


def test_published_and_recomputed_values(oracles):
    expected = pd.read_csv(oracles / "expected.csv")
    offered = expected[~expected.statistic.str.contains(NOT_OFFERED)]
    assert len(offered) > 80
    for name, rows in offered.groupby("file"):
        table = pd.read_csv(oracles / name, index_col=0)
        if "folds" in name:
            found = statistics_within(table)
        else:
            found = statistics_across(table, name not in LOWER_IS_BETTER)
        for row in rows.itertuples():
            assert abs(found[row.statistic] - row.value) <= row.tolerance, (name, row.statistic)


@given(small_tables)
def test_exact_wilcoxon_counts_every_sign_assignment(rows):
    a, b = np.array(rows, dtype=float).T[:2]
    signed = stats.rankdata(np.abs(a - b)) * np.sign(a - b)
    sums = np.abs(np.array(list(product([-1, 1], repeat=len(a)))) @ signed)
    assert signed_ranks(a, b).p_value == pytest.approx(np.mean(sums >= abs(signed.sum())))


@given(small_tables.filter(lambda rows: any(len(set(row)) > 1 for row in rows)))
def test_friedman_agrees_with_scipy(rows):
    ours, theirs = (
        friedman(stats.rankdata(rows, axis=1)),
        stats.friedmanchisquare(*np.array(rows).T),
    )
    assert ours.statistic == pytest.approx(theirs.statistic, abs=1e-9)
    assert ours.p_value == pytest.approx(theirs.pvalue)


def test_holm_agrees_with_statsmodels():
    p = np.random.default_rng(0).random(40).round(1) ** 4
    np.testing.assert_allclose(holm(p), multipletests(p, method="holm")[1])


def test_round_off_breaks_no_tie():
    a, b = np.array([[0.3, 0.7, 0.9, 0.6, 0.8, 0.9], [0.2, 0.8, 0.7, 0.3, 0.4, 0.4]])
    assert [signed_ranks(a * unit, b * unit).statistic for unit in (1, 1e-13, 1e9 / 7)] == [1.5] * 3


@pytest.mark.parametrize("ties", [0, 42, 43, 500])
def test_ties_do_not_move_wilcoxons_p_value_of_a_clean_sweep(ties):
    gaps = np.concatenate([np.arange(1.0, 9), np.zeros(ties)])
    assert signed_ranks(gaps, 0 * gaps).p_value == pytest.approx(2 / 2**8)


@pytest.mark.parametrize("ties", [0, 20])
def test_wilcoxons_normal_limit_is_scipys_and_joins_the_exact_test(ties, monkeypatch):
    gaps = np.concatenate([np.random.default_rng(0).normal(0.2, 1, 51), np.zeros(ties)])
    normal = signed_ranks(gaps, 0 * gaps).p_value
    scipys = stats.wilcoxon(gaps, zero_method="pratt", method="asymptotic").pvalue
    monkeypatch.setattr("ccfbench.analysis.stats.wilcoxon.EXACT_UP_TO", 51)
    assert normal == pytest.approx(scipys)
    assert normal == pytest.approx(signed_ranks(gaps, 0 * gaps).p_value, rel=0.1)


def test_two_data_sets_in_full_agreement_are_no_proof():
    test = friedman(np.array([[1.0, 2, 3], [1, 2, 3]]))
    assert test.iman_davenport.p_value == pytest.approx(1 / 6)


def test_interval_and_posterior_are_those_of_the_corrected_t_distribution():
    scores = np.array([[0.80, 0.78], [0.84, 0.80], [0.79, 0.80], [0.83, 0.80], [0.82, 0.80]])
    evidence = Evidence.from_splits("ab", scores, 1 / 4)
    gaps = scores[:, 0] - scores[:, 1]
    posterior = stats.t(4, gaps.mean(), np.sqrt(gaps.var(ddof=1) * (1 / 5 + 1 / 4)))
    (test,) = Judge(evidence, Criteria(SCORE)).differences([("a", "b")])
    assert (test.low, test.high) == pytest.approx(posterior.interval(0.95))
    assert (test.p_better, test.p_worse) == pytest.approx(
        (posterior.sf(0.01), posterior.cdf(-0.01))
    )
    (lower,) = Judge(evidence, Criteria(Metric("error", "Error", False))).differences([("a", "b")])
    assert (lower.p_better, lower.p_worse) == (test.p_worse, test.p_better)
    assert test.margin == pytest.approx(test.high - test.difference)


@pytest.mark.parametrize("datasets", range(2, 12))
@pytest.mark.parametrize("comparisons", [1, 6, 15])
def test_rejection_is_called_impossible_exactly_when_a_clean_sweep_fails(datasets, comparisons):
    sweep = signed_ranks(np.arange(1.0, datasets + 1), np.zeros(datasets)).p_value
    fails = holm([sweep] * comparisons)[0] > 0.05
    assert (no_rejection_possible(datasets, comparisons, 0.05) is not None) == fails
