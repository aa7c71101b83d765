import pytest

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError

RECORDS = (
    "\nPMID- 1\nTI  - A long\n      title.\nAB  - One\n      \n      two.\n\nPMC - PMC2\nTI  - B\n"
)


@pytest.mark.parametrize(
    "saved", [RECORDS, RECORDS.replace("\n", "\r\n"), RECORDS.replace("      \n", "\n")]
)
def test_fields_continue_over_lines(read, saved):
    assert read(saved, "a.txt") == [
        Document("1", "A long title.\n\nOne two."),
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
        read(content, "a.nbib")


def test_pmc_records_without_a_blank_line_do_not_merge(read):
    with pytest.raises(BionerError, match="input:3: a second PMC"):
        read("PMC - PMC1\nTI  - a\nPMC - PMC2\nTI  - b\n")


def test_one_citation_may_name_two_pmc_copies(read):
    assert read("PMID- 1\nPMC - PMC2\nPMC - PMC3\nTI  - A\n") == [Document("1", "A")]
