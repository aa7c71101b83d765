"""Small valid files to start from. The last record of each holds `CANARY`."""

import json
import struct
from pathlib import Path
from typing import NamedTuple

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.formats import READABLE
from bioner_tf.data.formats.catalogue import format_module

CANARY = "zqcanary"
TEXT = 'NF-κB binds.\nIL-2, "p50" & <T> cells 😀 grow, e.g. in E. coli. It ends'
_LARGEST_SAMPLE_BYTES = 25_000


class Seed(NamedTuple):
    name: str
    data: bytes
    # The start of the last record. Damage before it must not make that vanish without a word.
    last_record: int | None = None


_DOCUMENTS = (
    Document(
        "d 1",
        TEXT,
        (
            Entity(0, 5, "protein", "NF-κB", 0.5),
            Entity(13, 23, "DNA", TEXT[13:23], fragments=((13, 17), (20, 23))),
        ),
        (((0, 5), (6, 11)), ((13, 17), (20, 23))),
    ),
    Document("2", "a b", (Entity(2, 3, "cell type", "b"),), (((0, 1), (2, 3)),)),
    Document("last", CANARY, (), (((0, len(CANARY)),),)),
)
# What opens the last record in a writer's output.
_WRITTEN = {
    "jsonl": '\n{"id": "last',
    "conll": "\n# doc_id = last",
    "pubtator": "\nlast|t|",
    "bioc-xml": "<document>\n  <id>last",
    "bioc-json": '{"id": "last',
}

