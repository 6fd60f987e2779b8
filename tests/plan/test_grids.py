"""Grids are checked before any work, and expand as documented."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ccfbench import Grid, UserError
from ccfbench.catalog import component, registry
from ccfbench.catalog.code import NOT_INSTALLED
from ccfbench.cli.options import OPTIONS, grid_from
from ccfbench.plan.loading import built_in_grids, load_grid
from ccfbench.plan.plan import Plan

BASE = {"datasets": ["sim-mixed"], "classifiers": ["lr"]}


def plan(**keys):
    return Plan.of(load_grid(Grid(**BASE | keys)))


def options(source="quick", **given):
    return grid_from(source, dict.fromkeys(OPTIONS) | given)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sampler": ["smote"]}, "Did you mean 'samplers'"),
        ({"folds": 5}, r"Put it under \[split\]"),
        ({"split": {"classifiers": ["lr"]}}, "Put it at the top"),
        ({"split": {"folds": "5"}}, "split.folds"),
        ({"split": {"holdout": 30}}, "less than 1"),
        ({"datasets": [{"use": "sim-mixed", "fraud_rate": 5}]}, "fraud_rate = 5.*less than 1"),
        ({"split": {"folds": 3, "holdout": 0.3}}, "both"),
        ({"split": {"kind": "time", "repeats": 2}}, "Repeats"),
        ({"samplers": ["smot"]}, "Did you mean 'smote'"),
        ({"samplers": ["SMOTE"]}, "Did you mean 'smote'"),
        ({"samplers": ["lr"]}, "belongs under classifiers"),
        ({"classifiers": ["random-forest"]}, "Did you mean.*'rf'"),
        ({"samplers": ["rus", "rus"]}, "2 samplers called 'rus'"),
        ({"datasets": ["europe"]}, "Did you mean 'european'"),
        ({"datasets": [{"use": "uci", "maxrows": 100}]}, "max_rows"),
        ({"datasets": [{"data": "x.csv"}]}, "target"),
        ({"metric": "auc_roc"}, "Unknown metric"),
        ({"thresholds": ["alert-2"]}, "alert-0.01"),
        ({"classifiers": []}, "nothing to run"),
        ({"classifiers": [{"use": "lr", "tol": "1e-3"}]}, "'lr.*without quotes"),
        ({"classifiers": [{"use": "xgboost", "gamma": "1e-3"}]}, "'xgboost.*without quotes"),
        ({"classifiers": [{"use": "xgboost", "max_dept": 3}]}, "Did you mean 'max_depth'"),
        ({"classifiers": [{"use": "knn", "n_neighbours": 3}]}, "Did you mean 'n_neighbors'"),
        ({"classifiers": [{"use": "rf", "n_estimators": -1}]}, "n_estimators"),
        ({"classifiers": [{"use": "stacking", "tuner": "random-search"}]}, "search space"),
        ({"classifiers": [{"use": "lr", "tuner": "ckha", "space": {"c": [1]}}]}, "mean 'C'"),
        ({"classifiers": [{"use": "dt", "space": {"max_depth": 3}}], "tune": 2}, "list of choices"),
        (
            {"classifiers": [{"use": "lr", "space": {"C": {"low": 5, "high": 1}}}], "tune": 2},
            "a range",
        ),
        ({"classifiers": [{"use": "lr", "space": {"C": [1]}}]}, "nothing searches it"),
        ({"classifiers": [{"use": "lr", "accepts": "text"}]}, "dense, sparse, frame, native"),
        ({"datasets": ["uci"], "features": ["history"]}, "--time and --entity"),
        ({"split": {"folds": 1}}, "use `holdout`"),
        ({"classifiers": ["nowhere:Model"]}, "'model' cannot be loaded"),
        ({"classifiers": ["nowhere.py:Model"]}, "does not exist"),
        ({"classifiers": ["imblearn.over_sampling:SMOTE"]}, "has no method predict_proba"),
        ({"metrics": ["sklearn.metrics:cohen_kappa_score"]}, "Set `input`"),
        ({"pipelines": ["oxgbost"]}, "Did you mean 'oxgboost'"),
    ],
)
def test_mistakes_are_named_with_their_cure(keys, message):
    with pytest.raises(UserError, match=message):
        plan(**keys)


@pytest.mark.parametrize("text", ["def f(:", "raise RuntimeError('x')", "import nowhere", "x = 1"])
def test_a_broken_plug_in_is_named(tmp_path, text):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(UserError, match=r"mine\.py:Mine"):
        plan(samplers=[f"{tmp_path / 'mine.py'}:Mine"])


def test_fewer_frauds_than_folds_is_refused_with_both_numbers():
    frame = pd.DataFrame({"x": np.random.default_rng(0).random(200), "y": np.arange(200) % 70 == 0})
    with pytest.raises(UserError, match=r"3 frauds.*5 folds"):
        plan(datasets=[{"data": frame, "target": "y"}]).survey(load=False)


def test_a_sweep_past_the_limit_is_refused_unexpanded():
    huge = {
        name: list(range(1, 1000)) for name in ("max_depth", "min_samples_leaf", "n_estimators")
    }
    with pytest.raises(UserError, match="997,002,999 combinations"):
        plan(classifiers=[{"use": "rf", **huge}])
    with pytest.raises(UserError, match="cells; the limit"):
        plan(split={"folds": 10_000, "repeats": 10_000})


def test_sweeps_steps_and_pipelines_are_named():
    planned = plan(
        selectors=["none", "firefly"],
        samplers=[{"steps": ["tomek", "raa"], "name": "tomek-raa"}],
        classifiers=[{"use": "knn", "n_neighbors": [3, 5]}],
        pipelines=["oxgboost", {"steps": ["rus", "firefly"], "classifier": "nb"}],
    )
    assert [model.name for model in planned.models] == [
        "tomek-raa + knn(n_neighbors=3)",
        "tomek-raa + knn(n_neighbors=5)",
        "firefly + tomek-raa + knn(n_neighbors=3)",
        "firefly + tomek-raa + knn(n_neighbors=5)",
        "oxgboost",
        "rus + firefly + nb",
    ]


def test_extends_merges_tables_and_finds_files_beside_their_own_grid(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "m.py").write_text("from sklearn.svm import SVC")
    (tmp_path / "base" / "a.toml").write_text(
        'extends = "core"\nclassifiers = ["m.py:SVC"]\n[split]\nseed = 7\nrepeats = 3'
    )
    (tmp_path / "b.toml").write_text('extends = "base/a.toml"\n[split]\nholdout = 0.2')
    grid = load_grid(tmp_path / "b.toml")
    assert (grid.name, grid.split.seed, grid.split.folds, grid.split.repeats) == ("b", 7, None, 1)
    assert Plan.of(grid).models[-1].name == "raa + svc"
    (tmp_path / "b.toml").write_text('extends = "b.toml"')
    with pytest.raises(UserError, match="extends itself"):
        load_grid(tmp_path / "b.toml")


def test_a_grid_files_templates_start_from_its_folder_unless_they_are_the_built_in_ones(tmp_path):
    def templates(name):
        (tmp_path / "grid.toml").write_text(f'[report]\ntemplates = "{name}"')
        return load_grid(tmp_path / "grid.toml").report.templates

    assert templates("look") == str(tmp_path.resolve() / "look")
    assert templates("~/look") == str(Path.home() / "look")
    assert templates("") == ""


def test_options_replace_or_add():
    added, replaced = options("full", classifiers="+a:B"), options("full", samplers="none, rus")
    assert added.classifiers == [*load_grid("full").classifiers, "a:B"]
    assert (added.pipelines, added.split.repeats) == (load_grid("full").pipelines, 2)
    assert (replaced.samplers, replaced.pipelines) == (["none", "rus"], [])
    assert options("full", folds=3).split.repeats == 1
    assert options(samplers="+ros,smote").samplers == ["none", "rus", "smote", "ros"]
    assert options(samplers="+ros").thresholds == ["default", "f1"]
    assert options(samplers="ros").thresholds == ["default"]


def test_full_holds_every_registered_method():
    full = load_grid("full")
    assert sorted(full.samplers) == sorted(registry.table("samplers"))
    beside = [item["classifier"] for item in full.pipelines if isinstance(item, dict)]
    assert sorted(full.classifiers + beside) == sorted(registry.table("classifiers"))
    named = [item for item in full.pipelines if isinstance(item, str)]
    assert sorted(named) == sorted(registry.table("pipelines"))


def test_a_missing_extra_is_left_out_of_full_with_a_note_and_refused_by_name(monkeypatch):
    real = component._registered_target

    def without_catboost(text):
        target = real(text)
        gone = {"catboost": NOT_INSTALLED} if "catboost" in target.libraries else {}
        return replace(target, libraries=target.libraries | gone)

    monkeypatch.setattr(component, "_registered_target", without_catboost)
    full = Plan.of(load_grid("full"))
    assert "catboost" not in {model.learner.name for model in full.models}
    assert "catboost is not installed" in full.warnings[0].replace(", which", "")
    with pytest.raises(UserError, match=r"\[catboost\]"):
        plan(classifiers=["catboost"])


def timed(**keys):
    frame = pd.DataFrame(
        {"t": np.arange(900.0), "card": np.arange(900) % 9, "y": np.arange(900) % 7 == 0}
    )
    frame["x"] = np.random.default_rng(0).random(900)
    return {"data": frame, "target": "y", "time": "t", "time_unit": "1h", "entity": "card"} | keys


def surveyed(**keys):
    planned = plan(**keys)
    planned.survey(load=False)
    return planned


def test_each_data_set_keeps_its_own_kind_of_split_and_its_default_features():
    planned = surveyed(datasets=[timed(), "sim-rare"], split={"repeats": 2})
    assert [(d.options.kind, len(d.splits)) for d in planned.data] == [
        ("time", 5),
        ("stratified", 10),
    ]
    assert [d.models[0].labels["features"] for d in planned.data] == ["history", "none"]
    assert list(planned.protocols) == ["honest"]
    assert surveyed(datasets=[timed()], features="none").data[0].models[0].features is None


@pytest.mark.parametrize(
    "keys", [{"datasets": [{"use": "sim-mixed", "history": "2d"}]}, {"features": ["history"]}]
)
def test_history_implies_a_time_split_and_leaks_under_a_stated_shuffled_one(keys):
    planned = surveyed(**keys)
    assert (planned.data[0].options.kind, list(planned.protocols)) == ("time", ["honest"])
    assert list(surveyed(**keys, split={"kind": "stratified"}).protocols) == ["leaky-history"]


def test_features_are_named_only_where_there_are_several_and_take_the_history_windows():
    planned = surveyed(datasets=[timed(history=["2d"])], features=["none", "history"])
    plain, rich = planned.data[0].models
    assert (plain.name, rich.name) == ("none + lr", "history + none + lr")
    assert rich.features.params["windows"] == ["2d"]
    assert surveyed(features="history").models[0].name == "none + lr"


@pytest.mark.parametrize(
    ("function", "higher"),
    [("zero_one_loss", False), ("mean_squared_error", False), ("f1_score", True)],
)
def test_a_metrics_direction_follows_its_name(function, higher):
    planned = plan(metrics=[f"sklearn.metrics:{function}"], metric=function)
    assert planned.scoring.metric(function).higher_is_better is higher


def test_a_headline_metric_of_unknown_direction_is_refused():
    def alerts(tp, fp):
        return tp + fp

    assert plan(metrics=[alerts]).scoring.metric("alerts").higher_is_better is None
    with pytest.raises(UserError, match="higher_is_better"):
        plan(metrics=[alerts], metric="alerts")


def test_keywords_that_a_library_takes_are_accepted_and_its_unknown_ones_refused():
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier

    LGBMClassifier(verbose=-1).fit([[0], [1]], [0, 1])  # This silences the library's later fits.
    booster = "lightgbm:LGBMClassifier"
    with pytest.raises(UserError, match="no parameter 'unbalanced'"):
        plan(classifiers=[{"use": booster, "unbalanced": True}])
    with pytest.raises(UserError, match="no parameter 'depht'"):
        plan(classifiers=[{"use": "xgboost", "depht": 3}])
    entries = [
        {"use": booster, "is_unbalance": True, "verbose": -1},
        {"use": CatBoostClassifier(), "depth": 3},
    ]
    light, cat = (m.learner.classifier.build(0) for m in plan(classifiers=entries).models)
    assert light.get_params()["is_unbalance"]
    assert cat.get_params()["depth"] == 3


def test_a_seed_under_another_name_stands_and_tables_are_keyed_by_class():
    entries = [
        {"use": "catboost:CatBoostClassifier", "random_seed": 42},
        {"use": "lr", "class_weight": {"0": 1, "1": 10}},
    ]
    cat, lr = (model.learner.classifier.build(7) for model in plan(classifiers=entries).models)
    assert cat.get_params() == {"random_seed": 42}
    assert lr.class_weight == {0: 1, 1: 10}


@pytest.mark.parametrize("name", built_in_grids())
def test_built_in_grids_can_be_planned_without_their_data(name):
    planned = Plan.of(load_grid(name))
    planned.survey(load=False)
    assert planned.cells >= len(planned.models) > 1


@pytest.mark.parametrize("command", ["--help", "list", "plan --grid core", "plan --grid full"])
def test_listing_and_planning_import_no_heavy_library(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ccfbench", *command.split()],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "xgboost", "sklearn", "numba"}
