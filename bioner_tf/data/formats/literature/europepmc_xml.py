"""Europe PMC's replies to a search in XML. Its full texts are JATS."""

from collections.abc import Iterator
from typing import IO, Any

from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record
from bioner_tf.data.formats.common.xml_elements import Element, elements, exact_text, local_name
from bioner_tf.data.formats.literature import europepmc
from bioner_tf.data.formats.literature.references import to_records

_PROSE = ("title", "abstractText")
_DEEPEST_FIELD = 3


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document of each result's title and abstract.

    Args:
        stream: the file's bytes.
        name: the file's name.
        options: may choose other fields as the text and the id.
    """
    references = (
        europepmc.reference(_fields(result), Origin(name, result.sourceline))
        for result in elements(stream, name, "result")
    )
    return to_records(references, name, options)


def _fields(element: Element, depth: int = 1) -> dict[str, Any]:
    """An element's children as the JSON reply has them. Below the top, each tag gives a list."""
    fields: dict[str, Any] = {}
    for child in element:
        tag = local_name(child)
        is_nested = len(child) and tag not in _PROSE and depth < _DEEPEST_FIELD
        value = _fields(child, depth + 1) if is_nested else exact_text(child).strip()
        if depth == 1:
            fields[tag] = value
        else:
            fields.setdefault(tag, []).append(value)
    return fields