_ANNOTATION = {
    "id": "T1",
    "infons": {"type": "Gene", "concept": "3558"},
    "text": "IL-2",
    "locations": [{"offset": 8, "length": 4}],
}
_BIOC_RECORD = {
    "id": "d",
    "passages": [
        {"offset": 0, "infons": {"type": "title"}, "text": "NF-κB."},
        {"offset": 8, "sentences": [{"offset": 8, "text": "IL-2 α", "annotations": [_ANNOTATION]}]},
    ],
    "relations": [{"id": "R1", "nodes": [{"refid": "T1", "role": "target"}]}],
}
_ARTICLE = (
    '<article><front><article-meta><article-id pub-id-type="pmc">1</article-id><title-group>'
    "<article-title>NF-<i>κ</i>B</article-title></title-group><abstract><p>a</p></abstract>"
    "</article-meta></front><body><sec><title>b</title><p>{} <tex-math>x</tex-math>&alpha;</p>"
    "</sec></body></article>"
)
_CITATION = (
    "<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>NF-<i>κ</i>B"
    '</ArticleTitle><Abstract><AbstractText Label="AIM">{}</AbstractText></Abstract></Article>'
    "</MedlineCitation></PubmedArticle>"
)
# A file name, the first records, and the last.
_BY_HAND = {
    "text": [("a.txt", TEXT, f" {CANARY}")],
    "jsonl": [
        (
            "a.jsonl",
            '{"title": "T", "text": "a κ", "year": 1, "entities": '
            '[{"start": 2, "end": 3, "label": "X", "more": [1]}]}',
            f'\n{{"text": "{CANARY}"}}\n',
        )
    ],
    "csv": [("a.csv", 'id,title,text\n1,T,"a, ""κ""\nb"\n2,,c', f"\n{CANARY},{CANARY},{CANARY}\n")],
    "tsv": [("a.tsv", 'Export\nPMID\tText\n1\t"a\tκ"\n2\tb', f"\n{CANARY}\t{CANARY}\n")],
    "conll": [
        (
            "a.conll",
            "-DOCSTART- -X- O\n\n# text = a κ\na NN B-X\nκ NN E-X\n\nb VB S-Y",
            f"\n\n{CANARY} NN O\n",
        ),
        ("a.iob", "Token\tTag\na\tI-X\n \tO\n#\tO\n\nb\tU-Y", f"\n\n{CANARY}\tO\n"),
        ("a.conll", "###MEDLINE:1\n\na\nκ", f"\n\n{CANARY}\n"),
    ],
    "pubtator": [
        (
            "a.pubtator",
            "1|t|IL-2 binds. \n1|a|So κB.\n1\t0\t4\tIL-2\tGene\t3558\n1\t15\t17\tκB\tGene\n"
            "1\tBind\t3558\t4790",
            f"\n\n2|t|{CANARY}\n2|a|\n",
        )
    ],
    "bioc-json": [
        (
            "a.json",
            f'[{{"source": "lab", "infons": {{"a": 1}}, "documents": [{json.dumps(_BIOC_RECORD)},',
            f'{{"id": "2", "passages": [{{"offset": 0, "text": "{CANARY}"}}]}}], "key": "k"}}]',
        )
    ],
    "bioc-xml": [
        (
            "a.xml",
            '<collection><source>lab</source><infon key="a">b</infon><document><id>d</id><passage>'
            "<offset>0</offset><text>NF-κB.</text></passage><passage><offset>8</offset><sentence>"
            '<offset>8</offset><text>IL-2 α</text><annotation id="T1"><infon key="type">Gene'
            '</infon><location offset="8" length="4"/><text>IL-2</text></annotation></sentence>'
            '</passage><relation id="R1"><node refid="T1" role="a"/></relation></document>',
            f"<document><id>2</id><passage><offset>0</offset><text>{CANARY}</text></passage>"
            "</document></collection>",
        )
    ],
    "pubmed-xml": [
        (
            "a.xml",
            f'<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>{_CITATION.format("a")}',
            f"{_CITATION.format(CANARY)}</PubmedArticleSet>",
        )
    ],
    "medline": [
        (
            "a.nbib",
            "PMID- 1\nTI  - NF-κB\n      binds.\nAB  - a\nAU  - B\n\nPMC - PMC2\nBTI - b",
            f"\n\nPMID- 3\nTI  - {CANARY}\n",
        )
    ],
    "jats": [
        (
            "a.nxml",
            f'<!DOCTYPE pmc-articleset SYSTEM "a.dtd">\n<pmc-articleset>{_ARTICLE.format("c")}',
            f"{_ARTICLE.format(CANARY)}</pmc-articleset>",
        )
    ],
    # These annotate `TEXT`.
    "brat": [
        (
            "a.ann",
            "T1\tprotein 0 5\tNF-κB\nT2\tDNA 13 17;20 23\tIL-2 p50\nR1\tIs Arg1:T1 Arg2:T2\n#1\tA",
            f"\nT3\t{CANARY} 6 11\tbinds\n",
        )
    ],
}
_ROWS = "the 0.5 -1 2e-1\n. . . 1 2 3\nNF-κB 4 5 6\n".encode()
_PACKED = b"".join(word + struct.pack("<3f", 0.5, -1, 2) + b"\n" for word in (b"the ", b"a "))
VECTORS = [Seed("v.txt", _ROWS), Seed("v.vec", b"3 3\n" + _ROWS), Seed("v.bin", b"2 3\n" + _PACKED)]


def documents(format: str) -> list[Seed]:
    seeds = [
        Seed(name, (first + last).encode(), len(first.encode()))
        for name, first, last in _BY_HAND[format]
    ]
    if format in _WRITTEN:
        data = "".join(format_module(format, READABLE).write(_DOCUMENTS)).encode()
        seeds.append(Seed(seeds[0].name, data, data.index(_WRITTEN[format].encode())))
    return seeds


def samples(folder: Path | None, target: str) -> list[Seed]:
    """The small files of the subfolder that is named after a target, with `_` for `-`."""
    paths = sorted((folder / target.replace("-", "_")).glob("*")) if folder else []
    small = (path for path in paths if path.stat().st_size <= _LARGEST_SAMPLE_BYTES)
    return [Seed(path.name, path.read_bytes()) for path in small]
