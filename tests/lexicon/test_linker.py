import dataclasses
import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.core.labels import PUBMED_LABELS
from bioner_tf.lexicon.building import build_lexicon
from bioner_tf.lexicon.coordination import coordinated_names
from bioner_tf.lexicon.learnt import Lessons, learnt_part
from bioner_tf.lexicon.sources.reading import Source
from bioner_tf.stages.linking import LinkStage

LEARNT = learnt_part(
    {
        "Disease": Lessons(
            names={"renal damage": {"mesh:D007674": 3}, "RD": {"mesh:D007674": 9}},
            pointers={"tubular": {"mesh:D007674": 4}},
            weights_alone={"no identifier": 1.0, "seen bagged: step 3": 3.0},
            weights={"seen: step 3": 9.0, "a word points to it 4/5 of the time": 2.0},
        )
    }
)


@pytest.fixture(scope="module")
def stage(lexicon):
    """It has learnt nothing, so the vocabularies and the rules decide."""
    return LinkStage.of(None, lexicon)


def local_ids(stage, document):
    return [" ".join(i.partition(":")[2] for i in e.ids) for e in stage([document])[0].entities]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{Disease breast cancer}, {Disease cancers of the breast}", ["D001943"] * 2),
        ("{Disease renal tumours}", ["D007680"]),
        ("{Disease breast carcinoma}, {Disease slow repolarisation}", ["D001943", "D008133"]),
        ("{Disease spongy wrist syndrome}, {Disease MIM #999001}", ["999001"] * 2),
        ("{Disease breast and ovarian cancer}", ["D001943 D010051"]),
        ("{Disease LQTS} is {Disease long QT syndrome} (LQTS)", ["D008133"] * 2),
        ("{Disease gout}, {Disease cancer}, {Chemical breast cancer}", ["", "", ""]),
        ("{Chemical imatinib}, {Chemical Ca(2+)}", ["D000068877", "D002118"]),
        ("{Chemical zebrazzole}, {Chemical L-zebrazole}", ["C000001"] * 2),
        ("{Species Staphylococcus aureus}; {Species S. aureus}", ["1280"] * 2),
        ("{Species porcine}", ["9823"]),
        ("{CellLine hela cells}", ["0030"]),
        ("{Gene TNF-α} and {Gene TNFalpha}", ["7124"] * 2),
        ("{Gene TNF-α} in {Species rats}", ["24835", "10116"]),
        ("{Gene <em>TNF</em>-&#945;}, {Gene <i>}", ["7124", ""]),
        ("{Gene TP53} in mice", ["22059"]),
        ("{Gene TNF-α} in zebrafish", [""]),
        (
            "{Species mouse} {Gene p53}, {Species human} {Gene p53}",
            ["10090", "22059", "9606", "7157"],
        ),
        ("{Gene MMPs}, such as {Gene MMP-2} and {Gene MMP9}", ["4313 4318", "4313", "4318"]),
        ("{Gene MMP-2/9}", ["4313 4318"]),
        ("{Gene CAT} and {Gene CAT1}", ["847", "6541"]),
        ("{GeneOrGeneProduct p53}, {SpecificDisease Breast Cancer}", ["7157", "D001943"]),
    ],
)
def test_what_a_mention_is_linked_to(stage, annotated, text, expected):
    assert local_ids(stage, annotated(text)) == expected


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("ERK1/2", ["ERK1", "ERK2"]),
        ("PAK1-3", ["PAK1", "PAK2", "PAK3"]),
        ("cyclin D1 and D2", ["cyclin D1", "cyclin D2"]),
        ("IKKalpha/beta", ["IKKalpha", "IKKbeta"]),
        ("IL-2", []),
    ],
)
def test_a_coordination_is_taken_apart(mention, expected):
    assert [names[0] for names in coordinated_names(mention)] == expected


def test_identifiers_are_replaced_only_for_known_types(stage, annotated):
    document = annotated("{Gene p53} {Gene unheard} {Anatomy heart}")
    old = tuple(dataclasses.replace(e, ids=("x:1",), name="x") for e in document.entities)
    (linked,) = stage([dataclasses.replace(document, entities=old)])
    expected = [(("ncbigene:7157",), "TP53"), ((), None), (("x:1",), "x")]
    assert [(each.ids, each.name) for each in linked.entities] == expected


def test_learnt_names_need_no_lexicon(annotated):
    (linked,) = LinkStage.of(LEARNT, None)([annotated("{Disease damage to the kidneys}")])
    assert (linked.entities[0].ids, linked.entities[0].name) == (("mesh:D007674",), "renal damage")


def test_a_learnt_word_points_to_a_concept(lexicon, annotated):
    assert local_ids(LinkStage.of(LEARNT, lexicon), annotated("{Disease tubular x}")) == ["D007674"]


def test_own_names_come_first_and_an_ambiguous_one_gets_nothing(tmp_path, annotated):
    (tmp_path / "a.csv").write_text("id,name,synonyms\n1,renal damage,\n2,flu,cold\n3,chill,cold\n")
    build_lexicon([Source(tmp_path / "a.csv", "Disease", is_own=True)], tmp_path)
    document = annotated("{Disease renal damage}, {Disease cold}")
    assert local_ids(LinkStage.of(LEARNT, tmp_path), document) == ["1", ""]


def test_a_greek_letter_is_its_name_and_not_its_latin_twin(tmp_path, annotated):
    (tmp_path / "a.csv").write_text("id,name\n1,BX-α\n2,BX-a\n", "utf-8")
    build_lexicon([Source(tmp_path / "a.csv", "Chemical", is_own=True)], tmp_path)
    stage = LinkStage.of(LEARNT, tmp_path)
    documents = [annotated(f"{{Chemical BX-{ending}}}") for ending in ("α", "alpha", "a")]
    assert [local_ids(stage, document) for document in documents] == [["1"], ["1"], ["2"]]


@pytest.mark.parametrize(
    ("part", "fault"),
    [(LEARNT[:-9], "damaged"), (gzip.compress(b'{"format_version": 99}'), "newer")],
)
def test_a_part_that_cannot_be_read(part, fault):
    with pytest.raises(BionerError, match=rf"names\.json\.gz: .*{fault}"):
        LinkStage.of(part, False)


PIECES = ["p53", "MMP", "2", "²", "٣", "/", " and ", "-", "(", ")", " ", "β", "\ud800", "\0", "del"]


@given(st.lists(st.tuples(st.sampled_from(PUBMED_LABELS), st.lists(st.sampled_from(PIECES)))))
def test_any_mentions_keep_their_places(stage, mentions):
    text, entities = "", []
    for label, pieces in mentions:
        start, text = len(text), text + "".join(pieces)
        entities.append(Entity(start, len(text), label, text[start:]))
    (linked,) = stage([Document("1", text, tuple(entities))])
    assert [dataclasses.replace(e, ids=(), name=None) for e in linked.entities] == entities
    assert all(":" in curie for each in linked.entities for curie in each.ids)


def test_a_result_depends_on_no_other_document_or_thread(lexicon, annotated):
    texts = ["{Gene p53} in mice", "{Gene p53}", "{Gene MMPs}", "{Gene MMPs}: {Gene MMP2}"]
    documents = list(map(annotated, texts))
    alone = [LinkStage.of(None, lexicon)([each])[0] for each in documents]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(LinkStage.of(None, lexicon), [documents] * 8)) == [alone] * 8
