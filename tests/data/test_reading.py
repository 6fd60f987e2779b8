import bz2
import gzip
import lzma
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccfbench.base.durations import seconds
from ccfbench.base.errors import UserError
from ccfbench.data.read import delimited, limits, values
from ccfbench.data.read.notation import Notation
from ccfbench.data.read.reading import read_table

pytestmark = pytest.mark.filterwarnings("error")

PLAIN = "shop,amount,n\nfuel,1.5,1\nfood,20.25,2\nbar,3.5,3\n"
EXPECTED = {"shop": ["fuel", "food", "bar"], "amount": [1.5, 20.25, 3.5], "n": [1, 2, 3]}


@pytest.fixture
def read(tmp_path):
    def read_content(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read_content


@pytest.fixture
def column(read):
    def read_cells(*cells, delimiter=",", **options):
        rows = "".join(f'"{cell}"{delimiter}x\n' for cell in cells)
        found = read(f"value{delimiter}other\n{rows}", **options)["value"].tolist()
        return [np.nan if value is None else value for value in found]

    return read_cells


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " | "),
        "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
        "Export of May\nMade by:,accounts\n\n" + PLAIN,
        "Export of May,,\n,,\n" + PLAIN + ",,\n\nEnd of report\n",
        "# a, b, c\n" + PLAIN,
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("\n", ",\n").replace("n,\n", "n\n"),
        PLAIN.replace("bar", "shop,amount,n\nbar"),
        PLAIN + "Total,25.25,6\n",
        PLAIN.replace("fuel", ",[EUR],\nfuel"),
        PLAIN.replace("fuel", "----,-,\nfuel"),
        "shop,amount,n\n'fuel',1.5,1\n'food',20.25,2\n'bar',3.5,3",
        PLAIN.replace(",", " "),
        "shop  amount  n\n fuel   1.5  1 \r\n food 20.25  2\n  bar   3.5  3\n",
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-32"),
        "% Weka\n@RELATION r\n@attribute 'shop' {fuel,food}\n@attribute amount real\n"
        "@attribute n numeric\n\n@DATA\n'fuel',1.5,1\n% a,b,c\nfood,20.25,2\nbar,3.5,3\n",
        "@relation r\n@attribute shop{fuel, food}\n@attribute amount real[1.0, 9.0]\n@attribute n "
        "integer [1, 3]\n@outputs n\n@data\nfuel, 1.5, 1\nfood, 20.25, 2\nbar, 3.5, 3\n",
        gzip.compress(PLAIN.encode(), mtime=0),
        bz2.compress(PLAIN.encode()),
        lzma.compress(PLAIN.encode()),
        pa.compress(PLAIN.encode(), "zstd", asbytes=True),
    ],
    ids=range(26),
)
def test_every_spelling_gives_the_same_table(read, content):
    assert read(content).to_dict("list") == EXPECTED


def test_what_is_passed_over_is_noted(read):
    notes = read(PLAIN + "Total,25.25,6\nEnd of report\n").attrs["notes"]
    assert len(notes) == 2
    assert "'Total'" in notes[1]


def test_a_title_that_mentions_the_expected_column_is_not_the_header(read):
    table = read("Target:,d\na,b,c,d\n1,2,3,4\n5,6,7,8\n", expect="d")
    assert table["d"].tolist() == [4, 8]


