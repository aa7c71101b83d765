"""brat standoff: `X.txt` holds the text, and `X.ann` beside it the annotations."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS, Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.catalogue import split_name
from bioner_tf.data.formats.common.losses import unheld
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Record, require_utf8
from bioner_tf.data.formats.common.streams import (
    NumberedLine,
    line_groups,
    too_large,
    unpack,
    whole_text,
)
from bioner_tf.data.formats.corpora import brat_lines
from bioner_tf.files.output import atomic_path

_CRLF = re.compile(r"(?<!\r)\r+\n")
_LONGEST_STEM_BYTES = 200


def partner(name: str, suffix: str) -> str | None:
    """The `.txt` or `.ann` file of the pair that a file belongs to, if it exists."""
    stem, own_suffix = split_name(name)
    if own_suffix not in (".txt", ".ann"):
        return None
    paths = (Path(name).with_name(stem + end) for end in (suffix, f"{suffix}.gz", suffix.upper()))
    return next((str(path) for path in paths if path.is_file()), None)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Read an `.ann` file with the text beside it, or a text that has no annotations."""
    stem, suffix = split_name(name)
    lines: list[NumberedLine] = []
    if suffix != ".ann":
        saved = _saved_text(stream, name)
    elif text_name := partner(name, ".txt"):
        lines = next(line_groups(stream, name, lambda *_: False), [])
        with Path(text_name).open("rb") as file:
            saved = _saved_text(unpack(file, text_name, options.encoding).stream, text_name)
    else:
        raise BionerError(f"its text is missing; put {stem}.txt beside it", name)
    # Tools disagree on whether offsets count a byte-order mark and the CR of a CRLF.
    # A file that was converted twice has two of each.
    plain = saved.lstrip("\ufeff")
    yield brat_lines.to_document(stem, [plain, _CRLF.sub("\n", plain), saved], lines, name)


def write_folder(documents: Iterable[Document], folder: Path) -> None:
    """Write a pair of files for each document into a new or empty `folder`, whole or not at all."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BionerError("already exists; write brat to a new or empty folder", folder)
    if folder.resolve() == Path.cwd():  # The shell would stay in the folder that is replaced.
        raise BionerError("is the current folder; name a new one inside it", folder)
    uses: Counter[str] = Counter()
    with atomic_path(folder) as draft:
        draft.mkdir()
        if folder.exists():
            shutil.copymode(folder, draft)
        for document in documents:
            stem = _free_stem(document.id, uses)
            text = document.text.replace("\0", " ")  # A NUL would mark the file as binary.
            for suffix, content in ((".txt", text), (".ann", brat_lines.from_document(document))):
                (draft / f"{stem}{suffix}").write_bytes(content.encode(errors="backslashreplace"))


def losses(document: Document) -> Iterator[str]:
    """Say what brat cannot hold of a document."""
    yield from unheld(document, "brat", "details of relations", "abbreviations", "metadata")
    labels = {each.label for each in document.entities} | {
        each.label for each in document.relations
    }
    if any(brat_lines.as_word(label) != label for label in labels):
        yield "brat's labels cannot hold white space; wrote _ instead"
    for entity in document.entities:
        if len(brat_lines.references(entity)) < max(len(entity.ids), bool(entity.name)):
            yield "brat has no place for a name or an identifier without a prefix such as mesh:"


def _saved_text(stream: IO[bytes], name: str) -> str:
    text = whole_text(stream, "utf-8")
    if len(text.removeprefix("\ufeff")) > MAX_DOCUMENT_CHARACTERS:
        raise too_large(name)
    require_utf8(text, name)
    return text


def _free_stem(document_id: str, uses: Counter[str]) -> str:
    """A file name that stays in the folder, and differs from the others in more than case."""
    safe = re.sub(r"^\.|[^\w.-]", "_", document_id) or "_"
    stem = base = safe.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    while uses[stem.lower()]:
        uses[base.lower()] += 1
        stem = f"{base}-{uses[base.lower()]}"
    uses[stem.lower()] += 1
    return stem
