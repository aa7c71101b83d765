import csv
import re

import pytest

from bioner_tf import Document, Entity, Relation
from bioner_tf.reports import summarize

TP53, MDM2, TUMOURS, ASPIRIN = "ncbigene:7157", "ncbigene:4193", "mesh:D009369", "mesh:D001241"
HOSTILE = "=</script><img src=x onerror=window.ran=1>&amp;"
# Each word that is a mention, with its label, score, identifiers and name.
WORDS = {
    "p53": ("Gene", 0.9, (TP53,), "TP53"),
    "TP53": ("Gene", 0.398, (TP53,), "TP53"),
    "MDM2": ("Gene", 0.8, (MDM2,), "MDM2"),
    "cancer": ("Disease", 0.7, (TUMOURS,), "Neoplasms"),
    "Aspirin": ("Chemical", 0.6, (ASPIRIN,), "Aspirin"),
    HOSTILE: ("Variant", 0.5, (), None),
}


def tagged(id, text, *relations, **metadata):
    """A relation is its ends, its label, its score and the sentence that is its evidence."""
    entities = []
    for found in re.finditer("|".join(map(re.escape, WORDS)), text):
        label, score, ids, name = WORDS[found[0]]
        entities.append(Entity(*found.span(), label, found[0], score, ids=ids, name=name))
    stated = [
        Relation(*parts, (text.index(sentence), text.index(sentence) + len(sentence)))
        for *parts, sentence in relations
    ]
    return Document(id, text, tuple(entities), relations=tuple(stated), metadata=metadata)


@pytest.fixture(scope="session")
def documents():
    return [
        tagged(
            "30000001",
            "🧬 p53 is lost in cancer. MDM2 binds p53, e.g. p53 in mice.",
            (TUMOURS, TP53, "Association", 0.9, "🧬 p53 is lost in cancer."),
            (MDM2, TP53, "Bind", 0.7, "MDM2 binds p53, e.g. p53 in mice."),
            year=2019,
        ),
        tagged(
            "30000002",
            "We sequenced it. TP53 drives cancer.",
            (TP53, TUMOURS, "Association", 0.5, "TP53 drives cancer."),
            Year="2021-03",
        ),
        tagged(
            "<b>notes",
            f"Aspirin prevents cancer. {HOSTILE} is rare in MDM2.",
            (ASPIRIN, TUMOURS, "Negative_Correlation", 0.3, "Aspirin prevents cancer."),
            DOI="doi:10.1000/<b>#1",
        ),
    ]


@pytest.fixture
def rows_of(tmp_path):
    """Summarises inputs, and gives some columns of one table."""

    def rows(inputs, table, *columns, **options):
        summarize(inputs, tmp_path / "summary.csv", table=table, **options)
        with (tmp_path / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
            return [tuple(row[name] for name in columns) for row in csv.DictReader(file)]

    return rows
