"""The manual's examples run, and what it points to is there."""

import importlib
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def blocks(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```$", PAGES[page].read_text("utf-8"))


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_the_python_examples_run_in_order(page, tmp_path, monkeypatch, request):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if "export/1" in "".join(blocks(page)):
        shutil.copytree(request.getfixturevalue("export_folder"), tmp_path / "export" / "1")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page):
        exec(compile(block, page, "exec"), names)
    assert names.keys() > {"__builtins__"}


@pytest.mark.parametrize("page", [*PAGES.values(), ROOT / "CHANGELOG.md"], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([\w./#-]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", ["architecture.md", "model.md"])
def test_the_code_is_where_the_page_says(page):
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", PAGES[page].read_text("utf-8"))
    assert len(paths) > 10
    assert [
        p for p in paths if not any((ROOT / top / p).exists() for top in ("bioner_tf", ""))
    ] == []


@pytest.mark.parametrize("module", ["bioner_tf", "bioner_tf.data.formats", "bioner_tf.layers"])
def test_the_reference_has_every_public_name(module):
    shown = set(re.findall(r"`(\w+)", PAGES["api.md"].read_text("utf-8")))
    assert set(importlib.import_module(module).__all__) - shown == set()
