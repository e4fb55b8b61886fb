"""The examples in the docstrings, the README and the manual, on the real encoders."""

import doctest
import importlib
import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from l2pg import Store

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src"
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "results/README.md",
    ROOT / "examples/README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]
DOCSTRINGS = [
    test
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>>" in path.read_text("utf-8")
    for name in [".".join(path.relative_to(SOURCE).with_suffix("").parts)]
    for test in doctest.DocTestFinder().find(importlib.import_module(name))
    if test.examples
]


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")


@pytest.fixture(scope="module")
def kettles(tmp_path_factory):
    """The store that the example of `Store` makes."""
    store = Store(tmp_path_factory.mktemp("kettles") / "store")
    texts = ["Boils in no time.", "The lid cracked in a week.", "Quiet and quick.", "It leaks."]
    store.learn("kettles", texts, [5, 1, 4, 2])
    return store.path


@pytest.mark.parametrize("test", DOCSTRINGS, ids=lambda test: test.name)
def test_a_docstring(test, kettles):
    test.globs["store"] = Store(shutil.copytree(kettles, "store"))
    assert doctest.DocTestRunner().run(test).failed == 0


def follow(page, run):
    """Run a page's examples in order, and give what the commands printed.

    Left out are installing, placeholders in capitals, and the commands that have slow or endless
    tests of their own.
    """
    printed, names = [], {}
    for kind, block in re.findall(
        r"```(sh|python)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S
    ):
        if kind == "python":
            exec(block, names)
            continue
        for line in block.splitlines():
            words, piped = shlex.split(line, comments=True), None
            if words[:1] == ["cd"]:
                os.chdir(words[1])
            if words[:1] == ["rm"]:
                Path(words[1]).unlink()
            if words[:1] == ["echo"]:
                piped, words = words[1], words[3:]
            if words[:1] == ["l2pg"] and words[1] != "label" and "FILE" not in words:
                printed.append(run(*words[1:], input=piped).stdout)
    assert printed or names
    return printed


@pytest.mark.parametrize(
    "page",
    ["README", "docs/commands", "docs/own-labels", "docs/aspects", "docs/themes", "docs/report"],
)
def test_a_page(page, run):
    follow(f"{page}.md", run)


def starts_like(printed, shown):
    """Another processor may round a few clauses the other way, so numbers need only be near."""
    parts = re.split(r"(\d+)", shown.strip().removesuffix(" ..."))
    found = re.match(r"(\d+)".join(map(re.escape, parts[::2])), printed)
    return found and list(map(int, found.groups())) == pytest.approx(
        list(map(int, parts[1::2])), abs=2
    )


def test_the_tutorial(run):
    printed = follow("docs/tutorial.md", run)
    lines = [line.strip() for each in printed for line in each.splitlines()]
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    shown = "".join(re.findall(r"```text\n(.*?)```", page, re.S)).splitlines()
    assert shown
    for line in shown:
        assert any(starts_like(each, line) for each in lines), line

    scores = [re.match(r"On 60 rows: micro-F1 (\d+)%", line) for line in lines]
    borrowing, alone, forgotten = (int(found[1]) for found in scores if found)
    assert borrowing >= alone + 10 and forgotten == alone

    assert not Path("june.csv").exists()
    july = run("report", "july.csv", "--store", "bikes-model", "--since", "june.json", "--json")
    changes = {theme["name"]: theme["change"] for theme in json.loads(july.stdout)["themes"]}
    assert next(iter(changes)) == "Delivery"
    assert changes["Delivery"]["after"] > 3 * changes["Delivery"]["before"]
    assert [name for name, change in changes.items() if change["p"] < 0.01] == ["Delivery"]
    assert [each.name for each in Store("l2pg-store").domains()] == ["starter", "cycles"]


def leads_somewhere(page, target):
    name, _, anchor = target.partition("#")
    path = (page.parent / name).resolve() if name else page
    if not (path.exists() and path.is_relative_to(ROOT)):
        return False
    titles = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8")) if anchor else [""]
    return anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_place_in_the_repository(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", page.read_text("utf-8"))
    broken = [target for target in targets if not leads_somewhere(page, target)]
    assert not broken
