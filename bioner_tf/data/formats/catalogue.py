"""The formats by name, and the file names that stand for them."""

import importlib
import os
from types import ModuleType

from bioner_tf.core.errors import BionerError

# Each format is a module of its name, in one of these folders.
_FOLDERS = {
    "prose": ("text", "html", "terminal"),
    "json_records": ("jsonl", "json", "label-studio", "doccano", "prodigy", "huggingface"),
    "tables": ("csv", "tsv", "xlsx", "xls", "parquet"),
    "corpora": ("conll", "pubtator", "bioc-xml", "bioc-json", "brat"),
    "literature": (
        *("pubmed-xml", "medline", "pubmed-text", "jats", "europepmc-json", "europepmc-xml"),
        *("ris", "bibtex", "wos"),
    ),
}
_FOLDER_OF = {format: folder for folder, formats in _FOLDERS.items() for format in formats}
_ONLY_READ = ("text", "json", "xls", *_FOLDERS["literature"])
READABLE = tuple(format for format in _FOLDER_OF if format not in ("html", "terminal"))
WRITABLE = tuple(format for format in _FOLDER_OF if format not in _ONLY_READ)
# Their `read` gets a stream that can seek, and their `write` yields bytes.
BINARY = ("xlsx", "xls", "parquet")

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
SUFFIXES = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".conll", ".iob", ".iob2", ".bio", ".iobes"), "conll"),
    **dict.fromkeys((".nbib", ".medline"), "medline"),
    **dict.fromkeys((".bib", ".bibtex"), "bibtex"),
    **dict.fromkeys((".html", ".htm"), "html"),
    ".ris": "ris",
    ".ciw": "wos",
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".xls": "xls",
    ".parquet": "parquet",
    ".pubtator": "pubtator",
    ".xml": "bioc-xml",
    ".json": "bioc-json",
    ".ann": "brat",
    ".nxml": "jats",
}


def format_module(format: str, known: tuple[str, ...]) -> ModuleType:
    """Import a format on first use, so that nobody waits for another format's libraries.

    The module's `read(stream, name, options)` gets UTF-8 bytes, and yields a document or a
    BionerError for each record. Its `write(documents)` yields text. Those of a format in `BINARY`
    get the file's own bytes, and yield bytes.

    Args:
        format: the format's name.
        known: `READABLE` or `WRITABLE`.
    """
    if format not in known:
        raise BionerError(f"{format!r} is not a format here; choose from {', '.join(known)}")
    return importlib.import_module(f"{__package__}.{_FOLDER_OF[format]}.{format.replace('-', '_')}")


def needs_tokens(format: str) -> bool:
    """Whether documents need their `sentences` to be written in this format."""
    return format in ("conll", "huggingface")


def split_name(name: str) -> tuple[str, str]:
    """A file's stem and its lower-case suffix, looking through `.gz`, `.bz2`, `.xz` and `.zst`."""
    # This runs several times for each file, and pathlib takes ten times as long.
    stem, suffix = os.path.splitext(os.path.basename(name))  # noqa: PTH119, PTH122
    if suffix.lower() in COMPRESSION_SUFFIXES:
        stem, suffix = os.path.splitext(stem)  # noqa: PTH122
    return stem, suffix.lower()
