"""The papers' targets, on the real data.

Each test reruns a built-in study with only the classifiers that it checks. Cells do not depend on
their neighbours in a grid, so the numbers are those of the whole study.
"""

import json
import shutil

import pandas as pd
import pytest

import ccfbench
from ccfbench.catalog import datasets
from ccfbench.plan.loading import load_grid
from ccfbench.plan.sweeps import as_table
from ccfbench.studies.study import load_study

pytestmark = pytest.mark.papers
QUICK = pytest.mark.papers_quick
COUNTS = ["tp", "fp", "tn", "fn"]
FACTS = 5
# The experiments of resampling-drl that docs/studies.md lists as differing.
DIFFER = {
    "european / adaboost / smote / honest",
    "european / adaboost / adasyn / honest",
    "european / adaboost / adasyn / leaky",
    "european / lr / smote / leaky",
    "european / xgboost / none / none",
    "european / xgboost / smote / honest",
    "european / xgboost / adasyn / leaky",
}


def rerun(name, folder, changes):
    """Reproduce a study without its layout.

    `changes` gives the keys to override in a grid, or None to leave the grid out.
    """
    study, copy = load_study(name), folder / name
    shutil.copytree(study.folder, copy, ignore=shutil.ignore_patterns("layout.toml"))
    settings = study.settings.model_dump(exclude_unset=True) | {"grids": []}
    for grid, file in study.grids.items():
        if changed := changes(grid, load_grid(file)):
            settings["grids"].append(file.name)
            write_toml(copy / file.name, {"extends": str(file), "pipelines": []} | changed)
    write_toml(copy / "study.toml", settings)
    return ccfbench.reproduce(copy, folder / "out")


def write_toml(file, keys):
    lines = (f"{key} = {toml(value)}\n" for key, value in keys.items())
    file.write_text("".join(lines), encoding="utf-8")


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def resampling_drl(folder, grids, *names):
    def only_these(name, grid):
        tables = {as_table(i).get("name", as_table(i)["use"]): i for i in grid.classifiers}
        return {"classifiers": [tables[each] for each in names]} if name in grids else None

    done = rerun("resampling-drl", folder, only_these)
    ran = done.table.classifier.isin(["", *names]) & done.table.reproduced.notna()
    return done, done.table[ran]


def facts_of(name, folder, grids):
    cheap = {"selectors": ["none"], "samplers": ["none"], "classifiers": ["nb"]}
    table = rerun(name, folder, lambda grid, _: cheap if grid in grids else None).table
    return table[table.experiment == ""].set_index(["dataset", "metric"]).sort_index()


def impostors(table):
    """Return each experiment that our results of another classifier would reproduce, with it."""
    scores = table[(table.experiment != "") & table.lowest.notna()]
    same = ["table", "sampler", "protocol", "metric"]
    pairs = scores.merge(scores[[*same, "classifier", "reproduced"]], on=same, suffixes=("", "_2"))
    pairs = pairs[pairs.classifier != pairs.classifier_2]
    passes = pairs.reproduced_2.between(pairs.lowest, pairs.highest)
    by_pair = passes.groupby([pairs.experiment, pairs.classifier_2]).all()
    assert len(by_pair) > 0
    return by_pair[by_pair].index.tolist()


