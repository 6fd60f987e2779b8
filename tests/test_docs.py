"""The commands and examples in the docs work."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from ccfbench.api.running import checked_plan
from ccfbench.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("datasets/*.md"))]
BLOCK = re.compile(r"^```(\w*)(.*)\n((?s:.*?))^```", re.MULTILINE)


def commands(text):
    lines = (shlex.split(line, comments=True) for line in text.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["ccfbench"]]


def parse(arguments):
    command = typer.main.get_command(app)
    while hasattr(command, "commands") and not arguments[0].startswith("-"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    if "--help" not in arguments:
        command.make_context("ccfbench", arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, cli, tmp_path):
    text = page.read_text(encoding="utf-8")
    for language, options, code in BLOCK.findall(text):
        if title := re.search(r'title="(.+)"', options):
            (tmp_path / title[1]).write_text(code, encoding="utf-8")
            if language == "toml":
                assert checked_plan(tmp_path / title[1], stock=False).models
        elif language == "python" and "notest" not in options:
            subprocess.run([sys.executable, "-W", "error", "-c", code], cwd=tmp_path, check=True)
        for arguments in commands(code) if language in ("console", "sh") else ():
            cli(*arguments) if language == "console" else parse(arguments)

    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_marked_figures_are_those_of_the_committed_results(page):
    text = page.read_text(encoding="utf-8")
    assert runpy.run_path(str(ROOT / "reports" / "write_figures.py"))["filled"](text) == text


def test_each_studys_tables_quote_its_committed_report():
    text = (ROOT / "docs" / "studies.md").read_text(encoding="utf-8")
    quoted = {
        study: re.findall(r"\| (0\.\d+) (?=\|)", part)
        for study, part in re.findall(r"(?ms)^## `(.+?)`(.*?)(?=^## |\Z)", text)
    }
    assert quoted["raa-gan"]
    for study, numbers in quoted.items():
        report = (ROOT / "reports" / "studies" / study / "report.html").read_text(encoding="utf-8")
        assert not [number for number in numbers if number not in report], study


def test_the_methods_page_is_what_the_registry_gives():
    generated = runpy.run_path(str(ROOT / "docs" / "write_methods.py"))["page"]()
    assert (ROOT / "docs" / "methods.md").read_text(encoding="utf-8") == generated
