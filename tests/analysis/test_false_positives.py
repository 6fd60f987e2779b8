"""Seeded simulations in which no method is better: how often does a test say that one is?

Each rate is that of any false claim in a whole family. `pytest -s` prints them.
"""

import os

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ccfbench.analysis.design import Control
from ccfbench.analysis.inputs.held_out import held_out
from ccfbench.analysis.questions.no_worse import no_worse
from ccfbench.analysis.questions.ranking import pairs_across
from ccfbench.analysis.stats.effects import Output, average_precision
from ccfbench.analysis.stats.evidence import Evidence
from ccfbench.analysis.stats.friedman import critical_difference, friedman
from ccfbench.analysis.stats.jackknife import kept, row_noise
from ccfbench.analysis.stats.judge import Judge
from ccfbench.analysis.values import Criteria, Metric
from ccfbench.metrics import ranking
from ccfbench.plan.grid import ScoringOptions

ALPHA = 0.05
SCORE = Metric("score", "Score")
CRITERIA = Criteria(SCORE, ALPHA)
TRIALS = int(os.environ.get("CCFBENCH_TRIALS", "200"))


def check(name, claims):
    """Fail on a count that a true rate of alpha would give once in a thousand times."""
    for test, column in pd.DataFrame(claims).items():
        made = column.dropna().astype(bool)
        print(f"\n{name}, {test}: {made.mean():.1%} of {len(made)}", end="")
        assert made.sum() <= stats.binom.isf(0.001, len(made), ALPHA), test


def claims_on(evidence):
    names, best = evidence.methods, evidence.methods[evidence.means.argmax()]
    control = tuple((name, names[0]) for name in names[1:])
    families = {
        "control": Judge(evidence, Criteria(SCORE, declared=control)).differences(control),
        "best set": Judge(evidence, CRITERIA).differences([(n, best) for n in names if n != best]),
    }
    return {family: any(test.winner for test in tests) for family, tests in families.items()}


def names(k):
    return tuple(f"m{i}" for i in range(k))


def correlated_folds(rng, k, folds):
    """Scores whose folds correlate by the share of test rows, as the correction assumes."""
    return rng.normal(size=k) * np.sqrt(1 / 5) + rng.normal(size=(folds, k)) * np.sqrt(4 / 5)


@pytest.mark.parametrize(("k", "folds"), [(2, 5), (6, 5), (42, 5), (300, 10)])
@pytest.mark.parametrize("noise", ["equal", "unequal", "in families"])
def test_correlated_folds(k, folds, noise):
    rng, claims = np.random.default_rng(k), []
    for _ in range(TRIALS):
        scores = correlated_folds(rng, k, folds)
        if noise == "unequal":
            scores[:, ::5] *= 3
        elif noise == "in families":
            scores = 0.2 * scores + correlated_folds(rng, 7, folds)[:, np.arange(k) % 7]
        claims.append(claims_on(Evidence.from_splits(names(k), scores, 1 / 4)))
    check(f"{k} methods, {folds} folds, {noise} noise", claims)


@pytest.mark.parametrize(("k", "repeats"), [(6, 1), (40, 2)])
def test_real_cross_validation(k, repeats):
    """Each method fits a cutoff on its own, equally good feature, on overlapping training sets."""
    rng, claims = np.random.default_rng(k), []
    y = np.arange(200) % 2 == 1
    for _ in range(TRIALS):
        X, scores = rng.normal(size=(200, k)) + y[:, None], []
        for _ in range(repeats):
            fold = np.repeat(rng.permutation(100) % 5, 2)
            for test in (fold == index for index in range(5)):
                cutoff = (X[~test & y].mean(axis=0) + X[~test & ~y].mean(axis=0)) / 2
                scores.append(((X[test] > cutoff) == y[test, None]).mean(axis=0))
        claims.append(claims_on(Evidence.from_splits(names(k), np.array(scores), 1 / 4)))
    check(f"{k} methods, real 5-fold cross-validation x {repeats}", claims)


