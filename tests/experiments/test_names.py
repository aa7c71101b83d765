import math

import pytest

from bioner_tf import Document, Entity
from bioner_tf.files.stored import BUNDLED_MODELS
from bioner_tf.lexicon.building import build_lexicon
from bioner_tf.lexicon.index import Lexicon
from bioner_tf.lexicon.learnt import PART
from bioner_tf.lexicon.sources.reading import Source
from bioner_tf.stages.linking import LinkStage
from experiments.datasets import annotated
from experiments.harness import results
from experiments.release.names import figures, lessons, release, successors, weights


def document(label, *mentions):
    """Each mention is a text, an identifier and perhaps another label."""
    text, entities = "", []
    for name, curie, *own in mentions:
        entities.append(
            Entity(len(text), len(text := text + name), *(own or [label]), name, ids=(curie,))
        )
    return Document("1", text, tuple(entities))


@pytest.fixture
def lexicon(tmp_path):
    (tmp_path / "a").write_text("id,name\nD000069059,Atorvastatin\nD000068877,Imatinib Mesylate\n")
    (tmp_path / "b").write_text("id,name,taxon\n7157,TP53,9606\n")
    build_lexicon([Source(tmp_path / "a", "Chemical"), Source(tmp_path / "b", "Gene")], tmp_path)
    return Lexicon(tmp_path)


def test_a_name_counts_once_in_a_document_and_biored_twice():
    own = document("Disease", *[("gout", "mesh:D1")] * 3, ("pox", "other:1"))
    taught = [lessons.Example(own, "biored"), lessons.Example(own, "bc5cdr")]
    assert lessons.count("Disease", taught, {}).names == {"gout": {"mesh:D1": 3}, "pox": {"": 3}}


def test_retired_records_give_way(lexicon):
    old = [("atorvastatin", "mesh:C065179"), ("imatinib", "mesh:C097613"), ("x", "mesh:C000001")]
    (new,) = successors.updated([lessons.Example(document("Chemical", *old), "bc5cdr")], lexicon)
    expected = [("mesh:D000069059",), ("mesh:D000068877",), ("mesh:C000001",)]
    assert [each.ids for each in new.document.entities] == expected


def test_a_weight_is_the_log_of_the_odds():
    cases = [weights.Case([("a",), ()], [n > 0, n == 0], 1e4) for n in range(4)]
    assert weights.fit(cases)["a"] == pytest.approx(math.log(3), abs=0.01)


def test_the_rats_genes_are_left_out_only_where_rats_are_named(lexicon):
    genes = [("TP53", "ncbigene:7157"), ("Tnf", "ncbigene:24835")]
    gold = document("Gene", *genes, ("rats", "ncbitaxon:10116", "Species"))
    for kept in figures.without_rat_genes(gold, gold, lexicon):
        assert [each.text for each in kept.entities] == ["TP53", "rats"]
    plain = document("Gene", *genes)
    assert figures.without_rat_genes(plain, plain, lexicon) == (plain, plain)


@pytest.fixture(scope="module")
def bundled():
    return LinkStage.of((BUNDLED_MODELS["pubmed"] / PART).read_bytes(), False)


def test_the_bundled_names_need_no_lexicon(bundled):
    expected = {"Gene p53": "ncbigene:7157", "Disease diabetes": "mesh:D003920"}
    expected |= {"Chemical cisplatin": "mesh:D002945", "Species mice": "ncbitaxon:10090"}
    mentions = (document(label, (name, "")) for label, name in map(str.split, expected))
    assert [d.entities[0].ids[0] for d in bundled(list(mentions))] == list(expected.values())


def test_they_still_give_their_recorded_accuracy(bundled, shared, monkeypatch):
    monkeypatch.setenv("BIONER_DATA", str(shared / "data"))
    recorded = results.read_result(release.RESULT)["biored_dev"]["no_lexicon"]["gold_mentions"]
    assert figures.of_gold(bundled, annotated.read("biored", "dev"))["gold_mentions"] == recorded
