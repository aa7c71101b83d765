"""The annotated corpora that `pubmed` learns from and is scored on, under its label names."""

import csv
import dataclasses
import functools
import gzip
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from bioner_tf.core.documents import Document, Entity, Passage
from bioner_tf.core.labels import PUBMED_LABELS, pubmed_label
from bioner_tf.data.formats import read_inputs, unmatched
from experiments.datasets import downloads
from experiments.datasets.overlap import HeldOut


class Source(NamedTuple):
    """A corpus.

    Args:
        labels: those of `pubmed` that it marks throughout.
        files: the name of each part's file, without `.gz`.
    """

    labels: tuple[str, ...]
    files: dict[str, str]


def _parts(pattern: str, **names: str) -> dict[str, str]:
    return {part: pattern.format(name) for part, name in names.items()}


# Where a corpus's own test set scores nothing here, it is more to train on.
SOURCES = {
    "biored": Source(PUBMED_LABELS, _parts("{}.PubTator", train="Train", dev="Dev", test="Test")),
    "bc5cdr": Source(
        ("Chemical", "Disease"),
        _parts("CDR_{}Set.PubTator.txt", train="Training", dev="Development", test="Test"),
    ),
    "ncbi-disease": Source(
        ("Disease",), _parts("NCBI{}set_corpus.txt", train="train", dev="develop", test="test")
    ),
    "nlm-gene": Source(("Gene",), {"train": "NLMgene_Train.PubTator"}),
    "gnormplus": Source(("Gene",), _parts("GNormPlus_{}.PubTator", train="Train", more="Test")),
    "tmvar3": Source(("Variant",), _parts("tmVar3_{}.PubTator", train="Train", more="Test")),
    "linnaeus": Source(("Species",), _parts("Linnaeus_{}.PubTator", train="Train", more="Test")),
    "species-800": Source(("Species",), {"train": "SPECIES_Train.PubTator"}),
    "bioid-cellline": Source(
        ("CellLine",), _parts("BioID_{}_revision.PubTator", train="Train", more="Test")
    ),
    "drugprot": Source(
        ("Chemical", "Gene"),
        _parts("drugprot_{}_entities.tsv", train="training", dev="development"),
    ),
}
# DrugProt's training abstracts are at hand only as far as ChemProt, its forerunner, has them.
_DRUGPROT_TEXTS = {
    "drugprot_development_abstracs.tsv": None,
    "chemprot_training_abstracts.tsv": "chemprot_training",
    "chemprot_development_abstracts.tsv": "chemprot_development",
    "chemprot_test_abstracts_gs.tsv": "chemprot_test_gs",
}

# Unedited copies on GitHub, each at a fixed commit, by the start of their place in the data folder.
_DRUGPROT = "luckynozomi/ChemProt-BioCreative/1d524e8b6a/drugprot-gs-training-development"
_COPIES = {
    "biored/": "yookontian/RE_on_BioRED/2b9a518e9c/data/BioRED/{}",
    "bc5cdr/": "patverga/bran/32378da8ac/data/cdr/{}.gz",
    **{
        f"ncbi-disease/NCBI{name}": f"spyysalo/ncbi-disease/5a266c6fc7/original-data/{part}/{{}}"
        for name, part in (("train", "train"), ("develop", "devel"), ("test", "test"))
    },
    **{f"drugprot/drugprot_{p}": f"{_DRUGPROT}/{p}/{{}}" for p in ("training", "development")},
    **{
        f"drugprot/{name}": f"orlandc/ParserChemProt-Corpus/f380098e54/ChemProt/{part}/{part}/{{}}"
        for name, part in _DRUGPROT_TEXTS.items()
        if part
    },
    **{
        f"abbreviations/{name}": f"JoaoLMPereira/acx-acronym-expander/4438525cb6/data/{part}/{{}}"
        for name, part in (("Ab3P", "Ab3P-BioC"), ("SH", "SH-BioC"), ("medstract", "MEDSTRACT"))
    },
    "ppi/": "metalrt/ppi-dataset/dd49ea3217/csv_output/{}",
    "": "ncbi/AIONER/b8fa941dc8/data/pubtator/{}",
}


def file(place: str) -> Path:
    """A corpus's file, from the user's data folder or else downloaded.

    Args:
        place: below `annotated/` in that folder and without `.gz`, such as "biored/Dev.PubTator".
    """
    pattern = next(pattern for start, pattern in _COPIES.items() if place.startswith(start))
    url = f"https://raw.githubusercontent.com/{pattern.format(place.partition('/')[2])}"
    advice = f"save {url}, gzipped, as ${downloads.DATA_VARIABLE}/annotated/{place}.gz"
    provided = downloads.provided(f"annotated/{place}.gz", advice)
    return provided or downloads.download(downloads.Download(url, None), advice)


def read(corpus: str, part: str) -> list[Document]:
    """One part of a corpus, whole, with the entities of the labels that it marks.

    Args:
        corpus: a key of `SOURCES`.
        part: a key of its files.
    """
    labels, files = SOURCES[corpus]
    path = file(f"{corpus}/{files[part]}")
    documents = _drugprot(path) if corpus == "drugprot" else read_inputs(path)

    def renamed(entity: Entity) -> Entity:
        # BioRED counts a family of genes as a gene.
        label = "Gene" if entity.label == "FamilyName" else pubmed_label(entity.label)
        return dataclasses.replace(entity, label=label)

    def own(entities: Iterable[Entity]) -> tuple[Entity, ...]:
        return tuple(entity for entity in map(renamed, entities) if entity.label in labels)

    return [dataclasses.replace(d, entities=own(d.entities)) for d in documents]


def training(corpus: str, parts: Iterable[str] | None = None) -> list[Document]:
    """What may be learnt from a corpus: no held-out document, and none with wrong offsets.

    Args:
        corpus: a key of `SOURCES`.
        parts: by default, all but its test set. BioRED's dev set is held out.
    """
    parts = [part for part in SOURCES[corpus].files if part != "test"] if parts is None else parts
    logging.disable(logging.WARNING)  # of each wrong offset, in documents that are left out here
    try:
        documents = {d.id: d for part in parts for d in read(corpus, part)}
    finally:
        logging.disable(logging.NOTSET)
    return [d for d in documents.values() if d not in held_out() and not unmatched([d])]


def bc5cdr_test() -> list[Document]:
    """BC5CDR's test set, without the abstracts that BioRED has for training and choosing."""
    used = {document.id for part in ("train", "dev") for document in read("biored", part)}
    return [document for document in read("bc5cdr", "test") if document.id not in used]


@functools.cache
def held_out() -> HeldOut:
    """BioRED's dev set, and the three test sets."""
    parts = (("biored", "dev"), ("biored", "test"), ("ncbi-disease", "test"))
    return HeldOut([*(document for part in parts for document in read(*part)), *bc5cdr_test()])


def table_rows(path: Path) -> Iterator[list[str]]:
    """The rows of the tab-separated file at `path`, which has no quoting and may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def _drugprot(mentions: Path) -> Iterator[Document]:
    entities = defaultdict(list)
    for pmid, _, label, start, end, text in table_rows(mentions):
        entities[pmid].append(Entity(int(start), int(end), label, text))
    for name in _DRUGPROT_TEXTS:
        for pmid, title, abstract in table_rows(file(f"drugprot/{name}")):
            if own := entities.pop(pmid, None):
                text, border = f"{title} {abstract}", len(title)
                parts = Passage(0, border, "title"), Passage(border + 1, len(text), "abstract")
                own.sort(key=lambda entity: (entity.start, entity.end))
                yield Document(pmid, text, tuple(own), passages=parts)
