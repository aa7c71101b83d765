"""Gather the prose of an XML element as a reader sees it: without layout or citation numbers."""

import html
import re
from collections.abc import Container, Iterator

from lxml import etree

from bioner_tf.data.formats.common.xml_elements import Element, exact_text, local_name

_LAYOUT = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
# These repeat a formula in another notation, or hold an identifier or a bibliography's fields.
_NOT_PROSE = frozenset({"tex-math", "annotation", "annotation-xml", "object-id", "ref-list"})
# The `ref-type`s of JATS's citations and footnotes. Some publishers give none.
_NOTE_TYPES = frozenset({"bibr", "ref", "fn", "table-fn", "author-notes", "aff", "corresp", None})
_MARK = re.compile(r"(?:\d++[a-z]?|[a-z]\b|[\s,;*†‡§¶#()\[\]–—−-])*+")
# XML cannot hold U+0 to U+2. Here the first stands at a block's border, the others around a note.
_NOTES = re.compile(r"\x01[^\x02]*\x02(?:\s?[,;–—−-]\s?\x01[^\x02]*\x02)*")
_TEX_BODY = re.compile(r"\\begin\{document\}(.*)\\end\{document\}", re.S)


def paragraphs(element: Element | None, blocks: Container[str] = ()) -> list[str]:
    """The prose in an element.

    Args:
        element: None has no prose.
        blocks: the tags that start and end a paragraph.
    """
    if element is None:
        return []
    text = "".join(_texts(element, blocks)) if len(element) else element.text or ""
    parts = (_NOTES.sub(_set_apart, part) if "\1" in part else part for part in text.split("\0"))
    return [tidy for part in parts if (tidy := _without_layout(part).strip())]


def _without_layout(text: str) -> str:
    has_layout = "  " in text or not text.isprintable()  # Far quicker than the search.
    return _LAYOUT.sub(" ", text) if has_layout else text


def _texts(root: Element, blocks: Container[str]) -> Iterator[str]:
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = local_name(element)
        if tag in blocks:
            yield "\0"
        if event == "end":
            if element is not root:
                yield element.tail or ""
        elif element.tag is etree.Entity:
            yield html.unescape(element.text)
        elif (whole := _replacement(element, tag)) is not None:
            walk.skip_subtree()
            yield whole
        else:
            yield element.text or ""


def _replacement(element: Element, tag: str) -> str | None:
    """What stands for the whole of a note, a formula or a part that is not prose."""
    if _is_note(element, tag):
        return f"\1{exact_text(element)}\2"
    if tag == "math":  # White space between MathML's tokens is only layout.
        return "".join(_formula_tokens(element))
    if tag == "tex-math" and _is_only_notation(element):
        from bioner_tf.data.formats.literature.latex import from_math

        source = exact_text(element)
        return from_math(body[1] if (body := _TEX_BODY.search(source)) else source)
    return "" if tag in _NOT_PROSE else None


def _is_note(element: Element, tag: str) -> bool:
    if tag == "sup" and any(_is_note(child, "xref") for child in element.iterchildren("{*}xref")):
        return bool(_MARK.fullmatch(exact_text(element)))
    return tag == "xref" and element.get("ref-type") in _NOTE_TYPES


def _formula_tokens(math: Element) -> Iterator[str]:
    yield (math.text or "").strip()
    for token in math.iter("{*}mi", "{*}mn", "{*}mo", "{*}mtext", "{*}ms", "{*}mspace"):
        if next(token.iterancestors("{*}annotation-xml"), None) is None:
            text = exact_text(token)
            yield {"mspace": " ", "mtext": text}.get(local_name(token), text.strip())


def _is_only_notation(tex: Element) -> bool:
    parent = tex.getparent()
    is_formula = local_name(parent) in ("inline-formula", "disp-formula", "alternatives")
    return is_formula and parent.find("{*}math") is None


def _set_apart(notes: re.Match[str]) -> str:
    """Keep notes from joining a name: IL-1 with the citation 9 is not IL-19, nor "IL-1 9"."""
    text = notes[0].replace("\1", "").replace("\2", "")
    before = notes.string[max(0, notes.start() - 1) : notes.start()]
    after = notes.string[notes.end() : notes.end() + 1]
    gap = " " if after.isalnum() else ""
    if not _MARK.fullmatch(text):  # A citation by author and year.
        return f"{' ' if before.isalnum() else ''}{text}{gap}"
    if before in ("[", "(") or after == "]":
        return text
    if before.isspace() and not gap and text.strip():
        return text if text.startswith(("[", "(")) else f"[{text}]"
    return gap
