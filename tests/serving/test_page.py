import csv
import json

import pytest
import requests
from playwright.sync_api import expect

from bioner_tf.core.concepts import text_key
from bioner_tf.serving import intake
from bioner_tf.serving import page as served_page

TEXT = (
    "🧬👩‍🔬 <script>window.ran = 1</script> <b>&amp;\n\nIL-2 is made by T cells. NF-κB binds CD4."
)
ANSWER = {
    "id": "1",
    "text": "🧬 p53 expression drives Liver  cancer.",
    "entities": [
        {"start": 2, "end": 5, "label": "Gene", "text": "p53", "score": 0.9}
        | {"ids": ["ncbigene:7157"], "name": "TP53"},
        {"start": 24, "end": 37, "label": "Disease", "text": "Liver  cancer", "score": 0.398},
    ],
    "relations": [
        {"first": "ncbigene:7157", "second": "liver cancer", "label": "Positive_Correlation"}
        | {"score": 0.8, "evidence": [2, 38]}
    ],
}


def submit(page):
    page.get_by_label("Paste an abstract").fill(TEXT)
    page.get_by_role("button", name="Find entities").click()


@pytest.fixture
def two_models(page, url):
    """Opens the page for two models, whose requests the test answers. Gives the open requests."""
    (route,) = served_page.router({"jnlpba": ["protein"], "pubmed": ["Gene", "Disease"]}).routes
    markup, asked = route.endpoint().body, []
    page.route(f"{url}/", lambda route: route.fulfill(body=markup, content_type="text/html"))
    page.route(f"{url}/tag", lambda route: asked.append(route))
    page.goto(url)
    page.get_by_label("Model").select_option("pubmed")

    def ask():
        with page.expect_request(f"{url}/tag"):
            submit(page)
        while not asked:
            page.wait_for_timeout(10)
        return asked.pop()

    return ask


def test_paste_see_filter_and_download(page, url, downloaded):
    (document,) = requests.post(f"{url}/tag", json={"texts": [TEXT]}, timeout=60).json()
    entities, fetched = document["entities"], []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(url)
    submit(page)
    marks = page.locator("#result mark")
    expect(marks).to_have_text([entity["text"] for entity in entities])
    assert page.locator("#result").text_content() == TEXT
    assert page.evaluate("window.ran") is None and not page.locator("#result b").count()
    colours = set()
    for mark, entity in zip(marks.all(), entities, strict=True):
        label, score = mark.get_attribute("data-caption").split()
        assert (label, float(score)) == (entity["label"], pytest.approx(entity["score"], abs=0.006))
        colours.add((label, mark.evaluate("mark => getComputedStyle(mark).backgroundColor")))
    assert len(colours) == len({colour for _, colour in colours}) == 2
    assert json.loads(downloaded("Download JSONL")) == document

    page.get_by_role("button", name="cell_type").click()
    cells = [entity["text"] for entity in entities if entity["label"] == "cell_type"]
    assert marks.all_text_contents() == cells
    assert page.locator("#entities td[data-column=text]").all_text_contents() == cells
    assert [row["text"] for row in csv.DictReader(downloaded("Download CSV").splitlines())] == cells

    page.get_by_label("Paste an abstract").press("x")
    expect(page.get_by_role("button", name="Download JSONL")).to_be_disabled()
    expect(page.locator("#result")).to_be_hidden()
    assert fetched and all(address.startswith(url) for address in fetched)


def test_after_back_the_readout_is_the_sliders(page, url):
    page.goto(url)
    page.get_by_label("Minimum score").fill("0.8")
    page.goto(f"{url}/health")
    page.go_back()
    expect(page.get_by_label("Minimum score")).to_have_value("0.8")
    expect(page.locator("output")).to_have_text("0.80")


def test_a_refusal_is_shown(page, url, monkeypatch):
    monkeypatch.setattr(intake, "MAX_BODY_BYTES", 10)
    page.goto(url)
    submit(page)
    expect(page.locator("#status")).to_contain_text("over 10 bytes")
    expect(page.get_by_role("button", name="Download JSONL")).to_be_disabled()


