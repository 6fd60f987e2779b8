import pytest

from ccfbench.cli.text import print_table


@pytest.mark.parametrize(
    ("columns", "lines"),
    [
        ("80", ["name  rows  summary", "a       12  one two three four five"]),
        ("24", ["name  rows", "a       12", "    one two three four", "      five"]),
    ],
)
def test_text_goes_under_its_row_in_a_narrow_terminal(columns, lines, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", columns)
    print_table(["name", "rows", "summary"], [["a", "12", "one two three four five"]], "<>")
    assert capsys.readouterr().out.splitlines() == lines
