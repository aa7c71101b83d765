import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.core.documents import Entity, Span
from bioner_tf.data.examples import to_sentences
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.scoring import Counts, Scores, score, score_tags

SPANS = st.lists(st.builds(Span, st.integers(0, 2), st.integers(3, 5), st.sampled_from("XY")))


def test_exact_left_and_right_matches_need_the_label():
    gold = [Span(0, 2, "X"), Span(3, 5, "X"), Span(6, 8, "X"), Span(9, 10, "X")]
    predicted = [Span(0, 2, "X"), Span(3, 4, "X"), Span(7, 8, "X"), Span(9, 10, "Y")]
    scores = score([(gold, predicted), ([], [Span(9, 10, "X")])])
    assert scores.labels == {"X": Counts(4, 4, 1, 2, 2), "Y": Counts(predicted=1)}
    overall = scores.overall
    assert (overall.precision, overall.recall, overall.f1) == (0.2, 0.25, pytest.approx(2 / 9))
    assert scores.table().splitlines()[-1].split()[:7] == [
        *("overall", "4", "5"),
        *("20.00", "25.00", "22.22", "40.00"),
    ]


def test_nothing_scores_zero():
    assert score([]).overall.f1 == 0


def test_nested_and_discontinuous_gold_entities_count_in_recall():
    whole = Entity(0, 5, "X", "a b c")
    gold = [Entity(0, 5, "X", "a b c", fragments=((0, 1), (4, 5))), Entity(0, 1, "X", "a")]
    assert score([(gold, [whole])]).overall == Counts(2, 1, exact=0, left=1, right=1)


@given(SPANS, SPANS)
def test_counts_are_bounded_and_survive_json(gold, predicted):
    scores = score([(gold, predicted)])
    for counts in (scores.overall, *scores.labels.values()):
        for one_border in (counts.left, counts.right):
            assert counts.exact <= one_border <= min(counts.gold, counts.predicted)
    assert Scores.from_json(json.loads(json.dumps(scores.as_json()))) == scores


def test_the_counts_of_the_official_script(shared):
    gold, predicted = (
        [each.spans for document in read_inputs(path) for each in to_sentences(document)[0]]
        for path in (
            shared / "data/jnlpba/Genia4EReval2.iob2",
            shared / "cases/scorer/noisy.iob2.gz",
        )
    )
    official = json.loads((shared / "cases/scorer/noisy.official.json").read_text())
    assert score(zip(gold, predicted, strict=True)) == Scores.from_json(official)


def test_the_official_rule_gives_the_official_scripts_counts_on_ill_formed_tags(shared):
    def sentences(text):
        blocks = (block.splitlines() for block in text.strip().split("\n\n"))
        return [[line.split()[-1] for line in block] for block in blocks]

    cases = shared / "cases" / "scorer"
    gold = sentences((shared / "data" / "jnlpba" / "Genia4EReval1.iob2").read_text())
    predicted = sentences(gzip.decompress((cases / "ill-formed.iob2.gz").read_bytes()).decode())
    expected = json.loads((cases / "ill-formed.official.json").read_bytes())["overall"]
    assert score_tags(zip(gold, predicted, strict=True), "official").overall == Counts(**expected)


@pytest.mark.parametrize(
    ("predicted", "rule", "counts"),
    [
        ("I-a I-a O", "conlleval", Counts(1, 1, 1, 1, 1)),
        ("I-a I-a O", "strict", Counts(1, 0, 0, 0, 0)),
        ("I-a I-a O", "official", Counts(1, 0, 0, 0, 1)),
        ("B-a I-b O", "conlleval", Counts(1, 2, 0, 1, 0)),
        ("B-a I-b O", "strict", Counts(1, 1, 0, 1, 0)),
        ("B-b I-a O", "official", Counts(1, 1, 0, 0, 1)),
        ("S-a E-a O", "conlleval", Counts(1, 2, 0, 1, 1)),
        ("S-a E-a O", "official", Counts(1, 1, 1, 1, 1)),
    ],
)
def test_each_rule_counts_ill_formed_tags_in_its_own_way(predicted, rule, counts):
    assert score_tags([(["B-a", "I-a", "O"], predicted.split())], rule).overall == counts
