from dataclasses import astuple, replace

import pytest

from bioner_tf.core.documents import Abbreviation, Document, Entity, Relation
from bioner_tf.data.concept_scoring import (
    score_abbreviations,
    score_identifiers,
    score_linking,
    score_relations,
)
from bioner_tf.data.formats import read_gold


def document(*mentions, relations=()):
    """Each mention is a label and identifiers. Their texts are a, b, c and so on."""
    entities = tuple(
        Entity(at, at + 1, label, "abcdef"[at], ids=tuple(ids))
        for at, (label, *ids) in enumerate(map(str.split, mentions))
    )
    links = tuple(Relation(*each.split()) for each in relations)
    return Document("1", "abcdef", entities, relations=links)


def test_identifiers_are_sets_and_are_pooled_or_averaged():
    pairs = [
        (document("Gene g:1", "Gene g:1"), document("Gene g:1")),
        (document("Gene g:1 g:2", "Gene g:3"), document("Gene g:3", "Gene g:4", "Disease g:2")),
        (document("Gene"), document("Gene g:5")),
    ]
    scores = score_identifiers(pairs)
    genes = scores.labels["Gene"]
    assert (genes.gold, genes.predicted, genes.matched, genes.f1) == (4, 4, 2, 0.5)
    # The third document has no gold identifier. The means of the others are 3/4 and 2/3.
    assert genes.document_f1 == pytest.approx(12 / 17)
    assert astuple(scores.labels["Disease"]) == (0, 1, 0, 0)
    assert astuple(scores.overall)[:3] == (4, 5, 2)


def test_accuracy_on_gold_mentions():
    gold = document("Gene g:1", "Gene g:1 g:2", "Gene g:3", "Gene g:4", "Gene")
    linked = document("Gene g:1", "Gene g:2", "Gene g:1", "Gene", "Gene g:9")
    counts = score_linking([(gold, linked)]).overall
    assert (astuple(counts), counts.accuracy, counts.exact_accuracy) == ((4, 3, 2, 1), 0.5, 0.25)


def test_an_abbreviation_needs_both_forms():
    right, short = Abbreviation((4, 5), (0, 3)), Abbreviation((4, 5), (1, 3))
    pairs = [
        (
            Document("1", "abcdef", abbreviations=(right,)),
            Document("1", "abcdef", abbreviations=own),
        )
        for own in [(right, right), (short,), ()]
    ]
    assert astuple(score_abbreviations(pairs)) == (3, 2, 1)


MENTIONS = "Gene g:1", "Gene g:2", "Disease d:1", "Disease d:2", "Variant v:1"


def relation_counts(gold, predicted, gold_mentions=MENTIONS):
    pair = document(*gold_mentions, relations=gold), document(*MENTIONS, relations=predicted)
    scores = score_relations([pair])
    return astuple(scores.pairs), astuple(scores.typed)


def test_relations_have_no_direction_and_count_once():
    gold = ["g:1 g:2 Bind", "g:1 d:1 Association", "g:2 d:2 Association"]
    predicted = ["g:2 g:1 Bind", "g:1 g:2 Bind", "d:1 g:1 Bind", "d:1 g:1 Conversion"]
    assert relation_counts(gold, predicted) == ((3, 2, 2), (3, 3, 1))


@pytest.mark.parametrize(("label", "expected"), [("Bind", (1, 1, 1)), ("other", (2, 2, 1))])
def test_only_biored_leaves_kinds_of_pair_out(label, expected):
    gold = [f"g:1 g:2 {label}", f"d:1 d:2 {label}"]
    assert relation_counts(gold, [gold[0], f"v:1 g:1 {label}"])[1] == expected


def test_a_gold_end_may_be_a_text_or_a_list():
    assert relation_counts(["a b X"], ["g:2 g:1 X"], ["Gene", "Gene"])[1] == (1, 1, 1)
    assert relation_counts(["g:1 D000001|D000002 X"], ["g:1 mesh:D000002 X"])[1] == (1, 1, 1)


@pytest.mark.parametrize(("name", "count"), [("Ab3P", 1223), ("SH", 979), ("medstract", 159)])
def test_the_abbreviation_corpora(shared, name, count):
    gold = read_gold(shared / f"data/annotated/abbreviations/{name}_bioc_gold.xml.gz")
    counts = score_abbreviations((each, replace(each, abbreviations=())) for each in gold)
    assert (astuple(counts), counts.f1) == ((count, 0, 0), 0)
