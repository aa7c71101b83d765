"""BioC XML."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from lxml import etree

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.json_values import as_text
from bioner_tf.data.formats.common.losses import unheld
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, attempt, origin_of
from bioner_tf.data.formats.common.xml_elements import Element, elements, exact_text, local_name
from bioner_tf.data.formats.corpora import bioc
from bioner_tf.data.formats.corpora.bioc_layout import Node

# What each element holds after its infons, in the order of BioC's DTD.
_CONTENT = {
    "document": ("passage", "annotation", "relation"),
    "passage": ("offset", "text", "sentence", "annotation", "relation"),
    "sentence": ("offset", "text", "annotation", "relation"),
    "annotation": ("location", "text"),
    "relation": ("node",),
    "location": (),
    "node": (),
}
_ATTRIBUTES = {
    "annotation": ("id",),
    "relation": ("id",),
    "location": ("offset", "length"),
    "node": ("refid", "role"),
}
# Longer numbers could not be read back from JSON.
_OFFSET = re.compile(r"\s*[-+]?\d{1,18}\s*", re.ASCII)
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document or a fault for each record of the file called `name`."""
    reader, collection = bioc.Reader(), None
    for element in elements(stream, name, "document"):
        if collection is None:
            root = element.getroottree().getroot()
            collection = {key: exact_text(root.find(key)) for key in bioc.COLLECTION_FIELDS}
            collection |= _infons(root, name)
        yield attempt(_document, reader, element, collection, name)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield one collection, a document at a time."""
    started = False
    for document in documents:
        collection, record = bioc.to_record(document)
        if not started:
            yield _opening(collection)
            started = True
        if _NOT_XML.search(document.text):
            origin_of(document).warn("XML cannot hold control characters; wrote spaces instead")
        # XML has no place for keys that BioC lacks, so they become infons.
        record["infons"] = bioc.own_fields(record) | record["infons"]
        yield _markup(_element("document", record))
    yield ("" if started else _opening({})) + "</collection>\n"


def losses(document: Document) -> Iterator[str]:
    """Say what BioC cannot hold of a document."""
    return unheld(document, "bioc-xml")


def _document(reader: bioc.Reader, element: Element, collection: Node, name: str) -> Document:
    record = {"id": exact_text(element.find("{*}id"))} | _node(element, name)
    return reader.to_document(record, collection, Origin(name, element.sourceline))


def _infons(element: Element, name: str) -> Node:
    infons: dict[str, str] = {}
    for infon in element.iterchildren("{*}infon"):
        key, value = infon.get("key", ""), exact_text(infon)
        if infons.get(key, value) != value:
            Origin(name, infon.sourceline).warn(f"the infon {key!r:.80} repeats; the last is kept")
        infons[key] = value
    return {"infons": infons}


def _node(element: Element, name: str) -> Node:
    tag = local_name(element)
    node = {key: element.get(key, "") for key in _ATTRIBUTES.get(tag, ())}
    if _CONTENT[tag]:
        node |= _infons(element, name)
    for part in _CONTENT[tag]:
        children = element.iterchildren(f"{{*}}{part}")
        if part in _CONTENT:
            node[f"{part}s"] = [_node(child, name) for child in children]
        else:
            node[part] = "".join(map(exact_text, children))
    for key in node.keys() & {"offset", "length"}:
        if not _OFFSET.fullmatch(node[key]):
            message = f"this {tag} needs a whole number as its {key}, not {node[key]!r:.40}"
            raise BionerError(f"{message}; write at most 18 digits", name, element.sourceline)
        node[key] = int(node[key])
    return node


def _opening(collection: Node) -> str:
    root = etree.Element("collection")
    for key in bioc.COLLECTION_FIELDS:
        etree.SubElement(root, key).text = _string(collection.get(key))
    _add_infons(root, collection)
    prologue = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    return prologue + _markup(root).removesuffix("</collection>\n")


def _element(tag: str, node: Node) -> Element:
    element = etree.Element(tag, {key: _string(node.get(key)) for key in _ATTRIBUTES.get(tag, ())})
    if tag == "document":
        etree.SubElement(element, "id").text = _string(node["id"])
    _add_infons(element, node)
    for part in _CONTENT[tag]:
        if part in _CONTENT:
            element.extend(_element(part, child) for child in node.get(f"{part}s") or ())
        elif part == "offset":
            etree.SubElement(element, part).text = _string(node.get(part) or 0)
        elif node.get(part) or not node.get("sentences"):
            etree.SubElement(element, part).text = _string(node.get(part))
    return element


def _add_infons(element: Element, node: Node) -> None:
    if isinstance(infons := node.get("infons"), dict):
        for key, value in infons.items():
            etree.SubElement(element, "infon", key=_string(key)).text = _string(value)


def _string(value: Any) -> str:
    """BioC JSON may hold numbers and objects where XML has only text."""
    return _NOT_XML.sub(_space_as_long, as_text(value))


def _space_as_long(character: re.Match[str]) -> str:
    """Offsets may count UTF-8 bytes, and an en space has three."""
    return "\u2002" if character[0] >= "\ufffe" else " "


def _markup(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", pretty_print=True)
