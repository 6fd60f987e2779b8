"""What is compared, and said, for runs of every state."""

import json

import pandas as pd
import pytest

from ccfbench.analysis.run import Analyst, analyse
from ccfbench.base.errors import UserError
from ccfbench.plan.report_options import ReportOptions
from ccfbench.report.document import Figure, Table
from ccfbench.report.sections.run_document import RunReport

BOTH = ["default", "f1"]


def built(run, metric=None, control=None, **options):
    """Return a report's values, without the cost of drawing it."""
    options = ReportOptions(**options)
    analyst = Analyst(run, options, control)
    report = RunReport(analyst, analyst.analyse(metric), options)
    blocks = [b for b in report.document().blocks() if isinstance(b, Table | Figure)]
    assert len({(b.kind, b.name) for b in blocks}) == len(blocks)
    said = " ".join(report.opening.lines())
    return said, {block.name: block for block in blocks}


def test_leaderboard_agrees_with_the_cells(make_run):
    run = make_run(datasets="ab")
    board = analyse(run).leaderboard
    assert list(board.method) == ["none + rf", "smote + rf", "none + lr", "smote + lr"]
    expected = run.table.groupby("method").average_precision.mean()[board.method]
    assert list(board["mean"]) == pytest.approx(list(expected))
    assert list(board.splits) == [10] * 4


def test_ranking_metrics_collapse_thresholds(make_run):
    run = make_run(thresholds=BOTH)
    assert [len(analyse(run, metric).leaderboard) for metric in ("roc_auc", "F1")] == [4, 8]
    assert analyse(run, control="none + lr @ f1").control.name == "none + lr"


def test_error_and_accuracy_name_the_same_winner_beside_flagging_nothing(make_run):
    run = make_run()
    for metric in ("accuracy", "error_rate"):
        said, blocks = built(run, metric)
        assert said.startswith("Use RF. It has the best")
        assert "Flagging nothing has accuracy 0.9000" in said
        first = blocks[f"leaderboard-{metric}"].rows[0]
        assert (first[0].text, first[2].bold) == ("RF", True)
        assert max(c.shade for row in blocks[f"grid-{metric}"].rows for c in row[1:] if c.bold) == 1


def test_a_control_is_a_method_or_a_level(make_run):
    run = make_run(samplers={"none": 0, "rus": 0, "Mine": 2}, classifiers={"lr": 1, "rf": 1.2})
    assert {p.b for p in analyse(run, control="NONE+rf").pairs.within["a"]} == {"none + rf"}
    pairs = analyse(run, control=" mine").pairs.within["a"]
    assert {(p.a, p.b, p.winner) for p in pairs} == {
        (f"{s} + {c}", f"Mine + {c}", f"Mine + {c}") for s in ("none", "rus") for c in ("lr", "rf")
    }
    assert "“Mine” is significantly better in 4 of 4" in built(run, control="mine")[0]
    with pytest.raises(UserError, match="Did you mean 'Mine'"):
        analyse(run, control="mime")


def test_a_control_that_has_not_run_yet_does_not_cost_the_report(make_run):
    run = make_run(
        fate=lambda _, model, fold: None if "smote" in model else "ok",
        edit=lambda manifest: manifest["grid"].update(control="smote"),
    )
    assert "No control was used" in built(run)[0]


@pytest.mark.parametrize(("gain", "verdict"), [(2, "a sampler beats"), (0, "no sampler is shown")])
def test_tuned_thresholds_are_compared_on_both_sides(make_run, gain, verdict):
    run = make_run(samplers={"none": 0, "smote": gain}, classifiers={"lr": 2}, thresholds=BOTH)
    (pair,) = analyse(run).tuned["f1"].within["a"]
    assert (pair.a, pair.b) == ("smote + lr @ f1", "none + lr @ f1")
    assert verdict in built(run)[0]


def test_without_kept_scores_one_split_is_described_and_not_tested(make_run):
    run = make_run(
        folds=1,
        samplers={"none": 0, "smote": 2},
        classifiers={"lr": 1},
        thresholds=BOTH,
        keep_scores=False,
    )
    said = built(run)[0]
    assert "This order is untested" in said
    assert "resampling is ahead on F1 in 1 of 1 comparison." in said
    assert "needs several splits" in said


