"""The corpora with relations, under BioRED's names for the kinds."""

import dataclasses
import gzip
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from bioner_tf.core.concepts import text_key
from bioner_tf.core.documents import Document, Entity, Relation
from experiments.datasets import annotated

PPI_CORPORA = ("AIMed", "BioInfer", "HPRD50", "IEPA", "LLL")
# No relation of this one is learnt, so it tests the head on another corpus's rules.
UNSEEN_PPI_CORPUS = "AIMed"
# DrugProt's other kinds, such as PART-OF and SUBSTRATE, say nothing of a direction.
_DRUGPROT_KINDS = {
    **dict.fromkeys(
        ("ACTIVATOR", "AGONIST", "AGONIST-ACTIVATOR", "INDIRECT-UPREGULATOR"),
        "Positive_Correlation",
    ),
    **dict.fromkeys(
        ("INHIBITOR", "ANTAGONIST", "AGONIST-INHIBITOR", "INDIRECT-DOWNREGULATOR"),
        "Negative_Correlation",
    ),
}


def induced_diseases(documents: list[Document]) -> list[Document]:
    """BC5CDR's `documents`. That a chemical induces a disease is a positive correlation."""
    return [
        dataclasses.replace(
            d,
            relations=tuple(
                Relation(r.first, r.second, "Positive_Correlation") for r in d.relations
            ),
        )
        for d in documents
    ]


def drugprot() -> list[Document]:
    """What may be learnt from DrugProt. It has no identifiers, so its relations join texts."""
    relations = defaultdict(dict)
    for part in ("training", "development"):
        entities = annotated.table_rows(annotated.file(f"drugprot/drugprot_{part}_entities.tsv"))
        keys = {(pmid, name): text_key(text) for pmid, name, *_, text in entities}
        path = annotated.file(f"drugprot/drugprot_{part}_relations.tsv")
        for pmid, kind, *arguments in annotated.table_rows(path):
            first, second = (keys[pmid, argument.partition(":")[2]] for argument in arguments)
            relations[pmid][Relation(first, second, _DRUGPROT_KINDS.get(kind, "Association"))] = (
                None
            )
    documents = annotated.training("drugprot")
    return [dataclasses.replace(d, relations=tuple(relations[d.id])) for d in documents]


def protein_interactions(corpus: str) -> list[Document]:
    """Both parts of a protein-interaction corpus. A document is its annotated sentences.

    Args:
        corpus: one of `PPI_CORPORA`. They have no identifiers, so their relations join texts.
    """
    return [d for part in ("train", "test") for d in _unified_xml(f"ppi/{corpus}-{part}.xml")]


def _unified_xml(place: str) -> Iterator[Document]:
    path = annotated.file(place)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        root = etree.parse(file).getroot()
    for document in root.iter("document"):
        text, entities = "", {}
        for sentence in document.iter("sentence"):
            origin = len(text)
            text += sentence.get("text") + "\n\n"
            for entity in sentence.iter("entity"):
                offsets = entity.get("charOffset").replace(",", "-").split("-")
                start, end = origin + int(offsets[0]), origin + int(offsets[-1])
                entities[entity.get("id")] = Entity(start, end, "Gene", text[start:end])
        pairs = (
            sorted(text_key(entities[each.get(end)].text) for end in ("e1", "e2"))
            for each in document.iter("interaction")
        )
        relations = dict.fromkeys(Relation(a, b, "Association") for a, b in pairs if a != b)
        mentions = tuple(sorted(entities.values(), key=lambda entity: (entity.start, entity.end)))
        name = document.get("origId") or document.get("id")
        yield Document(name, text.rstrip(), mentions, relations=tuple(relations))
