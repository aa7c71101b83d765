import dataclasses
import itertools
import random
import re
import time

import pytest

from bioner_tf.core.documents import Document, Entity, Passage
from bioner_tf.stages.abbreviations import find_abbreviations
from bioner_tf.stages.agreement import repeats
from bioner_tf.stages.consistency import make_consistent
from experiments.release.consistency import inconsistent_share

MARK = re.compile(r"«(.*?)\|(\w+)(?: ([\d.]+))?»")


def parsed(marked, **fields):
    """`«p53|Gene 0.9»` is an entity. Its score is 0.95 unless it says otherwise."""
    text, entities, done = "", [], 0
    for mark in MARK.finditer(marked):
        text += marked[done : mark.start()]
        score = float(mark[3] or 0.95)
        entities.append(Entity(len(text), len(text) + len(mark[1]), mark[2], mark[1], score))
        text, done = text + mark[1], mark.end()
    return Document("1", text + marked[done:], tuple(entities), **fields)


def after(document):
    return make_consistent(find_abbreviations([document]))[0]


def shown(document):
    text = document.text
    for entity in reversed(document.entities):
        assert entity.text == document.text[entity.start : entity.end]
        text = f"{text[: entity.start]}«{entity.text}|{entity.label}»{text[entity.end :]}"
    return text


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("«Zq1|G» and «Zq1|G» bind Zq1-rich Zq12.", "«Zq1|G» and «Zq1|G» bind «Zq1|G»-rich Zq12."),
        ("«Zq1|G», «Zq1|G» and «Zq1|C 0.5»", "«Zq1|G», «Zq1|G» and «Zq1|G»"),
        ("«Zq1|G 0.3», Zq1, Zq1 and Zq1", "Zq1, Zq1, Zq1 and Zq1"),
        ("Zorbanil and «zorbanil|C»", "«Zorbanil|C» and «zorbanil|C»"),
        ("«AIDS|D» aids", "«AIDS|D» aids"),
        ("«cancer|D» and «skin cancer|D»", "«cancer|D» and «skin cancer|D»"),
        (
            "«skin cancer|D», «skin cancer|D», skin «cancer|D 0.5»",
            "«skin cancer|D», «skin cancer|D», «skin cancer|D»",
        ),
        ("«Zq|G», «Zq|G», Zq\u0301 and éZq", "«Zq|G», «Zq|G», Zq\u0301 and éZq"),
        ("«long QT syndrome|D» (LQTS): «LQTS|G 0.6»", "«long QT syndrome|D» («LQTS|D»): «LQTS|D»"),
        ("«brain tumours|D» (BTs): one BT", "«brain tumours|D» («BTs|D»): one «BT|D»"),
        ("odds ratio («OR|G 0.5»): OR", "odds ratio (OR): OR"),
        ("«Ca(2+|C») ions", "«Ca(2+)|C» ions"),
        ("of («R)-baclofen|C»", "of «(R)-baclofen|C»"),
        ("of benzo[«a]pyrene|C»", "of «benzo[a]pyrene|C»"),
        ("ion ( «Cl- )|C»", "ion ( «Cl-|C» )"),
        ("«Zorbil (zorbic acid|C») works", "«Zorbil|C» («zorbic acid|C») works"),
        ("«nitric oxide|C» («NO) synthase|G»", "«nitric oxide (NO) synthase|G»"),
        ("«(|C» x", "( x"),
        ("«Zq&beta;|G», «Zqβ|G», <i>Zq</i>&#946;", "«Zq&beta;|G», «Zqβ|G», <i>«Zq</i>&#946;|G»"),
        ("«Zq 1|G», «Zq\u20091|G», Zq\xa01", "«Zq 1|G», «Zq\u20091|G», «Zq\xa01|G»"),
        ("«Zq 1|G», «Zq 1|G», Zq&nbsp;1", "«Zq 1|G», «Zq 1|G», «Zq&nbsp;1|G»"),
        ("«sub|G», «sub|G», <sub>2</sub>", "«sub|G», «sub|G», <sub>2</sub>"),
    ],
)
def test_entities_come_to_agree(before, expected):
    assert shown(after(parsed(before))) == expected


