"""What a summary counts, read from its CSV."""

import itertools
import random
from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf import Document, Entity, Passage, Relation
from bioner_tf.reports import database
from bioner_tf.reports.facts import NEIGHBOURS
from bioner_tf.reports.identity import source_of
from bioner_tf.reports.sentences import LONGEST_SENTENCE, sentence_offsets


def listing(id, sentences):
    """A document in which each word of the sentences is a mention with no identifier."""
    text, entities = "", []
    for words in sentences:
        for word in words:
            entities.append(Entity(len(text), len(text) + len(word), "protein", word))
            text += f"{word} "
        text += "rose. "
    return Document(id, text, tuple(entities))


def test_concepts(documents, rows_of):
    columns = ("name", "type", "documents", "mentions", "score", "spellings", "url")
    rows = rows_of(documents, "concepts", *columns)
    mesh, gene = "https://meshb.nlm.nih.gov/record/ui?ui=", "https://www.ncbi.nlm.nih.gov/gene/"
    assert rows[:2] == [
        ("Neoplasms", "Disease", "3", "3", "0.7", "cancer", f"{mesh}D009369"),
        ("TP53", "Gene", "2", "4", "0.733", "p53; TP53", f"{gene}7157"),
    ]
    assert [row[0][:10] for row in rows[2:]] == ["MDM2", "Aspirin", "'=</script"]


def test_a_concept_without_a_name_takes_the_spelling_of_most_documents(rows_of):
    texts = [listing(str(n), [words]) for n, words in enumerate([["KI"] * 5, ["AKI"], ["AKI"]])]
    linked = [
        replace(text, entities=tuple(replace(e, ids=("mesh:D058186",)) for e in text.entities))
        for text in texts
    ]
    assert rows_of(linked, "concepts", "name", "spellings") == [("AKI", "AKI; KI")]


@pytest.mark.parametrize(
    ("name", "names"), [("BRCA1; BRCA2", ["BRCA1", "BRCA2"]), ("BRCA genes", ["BRCA1/2"] * 2)]
)
def test_a_coordinated_mention_gives_each_concept_its_own_name(name, names, rows_of):
    entity = Entity(0, 7, "Gene", "BRCA1/2", ids=("ncbigene:672", "ncbigene:675"), name=name)
    rows = rows_of([Document("a", "BRCA1/2", (entity,))], "concepts", "name")
    assert [each for (each,) in rows] == names


def test_relations_have_no_direction_and_come_with_their_best_sentence(documents, rows_of):
    columns = ("name", "relation", "other_name", "documents", "score", "pmid", "sentence")
    assert rows_of(documents, "relations", *columns) == [
        ("TP53", "Association", "Neoplasms", "2", "0.7", "30000001", "🧬 p53 is lost in cancer."),
        ("MDM2", "Bind", "TP53", "1", "0.7", "30000001", "MDM2 binds p53, e.g. p53 in mice."),
        (
            "Aspirin",
            "Negative_Correlation",
            "Neoplasms",
            "1",
            "0.3",
            "",
            "Aspirin prevents cancer.",
        ),
    ]


def test_evidence_and_years(documents, rows_of):
    assert rows_of(documents, "evidence", "relation", "score", "document", "year") == [
        ("Association", "0.9", "30000001", "2019"),
        ("Association", "0.5", "30000002", "2021"),
        ("Bind", "0.7", "30000001", "2019"),
        ("Negative_Correlation", "0.3", "<b>notes", ""),
    ]
    assert rows_of(documents, "years", "year", "documents") == [("2019", "1"), ("2021", "1")]


def test_a_minimum_score_also_drops_relations_that_lose_an_end(documents, rows_of):
    rows = rows_of(documents, None, "kind", "name", "documents", min_score=0.45)
    assert ("concept", "TP53", "1") in rows
    relations = [row[1:] for row in rows if row[0] == "relation"]
    assert relations == [("TP53", "1"), ("MDM2", "1")]


def test_counts_agree_with_plain_counting_across_batches(rows_of, monkeypatch):
    monkeypatch.setattr(database, "_ROWS_A_BATCH", 500)
    draw = random.Random(0)
    words = [f"{letter}{number}" for letter in "Aa" for number in range(12)]
    texts = [[draw.choices(words, k=draw.randint(1, 5)) for _ in range(4)] for _ in range(60)]
    amounts, holders = Counter(), defaultdict(set)
    for number, sentences in enumerate(texts):
        for sentence in sentences:
            keys = [word.lower() for word in sentence]
            pairs = itertools.combinations(sorted(set(keys)), 2)
            for finding in (*((key, "") for key in keys), *pairs):
                amounts[finding] += 1
                holders[finding].add(number)
    inputs = [listing(f"d{number}", sentences) for number, sentences in enumerate(texts)]
    rows = rows_of(inputs, None, "id", "other_id", "documents", "mentions", "sentences")
    counted = {(a, b): (int(documents), int(m or s)) for a, b, documents, m, s in rows}
    assert counted == {key: (len(holders[key]), amounts[key]) for key in amounts}
    for is_pair in (False, True):
        support = [value for key, value in counted.items() if bool(key[1]) == is_pair]
        assert support == sorted(support, reverse=True)


