import io
import json
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.datasets import fetch_datasets
from typer.testing import CliRunner

from ccfbench.base.errors import UserError
from ccfbench.catalog import datasets
from ccfbench.cli.commands.data import app
from ccfbench.data.registry import store
from ccfbench.data.registry.definition import KINDS
from ccfbench.data.spec import DataSpec

pytestmark = pytest.mark.usefixtures("home")

PAYSIM = DataSpec("paysim", use="paysim")


@pytest.fixture
def add(tmp_path):
    def add_table(table, name="paysim", **options):
        table.to_csv(tmp_path / "given.csv", index=False)
        return " ".join(datasets.add(name, tmp_path / "given.csv", **options))

    return add_table


def test_a_missing_set_is_described_by_its_nominal_size_and_never_loaded():
    assert datasets.missing([PAYSIM, DataSpec("s", use="sim-rare"), PAYSIM]) == ["paysim"]
    assert datasets.describe(PAYSIM).rows == 6362620
    with pytest.raises(UserError, match="ccfbench data add paysim FILE"):
        datasets.load(PAYSIM)


def test_a_partial_file_is_labelled_and_loses_its_leaks(add, paysim_like):
    assert "distorted" not in add(paysim_like(3000, 4))
    data = datasets.load(PAYSIM)
    assert (data.info.labels, list(data.features)) == (["simulated", "partial"], ["type", "amount"])
    assert data.time.min() == 3600
    restored = replace(PAYSIM, keep=("nameOrig", "oldbalanceOrg"), first_rows=2998)
    assert list(datasets.load(restored).features) == ["type", "amount", "nameOrig", "oldbalanceOrg"]
    assert datasets.describe(restored).frauds == datasets.load(restored).y.sum() == 2
    assert "partial" in CliRunner().invoke(app, ["status"]).output


def test_a_distorted_sample_replaces_a_truer_one_only_on_request(add, paysim_like, home):
    add(paysim_like(3000, 4))
    assert "--replace" in add(paysim_like(400, 100))
    assert datasets.describe(PAYSIM).rows == 3000
    assert "distorted: 25.000% against the true 0.129%" in add(paysim_like(400, 100), replace=True)
    assert "distorted" in datasets.load(PAYSIM).info.findings[-1].message
    assert "replaces the 400 rows" in add(paysim_like(3000, 4))
    assert sorted(path.suffix for path in (home / "datasets" / "paysim").iterdir()) == [
        ".json",
        ".parquet",
    ]


def test_a_partial_file_never_replaces_a_complete_one(add, paysim_like, monkeypatch):
    small = replace(datasets.definition("paysim"), rows=500, frauds=50)
    monkeypatch.setitem(datasets.definitions(), "paysim", small)
    add(paysim_like(500, 50))
    assert "never replaces" in add(paysim_like(100, 10), replace=True)
    assert datasets.load(PAYSIM).info.labels == ["simulated"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.drop(columns="type"), "lacks the columns 'type'"),
        (lambda t: t.assign(score=1), "unknown columns 'score'"),
        (lambda t: t.assign(amount=t["amount"] - 1), "'amount' holds '-"),
        (lambda t: t.assign(type=[0, 1] * 50), "not one of CASH_IN"),
        (lambda t: t.assign(isFraud=t["isFraud"] + 1), "not 0 or 1"),
        (lambda t: t.assign(isFraud=0), "only one class"),
        (lambda t: t.assign(amount=t["amount"].shift()), "row 1, 'amount' holds nothing"),
    ],
)
def test_a_wrong_file_is_refused(add, paysim_like, spoil, message):
    with pytest.raises(UserError, match=message):
        add(spoil(paysim_like(100, 5)))
    assert store.record(datasets.definition("paysim")) is None


