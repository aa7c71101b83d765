import pytest

from bioner_tf.core.documents import Document, Passage
from bioner_tf.core.errors import BionerError

RECORDS = (
    "\nPMID- 1\nTI  - A long\n      title.\nAB  - One\n      \n      two.\n\nPMC - PMC2\nTI  - B\n"
)


@pytest.mark.parametrize(
    "saved", [RECORDS, RECORDS.replace("\n", "\r\n"), RECORDS.replace("      \n", "\n")]
)
def test_fields_continue_over_lines(read, saved):
    parts = (Passage(0, 13, "title"), Passage(15, 23, "abstract"))
    assert read(saved, "a.txt") == [
        Document("1", "A long title.\n\nOne two.", passages=parts),
        Document("PMC2", "B"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("PMID- 1\nTI  - a\nPMID- 2\n", ":3: a second PMID"),
        ("PMID- 1\nTI  - a\nb\n", ":3: not a MEDLINE field"),
        ("TY  - JOUR\nTI  - a\n", ":1: this record has no PMID"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(BionerError, match=message):
        read(content, "a.nbib", "medline")


def test_pmc_records_without_a_blank_line_do_not_merge(read):
    with pytest.raises(BionerError, match="input:3: a second PMC"):
        read("PMC - PMC1\nTI  - a\nPMC - PMC2\nTI  - b\n")


def test_one_citation_may_name_two_pmc_copies(read):
    assert read("PMID- 1\nPMC - PMC2\nPMC - PMC3\nTI  - A\n") == [Document("1", "A")]


def test_metadata_and_other_abstracts(read):
    (document,) = read(
        "PMID- 1\nDP  - 2020 Feb\nTI  - A\nLID - S1 [pii]\nLID - 10.1/x [doi]\nJT  - Blood\n"
        "MH  - *Neoplasms/genetics/\n      *therapy\nMH  - Humans\n"
        "OAB - Autre\nOABL- fre\nOAB - Other\nOABL- eng\n",
        "named.ris",
    )
    assert document.text == "A\n\nOther"
    mesh = ["Neoplasms", "Humans"]
    assert document.metadata == {"year": 2020, "journal": "Blood", "doi": "10.1/x", "mesh": mesh}