def test_only_disputed_places_get_new_scores():
    document = after(
        parsed("«p53|G 0.31», «Zq1|G 0.99», «Zq1|G 0.97», Zq1, «ab|G 0.6», «ab|G 0.7»")
    )
    alone, first, _, added, *agreeing = (entity.score for entity in document.entities)
    assert [alone, *agreeing] == [0.31, 0.6, 0.7]
    assert 0.5 < added < first < 1


def test_an_added_entity_stays_in_its_passage():
    marked = "«Zq one|G», «Zq one|G», Zq one"
    assert len(after(parsed(marked)).entities) == 3
    assert len(after(parsed(marked, passages=(Passage(0, 18), Passage(19, 22)))).entities) == 2


def test_an_added_entity_lies_on_the_documents_own_tokens():
    document = parsed("«Zq 1|G» «Zq 1|G» Zq 1 Zq 1-rich Zq 1")
    *tokens, last = (match.span() for match in re.finditer(r"\S+", document.text))
    document = dataclasses.replace(document, sentences=(tuple(tokens), (last,)))
    assert shown(after(document)) == "«Zq 1|G» «Zq 1|G» «Zq 1|G» Zq 1-rich Zq 1"


def test_a_persons_annotations_stay():
    document = Document("1", "Ca(2+) Ca(2+)", (Entity(0, 5, "C", "Ca(2+"),))
    assert make_consistent([document]) == [document]


def random_document(generator):
    words = [
        "alpha beta",
        "AB",
        "(AB)",
        "(",
        ")",
        "[",
        "]",
        "b",
        "Alpha",
        "-",
        "İ",
        "<i>",
        "&beta;",
    ]
    text = "".join(generator.choice(words) + generator.choice(["", " ", " "]) for _ in range(25))
    tokens = [m.span() for m in re.finditer(r"<i>|&beta;|\w+|\S", text)]
    middle = tokens[len(tokens) // 2][0]
    entities = []
    for run in itertools.batched(tokens, generator.randint(1, 3), strict=False):
        start, end = run[0][0], run[-1][1]
        if generator.random() < 0.5 and not start < middle < end and "<" not in text[start:end]:
            label, score = generator.choice("XY"), generator.uniform(0.2, 1)
            entities.append(Entity(start, end, label, text[start:end], score))
    passages = Passage(0, middle), Passage(middle, len(text))
    return Document("1", text, tuple(entities), passages=passages)


def test_any_entities_end_up_in_order_apart_and_balanced():
    generator = random.Random(0)
    for _ in range(500):
        document = after(random_document(generator))
        middle = document.passages[0].end
        assert all(a.end <= b.start for a, b in itertools.pairwise(document.entities))
        for entity in document.entities:
            assert entity.text == document.text[entity.start : entity.end] != ""
            assert 0 <= entity.score <= 1
            assert not entity.start < middle < entity.end
            brackets = re.sub(r"[^()\[\]]", "", entity.text)
            for _ in brackets:
                brackets = brackets.replace("()", "").replace("[]", "")
            assert brackets == ""


def test_both_ways_of_searching_agree(monkeypatch):
    documents = [random_document(random.Random(seed)) for seed in range(200)]
    expected = list(map(after, documents))
    monkeypatch.setattr(repeats, "_FEW_STRINGS", 0)
    assert list(map(after, documents)) == expected


def test_time_is_linear_in_the_number_of_different_entities():
    def seconds(count):
        document = parsed("".join(f"«zq {n}|G» and zq {n} «Ca({n}|C»). " for n in range(count)))
        start = time.process_time()
        assert len(make_consistent([document])[0].entities) == 3 * count
        return time.process_time() - start

    assert seconds(3000) < 30 * seconds(300) + 0.05


def test_the_share_of_inconsistent_strings():
    # `a` agrees, `b` is missed once, `c` has two labels, and `d` repeats only inside other things.
    document = parsed("«a|X» «a|X» «b|X» b «c|X» «c|Y» «d|X» dd «d e|X»")
    assert inconsistent_share([document]) == (2 / 3, 3)
