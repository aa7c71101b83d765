"""Stream the records of an XML file safely, and gather their text."""

import html
import io
import re
from collections.abc import Iterator
from typing import IO, Any, cast

from lxml import etree

from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats.common.streams import MAX_RECORD_SIZE, too_large

Element = Any

_CHUNK = 1 << 16
# XML allows nothing before its declaration. Moved behind it, blank lines still count.
_LATE_DECLARATION = re.compile(rb"\A(\s+)(<\?xml[^>]*>)")


def elements(stream: IO[bytes], name: str, *tags: str) -> Iterator[Element]:
    """Yield each element with one of the tags, in any namespace, and then free it.

    Args:
        stream: the file's bytes.
        name: the file's name, for errors.
        tags: the names of the elements that are records.
    """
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
        # Where a file is cut off, the parser closes the unfinished record as if it were whole.
        for _, element in () if fault and not chunk else parser.read_events():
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
    """An element's tag without its namespace."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def exact_text(element: Element | None) -> str:
    """All the text in an element, white space included."""
    if element is None:
        return ""
    return "".join(_texts(element)) if len(element) else element.text or ""


def _texts(root: Element) -> Iterator[str]:
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "end":
            yield "" if element is root else element.tail or ""
        elif element.tag is etree.Entity:
            # The DTD that defines names like `&alpha;` is not loaded, but HTML has them too.
            yield html.unescape(element.text)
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
