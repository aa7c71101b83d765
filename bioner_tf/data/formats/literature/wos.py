"""Web of Science's "Plain text file": `PT J` down to `ER`. Its tab-delimited file is a table."""

import re
from collections.abc import Iterator
from typing import IO, Any

import rispy
from rispy.config import WOK_LIST_TYPE_TAGS, WOK_TAG_KEY_MAPPING

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, join_paragraphs
from bioner_tf.data.formats.literature.references import Reference, one_or_all, to_records, year_in
from bioner_tf.data.formats.literature.tagged import Tags, tagged_records, take

_PARSER = rispy.WokParser()
_FIELD = re.compile(r"[A-Z][A-Z0-9](\s|$)")
_FILE_TAGS = ("FN", "VR", "EF")
# rispy lists RI, but its lines are wrapped like prose. Each line of C1 is an address.
_LIST_TAGS = frozenset(WOK_LIST_TYPE_TAGS) - {"RI"} | {"C1"}


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document of each record's title and abstract, or a fault.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: may choose other fields as the text and the id.
    """
    records = tagged_records(stream, name, _parse_line, "PT", _LIST_TAGS)
    references = (each if isinstance(each, BionerError) else _reference(*each) for each in records)
    return to_records(references, name, options)


def _parse_line(line: str) -> tuple[str | None, str]:
    if not _FIELD.match(line) or line.startswith(_FILE_TAGS):
        return None, line.strip()
    return _PARSER.parse_line(line)


def _reference(tags: Tags, origin: Origin) -> Reference:
    reference_id = next(iter(take(tags, "PM", "UT")), "")
    title, abstract = " ".join(take(tags, "TI")), join_paragraphs(take(tags, "AB"))
    metadata: dict[str, Any] = {
        "year": year_in(take(tags, "PY")),
        "journal": one_or_all(take(tags, "SO")),
        "doi": one_or_all(take(tags, "DI")),
    }
    for tag, values in tags.items():
        key = WOK_TAG_KEY_MAPPING.get(tag, tag)
        metadata[key] = values if tag in _LIST_TAGS else one_or_all(values)
    return Reference(reference_id, title, abstract, metadata, origin)