@pytest.fixture(scope="module")
def quick(european, tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick")
    return resampling_drl(folder, ["split-first"], "knn", "dt", "adaboost")


@pytest.fixture(scope="module")
def whole(european, tmp_path_factory):
    folder, grids = tmp_path_factory.mktemp("whole"), ["split-first", "resample-first"]
    return resampling_drl(folder, grids, "rf", "knn", "dt", "lr", "adaboost", "xgboost")


def counts_without_resampling(table, classifier):
    rows = table[(table.table == "5") & (table.classifier == classifier)].set_index("metric")
    return rows.reproduced[COUNTS].tolist()


@QUICK
@pytest.mark.parametrize(
    ("classifier", "counts"), [("knn", [106, 7, 85_289, 41]), ("adaboost", [101, 17, 85_279, 46])]
)
def test_counts_without_resampling_are_exact(quick, classifier, counts):
    assert counts_without_resampling(quick[1], classifier) == counts


def test_logistic_regression_without_resampling_is_exact(whole):
    assert counts_without_resampling(whole[1], "lr") == [91, 12, 85_284, 56]


@QUICK
def test_the_test_set_has_the_papers_size_under_every_seed(quick):
    cells = pd.concat([run.table for run in quick[0].runs.values()])
    assert len(cells) == 5 * 3 * 3
    assert set(cells.tp + cells.fn) == {147}
    assert set(cells.fp + cells.tn) == {85_296}
    assert quick[1].query("experiment == ''").verdict.tolist() == ["reproduced"] * FACTS


def test_smote_before_the_split_gives_the_papers_test_size(whole):
    cells = whole[0].runs["resampling-drl/resample-first"].table
    assert set(cells.n_test[cells.sampler == "smote"]) == {170_589}


def not_reproduced(table):
    return set(table.experiment[~table.experiment_verdict.isin(["reproduced", ""])])


@QUICK
def test_the_quick_experiments_reproduce_as_documented(quick):
    assert not_reproduced(quick[1]) == DIFFER & set(quick[1].experiment)


def test_all_experiments_reproduce_as_documented(whole):
    assert whole[1].experiment.nunique() == 30 + 1
    assert not_reproduced(whole[1]) == DIFFER


@QUICK
def test_a_wrong_classifier_fails_the_quick_experiments(quick):
    assert impostors(quick[1]) == []


def test_a_wrong_classifier_fails_every_experiment_but_one(whole):
    # Without resampling, the paper's forest and XGBoost are only two rows apart in TP and in FP.
    assert impostors(whole[1]) == [("european / rf / none / none", "xgboost")]


def test_a_perfect_score_fails_wherever_the_paper_has_errors(whole):
    leaky = whole[1].query("protocol == 'leaky' and metric in ['accuracy', 'precision', 'f1']")
    assert len(leaky) == 12 * 3
    assert (leaky.highest < 1).all()


@QUICK
def test_ocso_bigru_describes_the_european_data(european, tmp_path):
    assert facts_of("ocso-bigru", tmp_path, ["baselines"]).verdict.tolist() == ["reproduced"] * 2


def test_raa_gan_describes_three_data_sets_and_a_sample_is_never_reproduced(
    european, real_data, tmp_path
):
    datasets.add("banksim", real_data / "banksim" / "bs140513_032310.csv.xz")
    datasets.add("uci", real_data / "uci" / "default of credit card clients.xls")
    datasets.add("paysim", real_data / "paysim" / "fraud_sample.csv.xz")
    facts = facts_of("raa-gan", tmp_path, ["european", "payments", "uci"])
    facts = facts.drop("n_features_selected", level="metric")
    assert facts.verdict.drop("paysim").tolist() == ["reproduced"] * 15
    assert facts.verdict["paysim"].tolist() == ["not-comparable"] * 5


@QUICK
def test_ids_do_not_wreck_raa_gans_table_8(real_data, tmp_path):
    datasets.add("paysim", real_data / "paysim" / "fraud_sample.csv.xz")

    def undersampled_svm(name, grid):
        paysim = (
            [each for each in grid.datasets if each["use"] == "paysim"]
            if name == "payments"
            else []
        )
        return paysim and {"datasets": paysim, "samplers": ["rus"], "classifiers": ["svm"]}

    table = rerun("raa-gan", tmp_path, undersampled_svm).table
    (accuracy,) = table.query("table == '8'").reproduced.dropna()
    assert accuracy > 0.8


def test_class_weights_runs_on_a_sample_and_says_so(real_data, tmp_path):
    datasets.add("transdata", real_data / "transdata" / "card_transdata_sample.csv.xz")
    done = ccfbench.reproduce("class-weights", tmp_path)
    assert done.counts["computed"] == 35
    assert done.table.verdict.tolist() == ["not-run"] * 3 + ["not-comparable"] * 2 + ["not-run"]
    assert done.table.query("verdict == 'not-run'").reason.str.contains("Only part").all()
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Our data are partial." in html
    assert "Not drawn" not in html