def test_row_labels_without_a_heading(read):
    for header in (",a,b", "a,b"):
        table = read(f"{header}\nx,1,2\ny,3,4\n")
        assert table.to_dict("list") == {"column_1": ["x", "y"], "a": [1, 3], "b": [2, 4]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12,34,567.25"], [1234.5, 1234567.25]),
        (["1.234,5", "0,25"], [1234.5, 0.25]),
        (["1\u00a0234,5", "1'000,5"], [1234.5, 1000.5]),
        (["$5.50", "-$2", "($3)"], [5.5, -2, -3]),
        (["−1.5", "2.5-", "+3", "１２"], [-1.5, -2.5, 3, 12]),
        (["85.3%", "7 %"], [0.853, 0.07]),
        (["1.5 km", "20 km"], [1.5, 20]),
        (["1e+05", "n/a", "", "#DIV/0!"], [1e5, np.nan, np.nan, np.nan]),
        (["Yes", "no"], [True, False]),
        (["TRUE", "", "false"], [1, np.nan, 0]),
        (["none", "NA", "smote"], ["none", "NA", "smote"]),
        (["007", "7"], ["007", "7"]),
        (["$5", "€5"], ["$5", "€5"]),
        (["4000000000000000001", "4000000000000000002", ""], None),
        (["Ko\u0308ln", " Köln\0"], ["Köln", "Köln"]),
    ],
)
def test_values(column, cells, expected):
    np.testing.assert_equal(column(*cells), expected or [cell or np.nan for cell in cells])


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=5), st.sampled_from(".,"))
def test_floats_survive_exactly(numbers, mark):
    text = pa.array([repr(number).replace(".", mark) for number in numbers])
    assert values.typed("x", text, Notation(mark))[0].to_pylist() == numbers


def test_an_ambiguous_number_is_refused_until_something_settles_it(column, read):
    with pytest.raises(UserError, match=r"row 2: '1\.234'.*`decimal`"):
        column("7", "1.234", delimiter=";")
    assert column("7", "1.234", delimiter=";", decimal=",") == [7, 1234]
    assert column("7", "1.234", delimiter=";", decimal=".") == [7, 1.234]
    assert read("a;b\n1.234;0,5\n")["a"].tolist() == [1234]


@pytest.mark.parametrize(
    "written",
    [
        "2024-01-31T13:05:00",
        "2024-01-31T15:05:00+02:00",
        "2024-01-31 13:05:00 UTC",
        "31/01/2024 13:05",
        "1/31/24 1:05 PM",
        "31.01.2024 13:05:00",
        "31-Jan-2024 13:05",
        "Wed, 31 Jan 2024 08:05:00 -0500",
        "January 31, 2024 1:05 pm",
    ],
)
def test_timestamps(column, written):
    assert column(written, "") == [pd.Timestamp("2024-01-31 13:05"), pd.NaT]


def test_an_ambiguous_date_is_refused_until_something_settles_it(column):
    with pytest.raises(UserError, match=r"row 2.*'01/02/2024'.*date_format"):
        column("01/01/2024", "01/02/2024")
    assert column("01/02/2024", date_format="%d/%m/%Y") == [pd.Timestamp("2024-02-01")]
    assert column("01/02/2024", "01/13/2024")[0] == pd.Timestamp("2024-01-02")
    assert column("01/02/2024", text=["value"]) == ["01/02/2024"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (PLAIN.replace("fuel", '"fuel').replace("bar", '"bar'), "row 1, a quote opens"),
        ("a,b,a\n1,2,3\n", "2 columns are named 'a'"),
        (PLAIN + "cut,1\n", "Row 4 below the header has 2 cells"),
        (PLAIN + "a,b,1,2\n", "has 4 cells"),
        (PLAIN.encode("utf-16-le"), "--encoding"),
        (b"SQLite format 3\0 and more", "SQLite.*read_sql.*DataFrame"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        ("when amount\n2024-01-01 10:00 5\n2024-01-02 11:00 6\n", "3 cells where 2"),
        ("@relation r\n@attribute a real\n@data\n{0 1}\n", "sparse ARFF"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "whole"),
        (b"PAR1 and no more", "whole"),
        (b"\xd0\xcf\x11\xe0 and no more", "not a readable workbook"),
    ],
    ids=range(14),
)
def test_bad_files_are_explained(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_zip_archives(tmp_path):
    path = tmp_path / "tables.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/a.csv", PLAIN)
        archive.writestr("README.txt", "About")
    assert read_table(path).to_dict("list") == EXPECTED
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.csv", "x,y\n1,2\n")
    with pytest.raises(UserError, match="one table"):
        read_table(path)
    assert list(read_table(path, member="b.csv")) == ["x", "y"]


def test_a_zip_member_may_be_named_from_the_current_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("./a.csv", PLAIN)
    assert read_table(tmp_path / "t.zip").to_dict("list") == EXPECTED


