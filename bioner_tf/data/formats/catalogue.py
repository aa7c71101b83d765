"""The formats by name, and the file names that stand for them."""

import importlib
from pathlib import PurePath
from types import ModuleType

from bioner_tf.core.errors import BionerError

_BOTH = ("jsonl", "csv", "tsv", "conll", "pubtator", "bioc-xml", "bioc-json", "brat")
READABLE = ("text", *_BOTH, "pubmed-xml", "medline", "jats")
WRITABLE = (*_BOTH, "html", "terminal")

SUFFIXES = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".conll", ".iob", ".iob2", ".bio", ".iobes"), "conll"),
    **dict.fromkeys((".nbib", ".medline", ".ris"), "medline"),
    ".csv": "csv",
    ".tsv": "tsv",
    ".pubtator": "pubtator",
    ".xml": "bioc-xml",
    ".json": "bioc-json",
    ".ann": "brat",
    ".nxml": "jats",
    ".html": "html",
}


def format_module(format: str, known: tuple[str, ...]) -> ModuleType:
    """Import a format on first use, so that nobody waits for another format's libraries.

    Its `read(stream, name)` yields a document or a BionerError for each record, and its
    `write(documents)` yields text.
    """
    if format not in known:
        raise BionerError(f"{format!r} is not a format here; choose from {', '.join(known)}")
    return importlib.import_module(f"{__package__}.{format.replace('-', '_')}")


def needs_tokens(format: str) -> bool:
    """Whether documents need their `sentences` to be written in this format."""
    return format == "conll"


def split_name(name: str) -> tuple[str, str]:
    """A file's stem and its lower-case suffix, looking through `.gz`."""
    path = PurePath(name)
    if path.suffix.lower() == ".gz":
        path = PurePath(path.stem)
    return path.stem, path.suffix.lower()