def test_a_document_that_occurs_twice_counts_once(rows_of):
    abstract = [["A1"], ["Filler1"] * 40]
    revised = [[["B1"], ["Filler2"] * 10, [end]] for end in ("Old1", "New1")]
    inputs = [
        *(listing(id, abstract) for id in ("30000001", "scopus-7")),  # from two databases
        *(listing("30000002", text) for text in revised),
        Document("30000002", listing("", revised[0]).text),  # before it was tagged
        *(listing("1", [["C1", other]]) for other in ("X1", "Y1")),  # from two files without ids
        *(listing(id, [["D1"]]) for id in ("30000003", "30000004")),  # a title that recurs
    ]
    rows = {name: rest for name, *rest in rows_of(inputs, "concepts", "name", "documents", "pmid")}
    assert [rows[name][0] for name in ("A1", "B1", "C1", "D1")] == ["1", "1", "2", "2"]
    assert rows["A1"][1] == "30000001" and "New1" in rows and "Old1" not in rows


def test_a_doi_tells_a_copy_and_a_row_number_does_not(rows_of):
    def paper(id, first, last, **metadata):
        return replace(listing(id, [[first], ["Filler1"] * 10, [last]]), metadata=metadata)

    inputs = [
        paper("1", "A1", "End1", doi="10.1000/Ab"),
        paper("2-s2.0-7", "A1", "Copyright1", DOI="https://doi.org/10.1000%2Fab"),
        *(paper(f"m{first}", first, "End1", doi="10.1000/meeting") for first in ("B1", "C1")),
        *(paper("7", "D1", last) for last in ("X1", "Y1")),  # two files' rows that open alike
    ]
    rows = {name: rest for name, *rest in rows_of(inputs, "concepts", "name", "documents", "doi")}
    assert [rows[name] for name in ("A1", "B1", "C1", "D1")] == [
        ["1", "10.1000/ab"],
        ["1", "10.1000/meeting"],
        ["1", "10.1000/meeting"],
        ["2", ""],
    ]


def test_500_concepts_do_not_cost_their_pairs(rows_of):
    genes = [f"G{number}" for number in range(500)]
    in_pairs = listing("a", itertools.batched(genes, 2, strict=True))
    assert len(rows_of([in_pairs], "co-occurrences", "id")) == 250
    in_one_list = rows_of([listing("a", [genes])], "co-occurrences", "id")
    assert 400 * NEIGHBOURS < len(in_one_list) < 500 * NEIGHBOURS


def test_a_relation_without_evidence_gets_a_sentence_with_both_ends_if_there_is_one(rows_of):
    relations = [Relation("a1", end, "Bind", evidence=(0, 999)) for end in ("b1", "c1", "mesh:X")]
    document = listing("a", [["A1"], ["B1", "A1"], ["C1"]])
    # One mention twice, as where a tagger agreed with a person.
    entities = (replace(document.entities[0], score=0.5), *document.entities)
    document = replace(document, entities=entities, relations=tuple(relations))
    rows = rows_of([document], None, "kind", "name", "other_name", "mentions", "sentence")
    assert rows[0][1:4] == ("A1", "", "2")
    assert [row[1:] for row in rows if row[0] == "relation"] == [
        ("A1", "B1", "", "B1 A1 rose."),
        ("A1", "C1", "", ""),
        ("mesh:X", "A1", "", ""),
    ]


@pytest.mark.parametrize(
    ("id", "metadata", "pmid", "year"),
    [
        ("30000001", {"Publication Year": 1999.0}, "30000001", 1999),
        ("PMC12", {"PMID": 1234, "year": "n.d."}, "1234", None),
        ("7", {}, None, None),
        ("20000", {}, None, None),  # the number of a row
        ("20003", {}, None, None),  # that too, after three rows that were refused
        ("412345678", {"PubMed ID": "1234567.0"}, "1234567", None),  # a screening tool's own id
        ("0030001", {}, None, None),
    ],
)
def test_pmids_and_years(id, metadata, pmid, year):
    assert source_of(Document(id, "", metadata=metadata), 20_000) == (id, pmid, year, None)


def test_sentences():
    sentences = [
        "A title ",
        "It rose (Fig. 2), as Li et al. Showed in E. coli. ",
        "p53 fell by 0.5 vs. 1.5 . ",
        "Take St. John's wort or S. Typhi!\n",
        "A heading\n\n",
        "A line that\nis wrapped.",
    ]
    text = "".join(sentences)
    entity = Entity(text.index("S. Typhi"), text.index("!"), "Species", "S. Typhi")
    document = Document("", text, (entity,), passages=(Passage(0, 7), Passage(8, len(text))))
    assert [text[start:end] for start, end in sentence_offsets(document)] == sentences


@given(st.lists(st.sampled_from(["A. ", "b", " ", "\n\n", "?", "x" * 700]), max_size=12), st.data())
def test_sentences_cover_any_text_and_cut_no_entity(parts, data):
    text = "".join(parts) + "z"
    start = data.draw(st.integers(0, len(text) - 1))
    end = min(len(text), start + 9)
    found = sentence_offsets(Document("", text, (Entity(start, end, "X", text[start:end]),)))
    assert "".join(text[a:b] for a, b in found) == text
    assert any(a <= start and end <= b for a, b in found)
    assert max(b - a for a, b in found) <= 3 * LONGEST_SENTENCE
