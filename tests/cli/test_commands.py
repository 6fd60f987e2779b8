"""The commands as a user meets them."""

import json
import os

import pandas as pd
import pytest

import ccfbench
from ccfbench.catalog import registry


def test_missing_data_stop_a_run_and_say_what_works(cli, tmp_path):
    own_store = {"env": os.environ | {"CCFBENCH_HOME": str(tmp_path / "empty")}}
    grid = ("--datasets", "banksim,sim-rare", "--samplers", "none", "--classifiers", "nb")
    output = cli("run", *grid, status=2, **own_store)
    assert all(part in output for part in ("data add banksim", "--skip-missing", "--grid quick"))
    assert not (tmp_path / "runs").exists()
    assert "--grid full-sim" in cli("run", "--grid", "full", status=2, **own_store)

    output = cli("run", *grid, "--skip-missing", "--out", "a b", **own_store)
    assert "missing: banksim" in output
    assert set(pd.read_csv(tmp_path / "a b" / "results.csv").dataset) == {"sim-rare"}


def test_init_gives_a_sampler_to_test_against_the_rest(cli, tmp_path):
    cli("init", "my work")
    assert "already holds" in cli("init", "my work", status=2)
    options = ("--datasets", "sim-mixed", "--folds", 3, "--out", "out")
    assert "0 skipped, 0 failed" in cli("run", "--grid", "my work/grid.toml", *options)
    cli("run", "--samplers", "+my work/mine.py:Mine", "--control", "mine", *options)
    assert "mine + xgboost @ f1" in set(pd.read_csv(tmp_path / "out" / "results.csv").method)


def test_own_transactions_are_audited_split_by_time_and_priced(cli, real_data, tmp_path):
    file = real_data / "own" / "handbook_transactions_sample.csv.xz"
    roles = {
        "target": "TX_FRAUD",
        "time": "TX_DATETIME",
        "amount": "TX_AMOUNT",
        "entity": "CUSTOMER_ID",
    }
    options = [part for role, column in roles.items() for part in (f"--{role}", column)]
    output = cli(
        "run",
        "--data",
        file,
        *options,
        "--samplers",
        "none,rus",
        "--classifiers",
        "lr",
        "--out",
        "out",
    )
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_text("utf-8"))
    (described,) = manifest["datasets"].values()
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    for column in ("TX_FRAUD_SCENARIO", "TRANSACTION_ID"):
        assert column in output
        assert column in report
        assert column not in described["features"]
    assert manifest["split"]["kind"] == "time"
    table = pd.read_csv(tmp_path / "out" / "results.csv")
    assert table[["savings", "card_precision_at_k"]].notna().all(axis=None)
    assert "Savings" in report
    assert "Card precision" in report


def test_list_gives_every_method_with_its_kind_study_and_status(cli):
    items = json.loads(cli("list", "--json"))
    kinds = {registry.singular(kind): kind for kind in (*registry.METHOD_KINDS, "pipelines")}
    methods = pd.DataFrame([item for item in items if item["kind"] in kinds])
    assert dict(methods.kind.value_counts()) == {
        n: len(registry.table(k)) for n, k in kinds.items()
    }
    assert set(methods.status) == {"library", "specified", "reconstruction"}
    assert methods.set_index("name").studies["raa"] == ["raa-gan"]
    assert "Did you mean 'samplers'" in cli("list", "sampler", status=2)


def test_plan_warns_of_few_frauds_and_of_too_few_data_sets(cli):
    output = cli("plan", "--grid", "core", "--max-rows", 20_000)
    assert "1,680 cells" in output
    assert "european has few frauds" in output
    assert "0.125" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--grid cor", "Did you mean 'core'"),
        ("--target Class", "--data FILE"),
        ("--data nothing.csv --target y", "nothing.csv"),
        ("--control smoot", "smote"),
        ("--budget soon", "duration"),
        ("--split time --datasets sim-mixed --window 9999d", "--window"),
    ],
)
def test_mistakes_exit_with_2_before_anything_is_written(cli, tmp_path, arguments, message):
    assert message in cli("run", *arguments.split(), status=2)
    assert not (tmp_path / "runs").exists()


def test_a_stray_word_is_explained_and_a_timeout_takes_a_unit(cli):
    assert "--grid" in cli("run", "core", status=2)
    assert "without spaces" in cli("plan", "--classifiers", "lr,", "rf", status=2)
    assert "longer than 0" in cli("run", "--timeout", "0m", status=2)


def test_plan_and_run_agree_on_how_a_folder_runs_again(cli, tmp_path):
    grid = ccfbench.Grid(name="old", datasets="sim-mixed", classifiers="nb", split={"holdout": 0.3})
    ccfbench.run(grid, tmp_path / "runs" / "old", jobs=1, stock=True)
    planned = cli("plan", "--grid", "runs/old")
    assert "The stock classes" in planned
    assert "up to date" not in planned

    ran = cli("run", "--grid", "runs/old", "--jobs", 1)
    assert "The stock classes" in ran
    assert "1 computed, 0 reused" in ran
    assert ran.count("The numbers agree") == 1
    assert (tmp_path / "runs" / "old-again" / "report.html").exists()
