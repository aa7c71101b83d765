"""Stream the records of an XML file safely, and gather their text."""

import html
import io
import re
from collections.abc import Container, Iterator
from typing import IO, Any, cast

from lxml import etree

from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats.streams import MAX_RECORD_SIZE, too_large

Element = Any

_CHUNK = 1 << 16
# XML allows nothing before its declaration. Moved behind it, blank lines still count.
_LATE_DECLARATION = re.compile(rb"\A(\s+)(<\?xml[^>]*>)")
_LAYOUT = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
# These repeat a formula in another notation, or hold an identifier or a bibliography's fields.
_NOT_PROSE = frozenset({"tex-math", "annotation", "annotation-xml", "object-id", "ref-list"})
# JATS's marks of citations and footnotes, which would turn `IL-2` into `IL-23`.
_NOTE_TYPES = frozenset({"bibr", "fn", "table-fn"})
_NOTE_AT_WORD = re.compile(r"(?<=\w)\x01|\x02(?=\w)")


def elements(stream: IO[bytes], name: str, *tags: str) -> Iterator[Element]:
    """Yield each element with one of the tags, in any namespace, and then free it."""
    wanted = [f"{{*}}{tag}" for tag in tags]
    parser = etree.XMLPullParser(
        tag=wanted,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=True,  # The longest document exceeds libxml2's own limit; ours applies instead.
        remove_comments=True,
        remove_pis=True,
    )
    # `read` would drop a chunk's worth of records where gzip data is cut off.
    read = cast(io.BufferedReader, stream).read1
    chunk = _LATE_DECLARATION.sub(rb"\2\1", read(_CHUNK))
    size, is_first = 0, True
    while True:
        fault = None
        try:
            parser.feed(chunk) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            fault = error
        size += len(chunk)
        for _, element in parser.read_events():
            if is_first:  # Only once, since each look copies the DTD.
                _refuse_declared_entities(element, name)
                is_first = False
            yield element
            element.clear(keep_tail=True)
            # What precedes a record inside another belongs to the outer one, which is yet to come.
            if next(element.iterancestors(wanted), None) is None:
                _free_earlier(element)
                size = 0
        if fault:
            cause = " ".join(re.sub(r", line \d+, column \d+$", "", fault.msg).split())
            raise BionerError(
                f"not well-formed XML ({printable(cause):.200}); mend it or fetch it again",
                name,
                fault.lineno or None,
            )
        if size > MAX_RECORD_SIZE:
            raise too_large(name)
        if not chunk:
            return
        chunk = read(_CHUNK)


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def exact_text(element: Element | None) -> str:
    """All the text in an element, white space included."""
    if element is None:
        return ""
    return "".join(_texts(element, (), ())) if len(element) else element.text or ""


def paragraphs(element: Element | None, blocks: Container[str] = ()) -> list[str]:
    """The prose in an element, without its indentation, cut at the borders of `blocks`."""
    text = "" if element is None else "".join(_texts(element, blocks, _NOTE_TYPES))
    text = _NOTE_AT_WORD.sub(" ", text).replace("\1", "").replace("\2", "")
    return [tidy for part in text.split("\0") if (tidy := _LAYOUT.sub(" ", part).strip())]


def _texts(root: Element, blocks: Container[str], notes: Container[str]) -> Iterator[str]:
    """Yield text in order, with U+0 at block borders and U+1, U+2 around notes: XML has none."""
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = local_name(element)
        if tag in blocks:
            yield "\0"
        if tag == "xref" and element.get("ref-type") in notes:
            yield "\1" if event == "start" else "\2"
        if event == "end":
            if element is not root:
                yield element.tail or ""
        elif element.tag is etree.Entity:
            # The DTD that defines names like `&alpha;` is not loaded, but HTML has them too.
            yield html.unescape(element.text)
        elif tag in _NOT_PROSE:
            walk.skip_subtree()
        else:
            yield element.text or ""


def _refuse_declared_entities(element: Element, name: str) -> None:
    declarations = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise BionerError("declares XML entities, which are never expanded; write them out", name)


def _free_earlier(element: Element) -> None:
    for node in (element, *element.iterancestors()):
        while node.getparent() is not None and node.getprevious() is not None:
            del node.getparent()[0]
