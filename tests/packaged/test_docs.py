"""The README and the manual: their quick commands print what they show, and their links lead on."""

import os
import re
import subprocess
import sys

import pytest

from product import PROGRAM, ROOT, run, serving

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/*.md"))]


def blocks_in(page, kind):
    return re.findall(rf"(?sm)^```{kind}\n(.*?)^```$", page.read_text())


def pages_with(kind):
    pages = [page for page in PAGES if blocks_in(page, kind)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def without_scores(text):
    """They differ a little between CPUs, and a table's columns move with them."""
    return re.sub(r" +", " ", re.sub(r"\d+\.\d+(e-\d+)?", "#", text))


def output_of(command, shown, folder, url):
    """`cat` of a file that is not there shows what to write into it."""
    if (named := re.fullmatch(r"cat (\S+)", command)) and not (folder / named[1]).exists():
        (folder / named[1]).write_text(shown)
    return subprocess.run(
        ["bash", "-c", command.replace("http://127.0.0.1:8080", url)],
        cwd=folder,
        env=os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ).stdout


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


@pages_with("console")
def test_each_command_prints_what_the_page_shows(page, server, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for block in blocks_in(page, "console"):
        for exchange in re.split(r"(?m)^\$ ", block)[1:]:
            command, shown = exchange.split("\n", 1)
            printed = output_of(command, shown, tmp_path, server.url)
            assert without_scores(printed) == without_scores(shown), command


@pages_with("python")
def test_each_python_example_runs(page):
    for block in blocks_in(page, "python"):
        shown = re.findall(r"(?m)^print\(.*\)  # (.*)$", block)
        assert run(sys.executable, "-c", block).splitlines() == shown


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?sm)^```.*?^```$", "", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_within_the_project_leads_somewhere():
    broken = []
    for page in PAGES:
        text = re.sub(r"(?sm)^```.*?^```$|`[^`\n]*`", "", page.read_text())
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
