import pickle

import numpy as np
import pandas as pd
import pytest

from ccfbench.base.errors import UserError
from ccfbench.catalog import datasets
from ccfbench.data.new_rows import read_new
from ccfbench.data.simulate.simulation import Simulation
from ccfbench.data.simulate.simulator import simulate
from ccfbench.data.spec import DataSpec

pytestmark = pytest.mark.filterwarnings("error")

ROLES = {"target": "fraud", "time": "when", "amount": "amount", "entity": "card"}


@pytest.fixture
def export(transactions):
    """The transactions as a German bank writes them."""
    rng = np.random.default_rng(2)
    opened = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 400), unit="D")
    return transactions.assign(
        when=transactions["when"].dt.strftime("%d/%m/%Y %H:%M:%S"),
        amount=[f"-{value:.3f}".replace(".", ",") for value in transactions["amount"]],
        opened=opened.strftime("%d/%m/%Y"),
        terminal_id=rng.integers(100, 130, 400),
        branch=rng.choice(["007", "7", "12"], 400),
        web=rng.choice(["yes", "no"], 400),
        fraud=np.where(transactions["fraud"], "Betrug", "ok"),
    )


@pytest.fixture
def saved(tmp_path):
    def save(table, name="new.csv"):
        table.to_csv(tmp_path / name, sep=";", index=False)
        return tmp_path / name

    return save


@pytest.fixture
def trained(export, saved):
    return datasets.load(DataSpec("own", data=saved(export, "train.csv"), decimal=",", **ROLES))


def assert_same_rows(new, old, rows):
    expected = old.features.iloc[rows].reset_index(drop=True)
    pd.testing.assert_frame_equal(new.features.astype(object), expected.astype(object))
    np.testing.assert_array_equal(new.time, old.time[rows])
    np.testing.assert_array_equal(new.amount, old.amount[rows])


def test_the_training_file_gives_the_training_rows(trained, export, saved):
    rules = pickle.loads(pickle.dumps(trained.rules))
    new = read_new(rules, saved(export[export.columns[::-1]].assign(extra="01/02/2024")))
    assert_same_rows(new, trained, np.arange(400))
    np.testing.assert_array_equal(new.y, trained.y)
    np.testing.assert_equal(new.entities, trained.entities)
    assert new.calendar


def test_one_row_is_read_by_the_training_rules_though_alone_it_is_ambiguous(trained, export, saved):
    assert export["when"][12].startswith("02/01")
    for row in range(12, 24):
        new = read_new(trained.rules, saved(export.iloc[[row]].drop(columns="fraud")))
        assert_same_rows(new, trained, [row])
        assert new.y.tolist() == [-1]


def test_files_keep_their_order_and_need_not_all_have_labels(trained, export, saved):
    late, early = saved(export[300:].drop(columns="fraud"), "b.csv"), saved(export[:300], "a.csv")
    new = read_new(trained.rules, [late, early])
    assert_same_rows(new, trained, np.r_[300:400, :300])
    np.testing.assert_array_equal(new.rows, np.arange(400))
    np.testing.assert_array_equal(new.y, np.r_[[-1] * 100, trained.y[:300]])


def test_a_frame_and_a_file_in_another_notation_give_the_same(
    trained, export, transactions, tmp_path
):
    clean = export.assign(when=transactions["when"], amount=-transactions["amount"])
    clean.to_csv(tmp_path / "clean.csv", index=False)
    for source in (clean, tmp_path / "clean.csv"):
        assert_same_rows(read_new(trained.rules, source), trained, np.arange(400))


def test_new_levels_and_blanks_drop_no_row(trained, export, saved):
    table = export[:3].astype(object)
    table.iloc[0] = None
    table.loc[0, "shop"], table.loc[1, "terminal_id"] = "casino", "T-9"
    new = read_new(trained.rules, saved(table))
    assert (new.features["shop"][0], new.features["terminal_id"][1]) == ("casino", "T-9")
    assert new.features["terminal_id"][2] == trained.features["terminal_id"][2]
    assert np.isnan(new.time[0])
    assert new.y.tolist() == [-1, 0, 0]