def test_a_newer_format_is_refused_by_name(add, paysim_like, home):
    add(paysim_like(100, 1))
    (home / "datasets" / "paysim" / "record.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(UserError, match=r"'paysim'.*format 2"):
        datasets.describe(PAYSIM)
    with pytest.raises(UserError, match="format 2"):
        add(paysim_like(100, 1))


@pytest.mark.parametrize("pattern", ["*.parquet", "record.json"])
def test_a_damaged_file_gives_an_error_or_the_same_rows(add, paysim_like, home, pattern):
    add(paysim_like(60, 6))
    known = datasets.definition("paysim")
    stored = store.read(known, store.record(known))
    file = next(home.rglob(pattern))
    content, rng, errors = file.read_bytes(), np.random.default_rng(0), 0
    for trial in range(300):
        damaged, place = bytearray(content), rng.integers(len(content))
        damaged[place] ^= 1 << rng.integers(8)
        file.write_bytes(damaged if trial % 10 else content[:place])
        try:
            table = store.read(known, store.record(known))
        except UserError as error:
            assert "is damaged" in str(error) or "Upgrade ccfbench" in str(error)
            errors += 1
        else:
            pd.testing.assert_frame_equal(table, stored, check_exact=True)
    assert errors > 100


def test_a_damaged_copy_is_named_and_any_valid_file_replaces_it(add, paysim_like, home):
    add(paysim_like(3000, 4))
    next(home.rglob("*.parquet")).unlink()
    with pytest.raises(UserError, match=r"'paysim' in .* is damaged.*data fetch paysim"):
        datasets.load(PAYSIM)
    assert "damaged" in CliRunner().invoke(app, ["status"]).output
    assert "Stored paysim: 400 rows" in add(paysim_like(400, 100))


STALLED_WRITER = """
import sys
from ccfbench.base.files import atomic
from ccfbench.data.registry import store

with store.scratch() as folder, store.locked():
    with atomic(store.home() / "datasets" / "uci" / "table.parquet") as partial:
        (folder / "download.csv").write_text("half")
        partial.write_text("half")
        print("writing", flush=True)
        sys.stdin.read()
"""


def test_what_a_killed_command_left_is_swept_and_what_is_in_use_is_not(home):
    command = [sys.executable, "-c", STALLED_WRITER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        CliRunner().invoke(app, ["status"])
        assert len(list(home.rglob("*.partial"))) == 2
        writer.kill()
        writer.wait()
    datasets.missing([])
    assert {path.name for path in home.rglob("*")} <= {"store.lock", "datasets", "uci"}


def test_built_in_data_needs_no_home(monkeypatch):
    def homeless(*_, **__):
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.delenv("CCFBENCH_HOME")
    monkeypatch.setattr(store, "user_data_path", homeless)
    built_in = DataSpec("s", use="sim-rare")
    assert (datasets.missing([built_in]), len(datasets.load(built_in).y)) == ([], 6000)
    with pytest.raises(UserError, match=r"no home folder.*CCFBENCH_HOME"):
        datasets.load(PAYSIM)


def test_every_set_declares_its_kind_and_what_a_reader_must_be_told():
    known = datasets.definitions()
    assert {definition.kind for definition in known.values()} == set(KINDS)
    assert [name for name in known if not known[name].marks] == ["european"]
    assert known["banksim"].marks == known["paysim"].marks == ["simulated"]
    assert known["uci"].marks == ["credit risk", "positives are defaults"]


def test_a_store_that_cannot_be_written_is_explained(add, paysim_like, home):
    home.write_text("a file in the way")
    with pytest.raises(UserError, match="CCFBENCH_HOME"):
        add(paysim_like(100, 1))


def write_archive(path, arrays):
    with tarfile.open(path, "w:gz") as archive:
        for member, (data, label) in arrays.items():
            content = io.BytesIO()
            np.savez(content, data=data, label=label)
            entry = tarfile.TarInfo(member)
            entry.size = content.tell()
            archive.addfile(entry, io.BytesIO(content.getvalue()))


def test_the_imbalanced_learn_archive_reads_as_that_library_reads_it(tmp_path):
    family = [known for known in datasets.definitions().values() if known.arrays]
    small = [known for known in family if known.rows * len(known.columns) < 50000]
    rng = np.random.default_rng(0)
    made = {
        known.arrays: (
            rng.integers(9, size=(known.rows, len(known.columns) - 1)) / 8,
            rng.permutation(np.where(np.arange(known.rows) < known.frauds, 1, -1)),
        )
        for known in small
    }
    write_archive(tmp_path / "all.tar.gz", made)
    assert len(datasets.add("ecoli", tmp_path / "all.tar.gz")) == len(small)
    (tmp_path / "zenodo").mkdir()
    for index, known in enumerate(family):
        data, label = made.get(known.arrays, ([[index]], [1]))
        np.savez(tmp_path / "zenodo" / known.arrays, data=data, label=label)
    theirs = fetch_datasets(data_home=str(tmp_path), download_if_missing=False)
    assert list(theirs) == [known.name for known in family]
    for known in small:
        ours = datasets.load(DataSpec(known.name, use=known.name))
        np.testing.assert_array_equal(ours.features, theirs[known.name].data)
        np.testing.assert_array_equal(ours.y, theirs[known.name].target == 1)
        assert ours.info.labels == ["not fraud data"]
    assert "Stored ecoli" in datasets.add("ecoli", tmp_path / "zenodo" / "x1data.npz")[0]
    with pytest.raises(UserError, match="not the data set 'oil'"):
        datasets.add("oil", tmp_path / "zenodo" / "x1data.npz")


def test_a_bad_set_in_the_archive_does_not_keep_the_others_out(tmp_path):
    ecoli = (np.zeros((336, 7)), np.where(np.arange(336) < 35, 1, -1))
    arrays = {"x18data.npz": ecoli, "x2data.npz": (np.array([[{}]]), [1]), "x1data.npz": ecoli}
    write_archive(tmp_path / "a.tar.gz", arrays)
    said = datasets.add("ecoli", tmp_path / "a.tar.gz")
    assert [line.split(":")[0] for line in said] == [
        "Stored ecoli",
        "Passed over oil",
        "Passed over optical_digits",
    ]


def test_pickles_in_an_archive_are_not_opened(tmp_path):
    write_archive(tmp_path / "a.tar.gz", {"x1data.npz": (np.array([[{}]]), [1])})
    with pytest.raises(UserError, match="allow_pickle"):
        datasets.add("ecoli", tmp_path / "a.tar.gz")


def test_every_published_set_has_a_card():
    cards = {path.stem for path in (Path(__file__).parents[2] / "datasets").glob("*.md")}
    for name, known in datasets.definitions().items():
        assert name in cards or known.built_in or known.arrays


def test_all_spellings_of_uci(real_data, add):
    spec = DataSpec("uci", use="uci")
    recoded = real_data / "uci" / "default of credit card clients.csv.xz"
    assert "EDUCATION" in datasets.add("uci", recoded)[1]
    digests = set()
    for path in set((real_data / "uci").iterdir()) - {recoded}:
        assert "Stored uci: 30,000 rows, 6,636 positive, complete" in datasets.add("uci", path)[0]
        digests.add(datasets.load(spec).info.digest)
    assert "Kept" in datasets.add("uci", recoded)[-1]

    table = pd.read_csv(real_data / "uci" / "UCI_Credit_Card.csv.xz").drop(columns="ID")
    add(table.set_axis([*(f"x{index}" for index in range(1, 24)), "y"], axis=1), "uci")
    assert digests == {datasets.load(spec).info.digest}
    table.loc[7, "AGE"] += 1
    with pytest.raises(UserError, match="values or their order were changed"):
        add(table, "uci")


@pytest.mark.parametrize(
    ("file", "rows", "frauds", "features", "copies"),
    [
        ("european/creditcard.csv.xz", 284807, 492, 29, 1081),
        ("banksim/bs140513_032310.csv.xz", 594643, 7200, 4, 0),
        ("paysim/fraud_sample.csv.xz", 50000, 70, 2, 0),
        ("paysim/paysim_sample.csv.xz", 33000, 8213, 2, 0),
        ("transdata/card_transdata_sample.csv.xz", 50000, 4278, 7, 0),
        ("transdata/card_transdata_head_sample.csv.xz", 49999, 4317, 7, 0),
    ],
)
def test_published_files(real_data, file, rows, frauds, features, copies):
    name = file.split("/")[0]
    said = CliRunner().invoke(app, ["add", name, str(real_data / file)]).output
    assert ("partial" in said) == ("sample" in file)
    assert ("distorted" in said) == ("paysim_sample" in file)
    data = datasets.load(DataSpec(name, use=name))
    assert (*data.features.shape, data.y.sum()) == (rows, features, frauds)
    assert (0 if data.copies is None else rows - len(np.unique(data.copies))) == copies
    assert datasets.describe(DataSpec(name, use=name)).features == data.info.features
