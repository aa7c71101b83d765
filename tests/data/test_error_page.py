import io
import re
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.error_page import error_page, find_mistakes
from bioner_tf.data.formats import read_stream

TEXT = "aa bb cc dd ee ff <script>"


def entities(*spans):
    return tuple(Entity(start, end, label, TEXT[start:end]) for start, end, label in spans)


GOLD = entities((0, 2, "X"), (3, 5, "X"), (6, 11, "X"), (12, 14, "X"))
PREDICTED = entities((0, 2, "X"), (3, 5, "Y"), (9, 11, "X"), (18, 26, "X"))


def test_each_kind_of_mistake():
    assert find_mistakes(GOLD, PREDICTED) == [
        ("wrong type", GOLD[1], PREDICTED[1]),
        ("wrong boundary", GOLD[2], PREDICTED[2]),
        ("missed", GOLD[3], None),
        ("spurious", None, PREDICTED[3]),
    ]


def test_an_entity_is_in_one_mistake_only():
    mistakes = find_mistakes(entities((0, 5, "X")), entities((0, 2, "X"), (3, 5, "X")))
    assert [mistake.kind for mistake in mistakes] == ["wrong boundary", "spurious"]


def test_the_page_shows_each_mistake_as_text():
    page = html.fromstring(
        error_page([(Document("<i>", TEXT, GOLD), Document("", TEXT, PREDICTED))])
    )
    headings = ["Confused types (1)", "Missed (1)", "Spurious (1)", "Wrong boundary (1)"]
    assert page.xpath("//h2/text()") == headings
    assert page.xpath("//mark/text()") == ["bb", "bb", "ee", "<script>", "cc dd", "dd"]
    assert page.xpath("//h3")[-1].text_content() == "1× lacks “cc” at the start X"
    assert not page.xpath("//main//script | //i")


def test_an_overlap_with_another_type_is_one_mistake():
    gold, predicted = entities((0, 5, "X"), (6, 8, "X")), entities((0, 2, "Y"), (3, 8, "X"))
    assert find_mistakes(gold[:1], predicted[:1]) == [
        ("wrong type and boundary", gold[0], predicted[0])
    ]
    kinds = [mistake.kind for mistake in find_mistakes(gold[:1], predicted)]
    assert kinds == ["wrong boundary", "spurious"]


SPANS = st.lists(
    st.tuples(st.integers(0, 12), st.integers(1, 5), st.sampled_from("XY")), unique=True
)


@given(SPANS, SPANS)
def test_every_entity_without_an_exact_match_is_in_one_mistake(gold, predicted):
    gold, predicted = (entities(*((a, a + n, x) for a, n, x in side)) for side in (gold, predicted))
    mistakes = find_mistakes(gold, predicted)
    assert Counter(each.gold for each in mistakes if each.gold) == Counter({*gold} - {*predicted})
    found = Counter(each.predicted for each in mistakes if each.predicted)
    assert found == Counter({*predicted} - {*gold})
    missed, spurious = (
        [m.entities[0] for m in mistakes if m.kind == k] for k in ("missed", "spurious")
    )
    assert not any(a.start < b.end and b.start < a.end for a in missed for b in spurious)


def missed_words(words):
    text = " ".join(words)
    gold = [Entity(*found.span(), "Gene", found[0]) for found in re.finditer(r"\S+", text)]
    return [(Document("1", text, tuple(gold)), Document("1", text))]


def test_the_page_opens_with_its_subject_and_ranks_strings():
    words = [*(f"w{number}" for number in range(12)), "p53", "EGFR", "egfr", "EGFR", "p53"]
    page = html.fromstring(error_page(missed_words(words), model="<m>", corpus="dev.xml"))
    assert page.xpath("//header/p/text()") == ["Model: <m> · Corpus: dev.xml · 1 document"]
    assert page.xpath("//dd/text()") == ["0.00", "0.00", "0.00", "17"]
    shown = [each.text_content() for each in page.xpath("//main/div/h3")]
    assert (shown[:2], len(shown)) == (["3× “EGFR” Gene", "2× “p53” Gene"], 10)
    assert Counter(page.xpath("//mark/text()")) == Counter(words)


def test_an_annotation_that_does_not_match_its_text_is_missed():
    (gold,) = read_stream(io.BytesIO(b"1|t|a\n1|a|\n1\t5\t8\t<b>\tX\t-\n"), "gold")
    page = error_page([(gold, gold)])
    assert "Missed (1)" in page and "“&lt;b&gt;”" in page and "does not match the text" in page


def test_on_a_phone_no_word_breaks_and_more_examples_open(page):
    words = ["immunoglobulin", "phosphatidylinositol", "immunoglobulin"]
    page.set_viewport_size({"width": 340, "height": 700})
    page.set_content(error_page(missed_words(words), model="pubmed", corpus="dev.xml"))
    page.get_by_role("link", name="Missed (3)").click()
    assert page.locator("mark:visible").all_text_contents() == words[:2]
    page.get_by_text("1 more").click()
    assert page.locator("mark:visible").count() == 3
    broken = page.evaluate(r"""() => {
        const main = document.querySelector("main");
        const nodes = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
        const [range, broken] = [new Range(), []];
        while (nodes.nextNode()) for (const word of nodes.currentNode.data.matchAll(/\w+/g)) {
            range.setStart(nodes.currentNode, word.index);
            range.setEnd(nodes.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
        return broken;
    }""")
    assert (broken, page.evaluate("document.documentElement.scrollWidth")) == ([], 340)
