"""RIS, from Scopus, Embase, Ovid, Cochrane, Zotero or EndNote: `TY  - JOUR` down to `ER  - `."""

import re
from collections.abc import Iterator
from typing import IO, Any

import rispy

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, join_paragraphs
from bioner_tf.data.formats.literature.references import Reference, one_or_all, to_records, year_in
from bioner_tf.data.formats.literature.tagged import Tags, tagged_records, take

_PARSER = rispy.RisParser()
_LIST_TAGS = frozenset(rispy.LIST_TYPE_TAGS)
_LOOSELY_SPACED = re.compile(r"[ \t]*([A-Z][A-Z0-9])[ \t]+-(?: |$)")
# RIS has no tag for a PMID, so each database that `DB` names has chosen its own.
_PMID_TAGS = {"scopus": ("C2",), "embase": ("C5",), "medline": ("AN", "ID"), "pubmed": ("AN",)}
_STATED_PMID = re.compile(r"(?:^PUBMED |pubmed\.ncbi\.nlm\.nih\.gov/|nih\.gov/pubmed/)(\d+)\b")


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document of each record's title and abstract, or a fault.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: may choose other fields as the text and the id.
    """
    records = tagged_records(stream, name, _parse_line, "TY", _LIST_TAGS)
    references = (each if isinstance(each, BionerError) else _reference(*each) for each in records)
    return to_records(references, name, options)


def _parse_line(line: str) -> tuple[str | None, str]:
    if (loose := _LOOSELY_SPACED.match(line)) and loose[1] in rispy.TAG_KEY_MAPPING:
        line = f"{loose[1]}  - {line[loose.end() :]}"
    return _PARSER.parse_line(line)


def _reference(tags: Tags, origin: Origin) -> Reference:
    reference_id = _pmid(tags) or next(iter(take(tags, "ID", "AN")), "")
    title = " ".join(dict.fromkeys(take(tags, "TI", "T1", "CT", "BT")))
    abstract = join_paragraphs(dict.fromkeys(take(tags, "AB") + take(tags, "N2")))
    date = tags.get("PY") or tags.get("Y1") or tags.get("DA")
    journal = take(tags, "JF", "JO", "T2", "JA")
    metadata: dict[str, Any] = {"year": year_in(date), "journal": one_or_all(journal)}
    for tag, values in tags.items():
        key = "reference_id" if tag == "ID" else rispy.TAG_KEY_MAPPING.get(tag, tag)
        if not metadata.get(key):
            metadata[key] = values if tag in _LIST_TAGS else one_or_all(values)
    return Reference(reference_id, title, abstract, metadata, origin)


def _pmid(tags: Tags) -> str:
    for link in (*tags.get("C3", ()), *tags.get("UR", ())):
        if found := _STATED_PMID.search(link):
            return found[1]
    # Embase lists Medline second where that has the paper too.
    database = next(iter(tags.get("DB", ())), "").lower()
    own_tags = next((own for word, own in _PMID_TAGS.items() if word in database), ())
    return next((value for tag in own_tags for value in tags.get(tag, ()) if value.isdecimal()), "")
