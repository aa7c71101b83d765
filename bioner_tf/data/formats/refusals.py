"""Files that hold no plain prose, and what to do with each. Read as text, they would mislead."""

import re

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.catalogue import split_name

_WORD = "is a Word or OpenDocument text; convert it first, as in: pandoc -t plain --wrap=none"
_ARCHIVE = "is an archive; unpack it, and name the folder"
_BY_CONTENT = {
    rb"\s*%PDF-": "is a PDF; extract its text first, as with pdftotext, or fetch its JATS XML",
    rb"\s*\{\\rtf": "is RTF; save it as plain text, or convert it: pandoc -t plain --wrap=none",
    rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis\.opendocument\.spreadsheet": (
        "is an OpenDocument spreadsheet; save it as .xlsx or .csv"
    ),
    rb"PK\x03\x04(.*word/(_rels/)?document|.{26}mimetypeapplication/vnd\.oasis\.\w+\.text)": _WORD,
    rb".{257}ustar[\0 ]|7z\xbc\xaf\x27\x1c|Rar!\x1a\x07": _ARCHIVE,
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "is a picture; give its text instead",
}
_BY_SUFFIX = {".doc": "is a Word file; save it as plain text", ".docx": _WORD, ".zip": _ARCHIVE}
# Two fields that every bibliographic export has, as EndNote, RefWorks, Ovid, Cochrane, Embase and
# their like tag them.
_TITLE_TAG = re.compile(r"\n(?:%T |(?:TI|T1)(?: +-|:)? |\"?TITLE(?:\s*$|\",))", re.M)
_OTHER_TAG = re.compile(r"\n(?:%[0AX] |(?:AU|A1|AB)(?: +-|:)? |\"?AUTHOR NAMES\b)")


def refuse_other_programs(name: str, head: bytes) -> None:
    """Raise a BionerError for a PDF, a word processor's file, an archive or a picture.

    Args:
        name: the file's name.
        head: its first bytes.
    """
    for start, advice in _BY_CONTENT.items():
        if re.match(start, head, re.S):
            raise BionerError(advice, name)
    if b"\0" in head and (advice := _BY_SUFFIX.get(split_name(name)[1], "")):
        raise BionerError(advice, name)


def refuse_tagged_export(name: str, text: str) -> None:
    """Raise a BionerError for references in a tagged layout that has no reader here.

    Args:
        name: the file's name.
        text: its start, which no reader has recognised.
    """
    if _TITLE_TAG.search(f"\n{text}") and _OTHER_TAG.search(f"\n{text}"):
        raise BionerError(
            "is a tagged export of a kind that is not read; export it as RIS, BibTeX or CSV "
            "(or give --format text to tag all of it)",
            name,
        )
