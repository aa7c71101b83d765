import gzip

from bioner_tf import Relation
from experiments.datasets import downloads, relations
from experiments.release import denials

INTERACTIONS = b"""<corpus><document id="d0" origId="77">
<sentence text="Cells grew."/>
<sentence text="Abl binds Src and ABL.">
<entity id="a" charOffset="0-3"/><entity id="b" charOffset="10-13"/>
<entity id="c" charOffset="18-21"/>
<interaction e1="b" e2="a"/><interaction e1="b" e2="c"/><interaction e1="a" e2="c"/>
</sentence></document></corpus>"""


def test_interactions_join_each_two_names_once(tmp_path, monkeypatch):
    monkeypatch.setenv(downloads.DATA_VARIABLE, str(tmp_path))
    (folder := tmp_path / "annotated" / "ppi").mkdir(parents=True)
    for part, content in (("train", INTERACTIONS), ("test", b"<corpus/>")):
        (folder / f"LLL-{part}.xml.gz").write_bytes(gzip.compress(content))
    (document,) = relations.protein_interactions("LLL")
    assert (document.id, [each.text for each in document.entities]) == ("77", ["Abl", "Src", "ABL"])
    assert document.relations == (Relation("abl", "src", "Association"),)


def test_the_interaction_corpora_offsets_hold_whole_names(shared, monkeypatch):
    monkeypatch.setenv(downloads.DATA_VARIABLE, str(shared / "data"))
    names = [e.text for d in relations.protein_interactions("LLL") for e in d.entities]
    assert len(names) == 41 + 198
    assert {"GerE", "SigK", "cotD"} <= set(names)
    assert all(name == name.strip() for name in names)


def test_each_sentence_names_one_pair():
    document, pair, is_denied = denials.case("- {C:Zinc}, but not [C:iron], cured [D:gout].")
    assert (document.text, pair, is_denied) == (
        "Zinc, but not iron, cured gout.",
        {"iron", "gout"},
        True,
    )
    assert [document.text[e.start : e.end] for e in document.entities] == ["Zinc", "iron", "gout"]
    assert {len(each.pair) for own in denials.cases().values() for each in own} == {2}
