"""The README and the manual: their quick commands print what they show, and their links lead on."""

import os
import re
import subprocess
import sys

import pytest

from product import PROGRAM, ROOT, run, serving

PAGES = [
    page for name in ("*.md", "docs/*.md", "examples/*/*.md") for page in sorted(ROOT.glob(name))
]
DECIMAL = re.compile(r"\d+\.\d+(?:e-\d+)?")


def blocks_in(page, kind):
    return re.findall(rf"(?sm)^```{kind}\n(.*?)^```$", page.read_text())


def pages_with(kind):
    pages = [page for page in PAGES if blocks_in(page, kind)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def assert_alike(printed, shown):
    """Confidences differ a little between CPUs, and a table's columns move with them."""

    def words(text):
        return re.sub(r" +", " ", DECIMAL.sub("#", text))

    def decimals(text):
        return [float(number) for number in DECIMAL.findall(text)]

    assert words(printed) == words(shown)
    assert decimals(printed) == pytest.approx(decimals(shown), abs=0.03)


def test_a_figure_may_differ_only_as_much_as_cpus_do():
    assert_alike("on  (0.98)", "on (0.9751)")
    for wrong in ("on (0.80)", "off (0.98)", "on (0.98) 1.0"):
        with pytest.raises(AssertionError):
            assert_alike(wrong, "on (0.98)")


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
            assert_alike(output_of(command, shown, tmp_path, server.url), shown)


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