def test_variation_goes_to_the_factor_that_matters(make_run):
    analysis = analyse(make_run(samplers={"none": 0, "smote": 0}))
    assert analysis.variation["a"]["classifier"] > 0.95
    assert sum(analysis.variation["a"].values()) == pytest.approx(1)
    assert analysis.factors["classifier"].ranking.best_set == ("rf",)
    assert set(analysis.factors["sampler"].ranking.best_set) == {"none", "smote"}


def test_a_failed_fold_leaves_its_method_unranked(make_run):
    run = make_run(
        fate=lambda _, model, fold: "failed" if (model, fold) == ("none + rf", 2) else "ok"
    )
    assert list(analyse(run).leaderboard.splits) == [5, 5, 5, 4]
    said, blocks = built(run)
    assert "missing or undefined somewhere: RF" in said
    assert "but ahead where it has them: RF." in said
    assert "(n = 4)" in blocks["leaderboard-average_precision"].rows[-1][2].text
    assert blocks["problems"].rows[0][-1].text == "ValueError: fold 2 went wrong."


def test_an_unfinished_run_compares_shared_splits(make_run):
    def fate(dataset, model, fold):
        return "ok" if dataset == "a" and (fold < 3 or model == "none + lr") else None

    run = make_run(datasets="ab", fate=fate)
    board = analyse(run).leaderboard.set_index("method")
    shared = run.table.query("fold < 3").groupby("method").average_precision.mean()
    assert board["mean"].to_dict() == pytest.approx(shared.to_dict())
    said = built(run)[0]
    assert "unfinished: 14 of 40" in said
    assert "a (3 of 5) and b (0 of 5)" in said


@pytest.mark.parametrize("status", ["failed", "skipped", None])
def test_a_run_without_a_score_still_has_a_report(make_run, status):
    run = make_run(datasets="ab", fate=lambda *_: status)
    said, blocks = built(run)
    assert "No cell has a score" in said
    assert ("problems" in blocks) == bool(status)
    assert json.loads(analyse(run).to_json())["mean_ranks"] == {}


def test_leaky_results_are_kept_apart_and_untested(make_run):
    run = make_run(protocols=["leaky", "honest"])
    analysis = analyse(run)
    assert list(analysis.leaderboard.protocol) == ["honest"] * 4 + ["leaky"] * 4
    assert analysis.rankings["leaky"].within["a"].test is None
    assert all(row[4].value > 0 for row in built(run)[1]["honest-beside-leaky"].rows)


def test_a_run_that_is_only_leaky_says_so_in_every_caption(make_run):
    said, blocks = built(make_run(protocols=["leaky"]))
    assert said.startswith("These results are leaky")
    scored = set(blocks) - {"datasets", "sources", "components", "environment"}
    # The first chart stands under the alarm itself.
    scored = {name for name in scored if not name.startswith("answer")}
    assert [name for name in scored if "which leaks" not in blocks[name].caption] == []


@pytest.mark.parametrize("folds", [1, 5])
def test_test_rows_are_used_on_one_split_or_several(make_run, folds):
    run = make_run(folds=folds, thresholds=BOTH)
    for metric in ("average_precision", "f1"):
        within = analyse(run, metric).rankings["honest"].within["a"]
        assert within.test == "paired jackknife"
        assert [within.standings[i].in_best_set for i in (0, -1)] == [True, False]


def test_variants_of_one_table_are_one_block(make_run):
    def edit(manifest):
        for about in manifest["datasets"].values():
            about["source"] = "european"

    run = make_run(datasets="abcdefgh", folds=2, edit=edit)
    analysis = analyse(run)
    assert (analysis.rankings["honest"].friedman, analysis.pairs.across) == (None, ())
    assert "8 data sets count as 1" in built(run)[0]


def test_time_windows_and_the_audit_are_disclosed(make_run):
    def edit(manifest):
        manifest["datasets"]["a"]["split_kind"] = "time"
        finding = {"kind": "leak", "message": "It leaks.", "column": "why", "action": "left out"}
        manifest["datasets"]["a"]["findings"] = [finding]

    said, blocks = built(make_run(edit=edit))
    assert "Time windows are not independent" in said
    assert "The audit of a left out why." in said
    assert blocks["audit"].rows[0][-1].text == "It leaks."


def test_methods_labels_and_digits(make_run):
    run = make_run()
    _, blocks = built(run, methods=["RF", "none+lr"], labels={"rf": "Forest"}, digits=5)
    rows = blocks["leaderboard-average_precision"].rows
    assert [row[0].text for row in rows] == ["Forest", "SMOTE + Forest", "LR"]
    assert len(rows[0][2].text) == len("0.12345")
    with pytest.raises(UserError, match="no results"):
        built(run, methods=["svm"])