def test_another_model_with_concepts_and_relations(page, two_models, downloaded):
    page.set_viewport_size({"width": 260, "height": 700})  # narrower than the choice of models
    assert page.locator("#legend button").all_inner_texts() == ["Gene", "Disease"]
    route = two_models()
    assert route.request.post_data_json == {"texts": [TEXT], "model": "pubmed"}
    route.fulfill(json=[ANSWER])
    relation = ["TP53", "Positive Correlation", "Liver cancer", "0.80", ANSWER["text"][2:]]
    expect(page.locator("#relations td")).to_have_text(relation)
    assert page.evaluate("document.documentElement.scrollWidth") == 260
    link = page.locator("#concepts").get_by_role("link", name="ncbigene:7157")
    assert link.get_attribute("href") == "https://www.ncbi.nlm.nih.gov/gene/7157"
    assert downloaded("Download CSV").splitlines()[:2] == [
        "id,start,end,label,text,score,ids,name",
        "1,2,5,Gene,p53,0.9,ncbigene:7157,TP53",
    ]
    assert downloaded("Download relations").splitlines()[1] == (
        "TP53,Gene,ncbigene:7157,Positive_Correlation,Liver  cancer,Disease,liver cancer,0.8,"
        + ANSWER["text"][2:]
    )
    page.get_by_label("Minimum score").fill("0.4")  # The disease is shown with 0.40.
    assert json.loads(downloaded("Download JSONL")) == ANSWER
    page.get_by_label("Minimum score").fill("0.41")
    expected = ANSWER | {"entities": ANSWER["entities"][:1], "relations": []}
    assert json.loads(downloaded("Download JSONL")) == expected
    page.get_by_label("Model").select_option("jnlpba")
    expect(page.locator("#result")).to_be_hidden()


def test_the_page_names_a_text_with_html_as_the_relations_do(page, two_models):
    texts = ["Zq-&Delta;<SUB>1", "a<br/>b &#x3B2;&#58;", "Foxp3<tm1> &#xD800;&#9999999;", "<i>"]
    entities = [
        {"start": at, "end": at + 1, "label": "Gene", "text": text, "score": 0.9}
        for at, text in enumerate(texts)
    ]
    relations = [
        ANSWER["relations"][0] | {"first": text_key(first), "second": text_key(second)}
        for first, second in (texts[:2], texts[2:])
    ]
    two_models().fulfill(json=[ANSWER | {"entities": entities, "relations": relations}])
    expect(page.locator("#relations tbody tr")).to_have_count(2)


def test_a_coordinated_mention_gives_each_concept_its_own_name(page, two_models):
    entity = ANSWER["entities"][0] | {
        "ids": ["ncbigene:672", "ncbigene:675"],
        "name": "BRCA1; BRCA2",
    }
    two_models().fulfill(json=[ANSWER | {"entities": [entity]}])
    expect(page.locator("#concepts td[data-column=concept]")).to_have_text(["BRCA1", "BRCA2"])


def test_a_failing_server(page, two_models):
    status = page.locator("#status")
    two_models().abort("connectionrefused")
    expect(status).to_contain_text("cannot be reached. Check that bioner serve is running")
    two_models().fulfill(status=502, body="<h1>Bad Gateway</h1>")
    expect(status).to_contain_text("(status 502) is not bioner's")
    page.evaluate("window.patient = AbortSignal.timeout.bind(AbortSignal); null")
    page.evaluate("void (AbortSignal.timeout = () => patient(500))")
    two_models()
    expect(status).to_contain_text("gave no answer in")
    page.evaluate("void (AbortSignal.timeout = patient)")
    late = two_models()
    page.get_by_label("Paste an abstract").press("x")
    late.fulfill(json=[ANSWER])
    expect(status).to_have_text("Press Find entities for a new result.")
    two_models().fulfill(json=[ANSWER])
    expect(status).to_have_text("Entities shown: 2 of 2")
