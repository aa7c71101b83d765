"""The HTML report, in a browser."""

import csv
import itertools

import pytest
from playwright.sync_api import expect

from bioner_tf import Document, Entity
from bioner_tf.reports import summarize
from bioner_tf.reports.report import content


@pytest.fixture(scope="module")
def report(documents, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    summarize(documents, path)
    return path.as_uri()


def column(page, name):
    return page.locator(f"#table td[data-column={name}]").all_text_contents()


def test_sort_search_filter_and_download(page, report, documents, downloaded):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(report)
    hostile = documents[2].entities[2].text
    assert column(page, "concept") == ["Neoplasms", "TP53", "MDM2", "Aspirin", hostile]
    assert page.evaluate("window.ran") is None and not page.locator("img").count()
    link = page.get_by_role("link", name="ncbigene:7157")
    assert link.get_attribute("href") == "https://www.ncbi.nlm.nih.gov/gene/7157"
    years = page.locator("#years [role=img]")
    assert years.get_attribute("aria-label") == "Documents in 2019: 1, 2021: 1"
    for expected in ("43211", "11234"):
        page.get_by_role("button", name="mentions").click()
        assert column(page, "mentions") == list(expected)
    saved = [row["name"] for row in csv.DictReader(downloaded("Download CSV").splitlines())]
    assert saved == ["Aspirin", f"'{hostile}", "MDM2", "Neoplasms", "TP53"]
    page.get_by_label("Search").fill("CANCER")  # a spelling, and not the name
    assert column(page, "concept") == ["Neoplasms"]
    page.get_by_label("Search").fill("")
    page.get_by_role("button", name="Gene 2").click()
    assert column(page, "concept") == ["MDM2", "TP53"]
    for minimum, mentions in (("0.4", ["2", "4"]), ("0.45", ["2", "3"]), ("0.85", ["3"])):
        page.get_by_label("Minimum score").fill(minimum)
        assert column(page, "mentions") == mentions
    assert downloaded("Download CSV").splitlines()[1:] == ["TP53,Gene,ncbigene:7157,1,3,0.90"]
    assert fetched == [report]


def test_from_a_relation_to_its_sentences_by_keyboard(page, report):
    page.goto(report)
    page.get_by_role("tab", name="Concepts").press("ArrowRight")
    assert column(page, "relation") == ["Association", "Bind", "Negative Correlation"]
    page.get_by_label("Between types").select_option("Gene – Disease")
    assert column(page, "with") == ["Neoplasms"]
    page.locator("#table").get_by_role("button", name="score").press("Tab")
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog", name="TP53 – Neoplasms (Association)")
    assert dialog.locator("li").all_inner_texts() == [
        "🧬 p53 is lost in cancer.\nPMID 30000001 · 2019 · score 0.90",
        "TP53 drives cancer.\nPMID 30000002 · 2021 · score 0.50",
    ]
    assert dialog.locator("mark").all_text_contents() == ["p53", "cancer", "TP53", "cancer"]
    link = dialog.get_by_role("link", name="PMID 30000001")
    assert link.get_attribute("href") == "https://pubmed.ncbi.nlm.nih.gov/30000001/"
    page.keyboard.press("Escape")
    expect(page.locator("#table").get_by_role("button", name="TP53")).to_be_focused()
    page.get_by_label("Between types").select_option("")
    page.get_by_label("Kind of relation").select_option("Bind")
    assert column(page, "concept") == ["MDM2"]
    page.get_by_label("Kind of relation").select_option("")
    page.locator("#table").get_by_role("button", name="Aspirin").press("Enter")
    link = page.get_by_role("link", name="DOI 10.1000/<b>#1")
    assert link.get_attribute("href") == "https://doi.org/10.1000/%3Cb%3E%231"
    page.get_by_role("button", name="Hide it").last.press("Enter")
    assert (column(page, "with"), page.locator("#network line").count()) == (["TP53"], 1)
    expect(page.get_by_role("button", name="Without Neoplasms")).to_be_focused()
    page.keyboard.press("Enter")
    assert len(column(page, "with")) == 3


def test_the_network_leads_to_rows_and_fits_a_phone(page, report):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(report)
    network = page.locator("#network")
    boxes = [each.bounding_box() for each in network.get_by_role("button").all()]
    assert (len(boxes), network.locator("line").count()) == (4, 3)
    for a, b in itertools.combinations(boxes, 2):
        sides = (("x", "width"), ("y", "height"))
        assert any(a[at] + a[n] <= b[at] or b[at] + b[n] <= a[at] for at, n in sides)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    network.get_by_role("button", name="MDM2").click()
    assert (column(page, "relation"), network.locator("line").count()) == (["Bind"], 1)
    page.get_by_role("tab", name="Co-occurrences").click()
    page.locator("#table tbody tr").last.click()
    expect(page.get_by_role("dialog")).to_contain_text("is rare in MDM2.DOI 10.1000/<b>#1")
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="remove this filter").click()
    assert len(column(page, "concept")) == 4


def test_a_large_report_of_plain_annotations_says_what_it_leaves_out(page, tmp_path, monkeypatch):
    monkeypatch.setattr(content, "ROWS_A_TABLE", 40)
    texts = {f"d{number}": f"IL-2 X{number:02}" for number in range(60)}
    inputs = [
        Document(id, text, (Entity(0, 4, "protein", "IL-2"), Entity(5, 8, "DNA", text[5:])))
        for id, text in texts.items()
    ]
    summarize(inputs, tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    assert page.get_by_role("tab").all_text_contents() == ["Concepts", "Co-occurrences"]
    assert not page.locator("#threshold:visible, #years:visible").count()
    expect(page.get_by_role("status").last).to_contain_text("Only the top 40 of 61")
    expect(page.locator("footer")).to_contain_text("40 best supported of 60 co-occurrences")
    expect(page.locator("footer")).to_contain_text(
        "each spelling counts apart: 61. There are no rel"
    )
    assert len(column(page, "concept")) == 25
    page.get_by_role("button", name="Show more").click()
    assert len(column(page, "concept")) == 40
    page.get_by_label("Search").fill("il2")
    page.locator("#table tbody tr").click()
    expect(page.get_by_role("dialog")).to_contain_text("60 documents. The report has room for")
    assert page.locator("dialog li").count() == content.MOST_SENTENCES