@pytest.mark.parametrize("as_file", [False, True])
def test_a_blank_row_or_column_keeps_its_place(trained, export, saved, as_file):
    for column in export:
        table = export[:4].assign(**{column: np.nan})
        table = table.reindex([-1, 0, 1, -2, 2, 3])
        new = read_new(trained.rules, saved(table) if as_file else table)
        assert new.features.isna().all(axis=1).tolist() == [True, False, False, True, False, False]


def test_a_file_without_a_header_is_read_by_position(transactions, tmp_path):
    path, table = tmp_path / "t.data", transactions[["fraud", "shop", "amount"]]
    table.to_csv(path, sep=" ", header=False, index=False)
    trained = datasets.load(DataSpec("own", data=path, target="column_1"))
    table[:1].drop(columns="fraud").to_csv(path, sep=" ", header=False, index=False)
    assert read_new(trained.rules, path).features.iloc[0].tolist() == table.iloc[0, 1:].tolist()


def test_a_file_of_one_column(transactions, saved):
    trained = datasets.load(DataSpec("own", data=transactions[["amount", "fraud"]], target="fraud"))
    new = read_new(trained.rules, saved(pd.DataFrame({"amount": [1.5, np.nan, 1.234]})))
    np.testing.assert_array_equal(new.features["amount"], [1.5, np.nan, 1.234])


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("amount", "'amount' held a number.*row 3 holds 'soon'"),
        ("when", "'when' held a date.*row 3 holds 'soon'"),
        ("web", "'web' held yes or no.*row 3 holds 'soon'"),
        ("fraud", "'soon' in row 3.*betrug or ok"),
    ],
)
def test_an_unreadable_value_is_named(trained, export, saved, column, message):
    export.loc[2, column] = "soon"
    with pytest.raises(UserError, match=message):
        read_new(trained.rules, saved(export))


def test_the_card_is_needed_only_for_history(trained, export, saved):
    path = saved(export.drop(columns="card"))
    with pytest.raises(UserError, match=r"new\.csv: It lacks the column 'card'"):
        read_new(trained.rules, path)
    assert read_new(trained.rules, path, need_roles=False).entity is None


def test_rules_hold_no_value_of_the_table(trained):
    content = pickle.dumps(trained.rules)
    assert b"travel" not in content
    assert b"C13" not in content


def test_a_registered_set_reads_its_own_rows(saved):
    trained = datasets.load(DataSpec("sim", use="sim-mixed"))
    table = simulate(Simulation(**datasets.definition("sim-mixed").simulator))
    new = read_new(trained.rules, saved(table[:500].rename(columns=str.upper)))
    assert_same_rows(new, trained, np.arange(500))


def test_a_registered_set_reads_a_copy_in_words(real_data, home):
    datasets.add("uci", real_data / "uci" / "UCI_Credit_Card.csv.xz")
    trained = datasets.load(DataSpec("uci", use="uci"))
    new = read_new(trained.rules, real_data / "uci" / "default of credit card clients.csv.xz")
    np.testing.assert_array_equal(new.y, trained.y)
    for name in ("SEX", "AGE"):
        assert new.features[name].tolist() == trained.features[name].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "shop,x\na,1.5\nb,\nc,3\n",
        "shop,x\na,1.5\nb,\nc,3\nTotal,4.5\n,\n",
        "shop,x\na,1.5\n# A remark\nb,NA\nshop,x\nc,$3\n",
    ],
)
def test_plain_and_untidy_numbers_are_read_alike(text, tmp_path):
    known = pd.DataFrame(
        {"shop": list("abc") * 20, "x": np.arange(60) % 7 / 4, "y": np.arange(60) % 4 == 0}
    )
    rules = datasets.load(DataSpec("known", data=known, target="y")).rules
    (tmp_path / "new.csv").write_text(text)
    np.testing.assert_array_equal(
        read_new(rules, tmp_path / "new.csv").features.x, [1.5, np.nan, 3]
    )


def test_a_stray_quote_does_not_swallow_rows_beside_columns_of_numbers(transactions, tmp_path):
    known = transactions[["shop", "amount", "fraud"]].assign(fee=np.arange(400) % 7 / 4)
    rules = datasets.load(DataSpec("known", data=known, target="fraud")).rules
    (tmp_path / "new.csv").write_text('shop,amount,fee\n"fuel,1.5,1\nfood,2.5,2\n"bar,3.5,3\n')
    with pytest.raises(UserError, match="row 1, a quote opens"):
        read_new(rules, tmp_path / "new.csv")
