"""`ccfbench check`: claims with known verdicts, tables of them, and mistakes."""

import json
import runpy
from pathlib import Path

import pandas as pd
import pytest

import ccfbench
from ccfbench.claims import reference

ROOT = Path(__file__).parents[2]


def check(**options):
    return ccfbench.check(**{"dataset": "european", "holdout": 0.2} | options)


def test_the_oracles_claims_get_their_verdicts(oracles):
    expected = pd.read_csv(oracles / "claims.csv").set_index("claim").expected.to_dict()
    assert {each.name: each.verdict for each in ccfbench.check(oracles / "claims.csv")} == expected


def test_a_possible_claim_comes_with_its_matrix_and_our_range():
    checked = check(accuracy=56_935 / 56_962, precision=79 / 87, recall=79 / 98)
    assert (checked.verdict, checked.also_fits) == ("possible", [])
    assert checked.matrix == {"tp": 79, "fn": 19, "fp": 8, "tn": 56_856}
    assert checked.reference["precision"]["methods"] > 1
    assert "TP 79, FN 19, FP 8 and TN 56,856" in checked.text
    assert "For reference" in checked.text


def test_data_that_lost_their_duplicates_are_possible():
    checked = check(accuracy=56_720 / 56_746, precision=73 / 77, recall=73 / 95)
    assert (checked.verdict, sum(checked.matrix.values())) == ("possible", 56_746)
    assert "duplicates" in checked.text


def test_the_legitimate_class_as_positive_comes_with_the_fraud_classes_scores():
    checked = check(accuracy=56_892 / 56_962, precision=56_824 / 56_854, recall=56_824 / 56_864)
    assert (checked.verdict, checked.average) == ("other-average", "legitimate")
    assert checked.fraud_scores["precision"] == pytest.approx(68 / 108)


def test_a_resampled_claim_comes_with_its_rate_and_the_precision_at_the_true_one():
    checked = check(accuracy=186 / 197, precision=91 / 95, recall=91 / 98)
    assert (checked.verdict, checked.fraud_rate) == ("resampled", 98 / 197)
    caught, alarms = 492 * 91 / 98, 284_315 * 4 / 99
    assert checked.precision_at_true_rate == pytest.approx(caught / (caught + alarms))


@pytest.mark.parametrize("split", [{}, {"holdout": None}, {"holdout": None, "folds": 10}])
def test_an_impossible_claim_names_the_scores_that_conflict(split):
    checked = check(accuracy="99.95%", precision="0.90", recall="0.80", f1="0.93", **split)
    assert (checked.verdict, checked.matrix) == ("impossible", None)
    assert "f1" in checked.conflict
    assert "accuracy" not in checked.conflict


def test_means_over_folds_are_possible_where_one_matrix_is_not():
    means = {"accuracy": "0.99951", "precision": "0.9012", "recall": "0.8110", "f1": "0.8490"}
    assert check(**means).verdict != "possible"
    checked = check(**means, holdout=None, folds=5)
    assert (checked.verdict, checked.match) == ("possible", "summed-folds")


def test_folds_do_not_hide_a_resampled_test_set():
    checked = check(accuracy="94.1", precision="96.3", recall="91.7", holdout=None, folds=10)
    assert checked.verdict == "resampled"


def test_too_few_digits_are_said_to_be_too_few():
    checked = check(accuracy="0.99", precision="0.99", recall="0.99")
    assert "resampled" in checked.also_fits
    assert "too few digits" in checked.text


def test_single_precision_digits_are_not_taken_as_exact():
    assert check(accuracy="0.9995259642601013", recall="0.806122448979592").verdict == "possible"


def test_a_small_percentage_without_its_sign_is_read_as_one():
    checked = check(accuracy="79.90", precision="0.77", recall="90.82")
    assert checked.verdict == "possible"
    assert "precision 0.77%" in checked.text


TABLES = {
    "plain": "model,accuracy,precision,recall\nA,0.99953,0.9080,0.8061\nB,0.9442,0.9579,0.9286\n",
    "as printed": "Results\n\nModel;Acc. (%);Precision (%);Sensitivity;AUC\n"
    "A;99,953;90,80 ± 1,2;80,61;–\nB;94,42;95,79 ± 0,4;92,86;0,97\n",
    "turned": "Score,A,B\nAccuracy,99.953%,94.42%\nPrecision,90.80%,95.79%\nRecall,80.61%,92.86%\n",
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_a_table_gives_a_verdict_for_each_claim(text, tmp_path):
    (tmp_path / "claims.csv").write_text(text, encoding="utf-8")
    first, second = ccfbench.check(tmp_path / "claims.csv", dataset="european", holdout="20%")
    assert (first.name, first.verdict, first.matrix["tp"]) == ("A", "possible", 79)
    assert (second.name, second.verdict) == ("B", "resampled")
    assert ("AUC" in text) == any("AUC" in note for note in first.notes)


def test_a_row_of_a_frame_may_name_its_own_data():
    frame = pd.DataFrame(
        {"accuracy": 0.941, "precision": 0.963, "recall": 0.917, "rows": [None, 2000]},
        index=["whole", "own"],
    ).assign(frauds=[None, 1000])
    checked = ccfbench.check(frame, dataset="european")
    assert [(c.name, c.verdict) for c in checked] == [("whole", "resampled"), ("own", "possible")]


@pytest.mark.parametrize("index", [["model", "name"], ["model"]])
def test_every_level_of_an_index_names_the_claim(index):
    frame = pd.DataFrame({"model": ["rf"], "name": ["smote"], "recall": [0.8]}).set_index(index)
    assert [each.name for each in ccfbench.check(frame, dataset="european")] == ["rf, smote"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "has no score"),
        ({"recall": "high"}, "recall 'high' is not a number"),
        ({"recall": "nan"}, "not a number"),
        ({"recall": "101"}, "out of range"),
        ({"recal": "0.8"}, "Did you mean 'recall'"),
        ({"recall": 0.8, "dataset": "europan"}, "Did you mean 'european'"),
        ({"recall": 0.8, "dataset": None, "rows": 100}, "both --rows N and --frauds N"),
        ({"recall": 0.8, "rows": 100, "frauds": 100}, "cannot have 100 frauds"),
        ({"recall": 0.8, "rows": 10.5, "frauds": 1}, "whole number"),
        ({"recall": 0.8, "folds": 5}, "both `holdout` and `folds`"),
        ({"recall": 0.8, "holdout": 0}, "share of the rows"),
    ],
)
def test_a_mistake_names_its_cause(options, message):
    with pytest.raises(ccfbench.UserError, match=message):
        check(**options)


def test_the_command_prints_json(cli):
    counts = ["--rows", "284,807", "--frauds", "492"]
    scores = ["--accuracy", "94.42%", "--precision", "95.79", "--balanced-accuracy", "0.9441"]
    assert json.loads(cli("check", *counts, *scores, "--json"))["verdict"] == "resampled"


def test_the_reference_ranges_are_those_of_the_committed_results():
    table = runpy.run_path(str(ROOT / "reports" / "reference_ranges.py"))["table"]()
    assert reference.FILE.read_text(encoding="utf-8") == table
    assert reference.reference_ranges("european")["f1"].methods > 1