@pytest.mark.parametrize(("k", "datasets"), [(3, 4), (4, 10), (12, 8), (300, 27)])
def test_across_data_sets(k, datasets):
    rng, claims = np.random.default_rng(k), []
    gap = critical_difference(k, datasets, ALPHA)
    against_control = [(name, "m0") for name in names(k)[1:]]
    for trial in range(TRIALS):
        scores = rng.normal(size=(datasets, k)).round(1)
        places = stats.rankdata(scores, axis=1)
        rejects = friedman(places).rejects(ALPHA)
        claims.append({"Friedman": rejects, "Nemenyi": rejects and np.ptp(places.mean(0)) >= gap})
        # Hundreds of exact tests take too long to repeat in every trial.
        if k < 100 or trial < TRIALS // 20:
            pairs = pairs_across(pd.DataFrame(scores, columns=names(k)), against_control, CRITERIA)
            claims[-1]["Wilcoxon"] = any(pair.winner for pair in pairs)
    check(f"{k} methods, {datasets} data sets", claims)


@pytest.mark.parametrize("frauds", [15, 60])
def test_one_split(frauds):
    rng, claims = np.random.default_rng(frauds), []
    y = np.arange(1500) < frauds
    rows = held_out(pd.DataFrame({"row": range(1500), "label": y}), None, 512, ScoringOptions())
    for _ in range(TRIALS):
        shared = rng.normal(size=len(y)) + 2.5 * y
        outputs = [Output(rows, shared + rng.normal(size=len(y)) / 2, y) for _ in range(4)]
        means = np.array([[ranking.average_precision(output.ranking) for output in outputs]])
        noise = row_noise([[kept(average_precision(o), o, False) for o in outputs]], folds=1)
        claims.append(claims_on(Evidence.from_splits(names(4), means, None).with_rows(noise)))
    check(f"4 methods, one split with {frauds} frauds", claims)


def test_methods_just_the_rope_behind_are_neither_equivalent_nor_no_worse():
    rng, claims = np.random.default_rng(0), []
    pairs = tuple((name, "m0") for name in names(6)[1:])
    design = pd.DataFrame(index=names(6))
    criteria = Criteria(SCORE, ALPHA, rope=5, declared=pairs)
    for _ in range(TRIALS):
        scores = correlated_folds(rng, 6, 10) - 5 * (np.arange(6) > 0)
        judge = Judge(Evidence.from_splits(names(6), scores, 1 / 4), criteria)
        one_sided = no_worse({"d": judge}, Control("m0"), design, criteria).within["d"]
        verdicts = [test.verdict for test in judge.differences(pairs)]
        claims.append(
            {"equivalent": "equivalent" in verdicts, "no worse": any(t.no_worse for t in one_sided)}
        )
    check("5 methods at the edge of the rope", claims)


def test_a_real_difference_is_found_among_many_methods():
    scores = correlated_folds(np.random.default_rng(0), 42, 10)
    scores[:, 0] += 12
    judge = Judge(Evidence.from_splits(names(42), scores, 1 / 4), CRITERIA)
    assert {t.verdict for t in judge.differences([("m0", m) for m in names(42)[1:]])} == {"better"}


def test_the_detectable_difference_is_found_four_times_in_five():
    rng = np.random.default_rng(0)

    def tested(gain):
        evidence = Evidence.from_splits(
            "ab", correlated_folds(rng, 2, 30) + np.array([gain, 0]), 1 / 4
        )
        return Judge(evidence, CRITERIA).differences([("a", "b")])[0]

    size = np.mean([tested(0).detectable for _ in range(50)])
    assert np.mean([tested(size).verdict == "better" for _ in range(400)]) == pytest.approx(
        0.8, abs=0.07
    )


@pytest.mark.parametrize(("methods", "alpha"), [(2, 0.05), (17, 0.001), (937, 0.1)])
def test_the_critical_difference_is_scipys(methods, alpha):
    q = stats.studentized_range.ppf(1 - alpha, methods, np.inf)
    expected = q * (methods * (methods + 1) / (12 * 5)) ** 0.5
    assert critical_difference(methods, 5, alpha) == pytest.approx(expected, rel=1e-7)