def test_the_corrected_t_test_is_there_to_ask_for_and_to_fall_back_on(make_run):
    run = make_run()
    sharp, blunt = (analyse(run, test=t).pairs.to_frame() for t in ("jackknife", "corrected-t"))
    assert (set(sharp.test), set(blunt.test)) == ({"paired jackknife"}, {"corrected t-test"})
    assert (sharp.high - sharp.low).mean() < (blunt.high - blunt.low).mean()
    run = make_run(keep_scores=False)
    assert analyse(run).pairs.to_frame().equals(blunt)
    assert "so those are the corrected t-test's" in built(run)[0]


@pytest.mark.parametrize("control", [None, "none + lr", "rus"])
def test_a_pair_has_one_verdict_wherever_it_is_shown(make_run, control):
    samplers = {"none": 0, "rus": -0.25, "smote": 0.2, "ros": 0.3}
    analysis = analyse(make_run(samplers=samplers, classifiers={"lr": 2, "rf": 2.2}), "f1", control)
    tests = pd.concat([analysis.pairs.to_frame(), analysis.resampling.to_frame()])
    tests["pair"] = [frozenset(pair) for pair in zip(tests.a, tests.b, strict=True)]
    assert (tests.groupby("pair").p_adjusted.nunique() == 1).all()
    best, *rest = analysis.rankings["honest"].within["a"].standings
    open_pairs = tests.groupby("pair").verdict.first() == "inconclusive"
    for standing in rest:
        assert open_pairs.get(frozenset([best.method, standing.method])) in (
            None,
            standing.in_best_set,
        )


def test_one_missing_cell_does_not_unrank_the_leader(make_run):
    run = make_run(
        folds=3, fate=lambda _, model, fold: None if (model, fold) == ("none + rf", 2) else "ok"
    )
    assert list(analyse(run).leaderboard.splits) == [2] * 4
    assert "11 of 12 cells are done" in built(run)[0]
    assert "So far, use RF." in built(run)[0]


def test_nor_does_a_data_set_that_it_has_not_reached(make_run):
    def fate(dataset, model, fold):
        return None if (dataset, model) == ("c", "none + rf") else "ok"

    analysis = analyse(make_run(datasets="abc", folds=1, fate=fate))
    assert analysis.recommendation.method == "none + rf"
    assert analysis.rankings["honest"].datasets == ("a", "b")


def test_each_kind_of_data_set_is_ranked_and_named(make_run):
    def edit(manifest):
        datasets = manifest["datasets"]
        datasets["a"].update(kind="simulated fraud", labels=["simulated"])
        for name in "bc":
            datasets[name].update(kind="credit risk", labels=["positives are defaults"])

    run = make_run(datasets="abc", folds=2, edit=edit)
    kinds = analyse(run).kinds
    assert {kind: ranking.datasets for kind, ranking in kinds.items()} == {
        "simulated fraud": ("a",),
        "credit risk": ("b", "c"),
    }
    said, blocks = built(run)
    assert "On a (simulated), RF" in said
    assert "On b (defaults, not frauds), RF" in said
    assert "On the 2 credit risk data sets, RF ranks first" in said
    assert [column.title for column in blocks["kind-credit-risk"].columns[-2:]] == ["b", "c"]


def test_accuracy_is_not_called_equivalent_for_being_near_one(make_run):
    run = make_run(rows=20_000, frauds=60, samplers={"none": 0}, classifiers={"lr": 0.5, "rf": 4})
    assert analyse(run, "accuracy").rope == 0.00003
    assert analyse(run, "accuracy").pairs.within["a"][0].verdict != "equivalent"
    assert analyse(run, "accuracy", rope=0.01).pairs.within["a"][0].verdict == "equivalent"


def test_many_methods_list_only_the_pairs_of_the_best(make_run):
    classifiers = {f"c{i}": 1 + i / 30 for i in range(51)}
    analysis = analyse(make_run(samplers={"none": 0}, classifiers=classifiers, folds=1))
    pairs = analysis.pairs.within["a"]
    assert {(p.a, p.comparisons) for p in pairs} == {(analysis.recommendation.leader, 1275)}
    assert len(pairs) == 50