def test_a_zip_archive_that_python_cannot_unpack_is_explained(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("a.csv", PLAIN)
        archive.getinfo("a.csv").compress_type = 9
    with pytest.raises(UserError, match=r"Deflate64.*Unpack it first"):
        read_table(tmp_path / "t.zip")


def test_parquet_types(tmp_path):
    stored = {"price": [Decimal("1.50"), None], "day": [date(2024, 1, 2)] * 2, "ok": [True, None]}
    pq.write_table(pa.table(stored), tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    np.testing.assert_equal(table[["price", "ok"]].to_numpy(), [[1.5, 1], [np.nan, np.nan]])
    assert table["day"][0] == pd.Timestamp("2024-01-02")


def test_workbook_with_notes_and_a_title(tmp_path, transactions):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as writer:
        pd.DataFrame({"About": ["Exported", "in May"]}).to_excel(writer, sheet_name="Notes")
        transactions.to_excel(writer, sheet_name="Rows", index=False, startrow=2, startcol=1)
        writer.sheets["Rows"]["A1"] = "Transactions"
    table = read_table(tmp_path / "t.xlsx")
    pd.testing.assert_frame_equal(table, transactions, check_dtype=False)
    assert "'Rows'" in table.attrs["notes"][0]


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_VALUES", "MAX_BYTES"])
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet"])
def test_limits_apply_before_parsing(tmp_path, monkeypatch, name, limit):
    table = pd.DataFrame({"a": np.arange(2000) % 7, "b": np.arange(2000), "c": 1})
    (table.to_parquet if "parquet" in name else table.to_csv)(tmp_path / name, index=False)
    value = {"MAX_ROWS": 1999, "MAX_COLUMNS": 2, "MAX_VALUES": 5999, "MAX_BYTES": 15000}[limit]
    monkeypatch.setattr(limits, limit, value)
    monkeypatch.delattr(delimited.arrow_csv, "read_csv")
    monkeypatch.delattr(pq.ParquetFile, "read")
    with pytest.raises(UserError, match=f"more than {value:,}"):
        read_table(tmp_path / name)


def test_a_far_cell_in_a_workbook_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["BZ1000000"] = "a", 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(UserError, match="20,000,000 cells"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize("text", ["7", "", "3M", "1 month", "-1d", "d7"])
def test_unclear_durations_are_refused(text):
    with pytest.raises(UserError, match="7d"):
        seconds(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("word", ["Café", "£5 off", "Señor’s", "5\u00a0€", "Ärger ½°§"])
def test_a_rare_word_far_down_is_decoded(read, monkeypatch, encoding, word):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 1000)
    table = read(("a,b\n" + "x,1\n" * 3000 + f"{word},1\n").encode(encoding))
    assert table["a"].iloc[-1] == word.replace("\u00a0", " ")
    assert bool(table.attrs["notes"]) == (encoding == "cp1252")


def test_a_named_encoding_is_used_and_an_inherited_one_yields_to_utf8(read):
    content = "город,n\nМосква,1\nТверь,2\n"
    assert read(content.encode("cp1251"), encoding="cp1251")["город"][0] == "Москва"
    for encoding in ("cp1251", "utf-8"):
        table = read(content.encode(encoding), encoding="cp1251", inherited=True)
        assert table["город"][0] == "Москва"
    with pytest.raises(UserError, match="not all in utf-8"):
        read(content.encode("cp1251"), encoding="utf-8")
    with pytest.raises(UserError, match="no encoding 'klingon'"):
        read(content, encoding="klingon")


@pytest.mark.parametrize("expect", [None, "fraud", "column_3", "1"])
@pytest.mark.parametrize("delimiter", [",", " ", "\t"])
def test_a_table_without_a_header_keeps_its_first_row(read, delimiter, expect):
    rows = PLAIN.partition("\n")[2].replace(",", delimiter)
    table = read(rows, expect=expect)
    assert table.to_dict("list") == dict(
        zip(["column_1", "column_2", "column_3"], EXPECTED.values(), strict=True)
    )


def test_numbers_that_pandas_wrote_as_names_are_a_header(read):
    assert list(read("0,1,2\n5,6,0\n7,8,1\n", expect="2")) == ["0", "1", "2"]


def test_two_spaces_can_be_an_empty_cell(read):
    np.testing.assert_equal(read("a b c\n1  3\n4 5 6\n")["b"].tolist(), [np.nan, 5])


@pytest.mark.parametrize("row", [1, 5000])
@pytest.mark.parametrize("newline", ["\n", "\r"])
def test_the_limit_on_a_line_is_exact(read, row, newline):
    def content(length):
        lines = ["a,b", *["x,1"] * 5000]
        lines[row] = "y" * (length - 2) + ",1"
        return newline.join(lines)

    assert len(read(content(limits.MAX_LINE_BYTES))) == 5000
    with pytest.raises(UserError, match="One line has more than 1,000,000 bytes"):
        read(content(limits.MAX_LINE_BYTES + 1))


def test_a_far_date_in_spark_parquet(tmp_path):
    stored = pa.table({"until": [datetime(9999, 12, 31)]})
    pq.write_table(stored, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    assert read_table(tmp_path / "t.parquet")["until"][0].year == 9999


@pytest.mark.parametrize("style", ["[h]:mm:ss", "h:mm"])
def test_durations_of_a_day_or_more_in_a_workbook(tmp_path, style):
    book = openpyxl.Workbook()
    book.active.append(["wait", "n"])
    for hours in (1.5, 24, 49.25):
        book.active.append([hours / 24, 1])
        book.active.cell(book.active.max_row, 1).number_format = style
    book.save(tmp_path / "t.xlsx")
    expected = [timedelta(hours=hours) for hours in (1.5, 24, 49.25)]
    assert read_table(tmp_path / "t.xlsx")["wait"].tolist() == expected


def test_the_labelled_sheet_is_read_and_two_such_need_a_choice(tmp_path, transactions):
    path = tmp_path / "t.xlsx"
    with pd.ExcelWriter(path) as writer:
        transactions.assign(fraud=None).to_excel(writer, sheet_name="New", index=False)
        transactions[:100].to_excel(writer, sheet_name="May", index=False)
        transactions.groupby("fraud").size().to_excel(writer, sheet_name="Summary")
    assert len(read_table(path, expect="fraud")) == 100
    with pd.ExcelWriter(path, mode="a") as writer:
        transactions[:5].to_excel(writer, sheet_name="June", index=False)
    with pytest.raises(UserError, match=r"'May', 'June'.*--sheet"):
        read_table(path, expect="fraud")
    assert len(read_table(path, expect="fraud", sheet="june")) == 5
    with pytest.raises(UserError, match="Did you mean 'June'"):
        read_table(path, sheet="Juni")


def test_a_folder_is_one_table_in_name_order(tmp_path, transactions):
    for day in range(11):
        part = transactions[day * 40 : day * 40 + 40]
        part[part.columns[::-1] if day == 3 else part.columns].to_csv(
            tmp_path / f"day{day}.csv", index=False
        )
    for name in ("README.txt", "_SUCCESS", ".day1.csv.crc"):
        (tmp_path / name).write_text("no table")
    pd.testing.assert_frame_equal(read_table(tmp_path), transactions, check_dtype=False)
    transactions.rename(columns={"shop": "store"}).to_csv(tmp_path / "day4.csv", index=False)
    with pytest.raises(UserError, match=r"day0\.csv has 'shop'.*day4\.csv has 'store'"):
        read_table(tmp_path)


def test_partitioned_parquet_gets_its_keys_back(tmp_path, transactions):
    transactions.to_parquet(tmp_path / "t", partition_cols=["shop", "fraud"], index=False)
    table = read_table(tmp_path / "t").sort_values("when", ignore_index=True)
    pd.testing.assert_frame_equal(table, transactions, check_dtype=False, check_like=True)


def test_one_column_settles_the_order_of_day_and_month_for_the_others(read):
    table = read("paid,born\n01-02-2019 10:00,21-06-1978\n")
    assert table["paid"][0] == pd.Timestamp("2019-02-01 10:00")
