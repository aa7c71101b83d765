"""brat standoff: `X.txt` holds the text, and `X.ann` beside it the annotations."""

import itertools
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS, Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.catalogue import split_name
from bioner_tf.data.formats.records import (
    Mention,
    Origin,
    Record,
    annotated,
    best_reading,
    kept_and_new,
    one_line,
    require_utf8,
)
from bioner_tf.data.formats.streams import NumberedLine, line_groups, too_large, unpack, whole_text
from bioner_tf.files.output import atomic_path

_OFFSETS = r"\d{1,12} +\d{1,12}\b"
_SPAN = re.compile(rf"T\S*\s+(\S+)\s+({_OFFSETS}(?: *; *{_OFFSETS})*)(?:\s(.*))?$")
_OTHER_LINE = re.compile(r"(?:[REAMN#]\S*|\*)\s")
_CRLF = re.compile(r"(?<!\r)\r+\n")
_LONGEST_STEM_BYTES = 200


def partner(name: str, suffix: str) -> str | None:
    """The `.txt` or `.ann` file of the pair that a file belongs to, if it exists."""
    stem, own_suffix = split_name(name)
    if own_suffix not in (".txt", ".ann"):
        return None
    paths = (Path(name).with_name(stem + end) for end in (suffix, f"{suffix}.gz", suffix.upper()))
    return next((str(path) for path in paths if path.is_file()), None)


def read(stream: IO[bytes], name: str) -> Iterator[Record]:
    """Read an `.ann` file with the text beside it, or a text that has no annotations."""
    stem, suffix = split_name(name)
    lines: list[NumberedLine] = []
    if suffix != ".ann":
        saved = _saved_text(stream, name)
    elif text_name := partner(name, ".txt"):
        lines = next(line_groups(stream, name, lambda *_: False), [])
        with Path(text_name).open("rb") as file:
            saved = _saved_text(unpack(file, text_name)[1], text_name)
    else:
        raise BionerError(f"its text is missing; put {stem}.txt beside it", name)
    mentions = list(_mentions(lines, name))
    # Tools disagree on whether offsets count a byte-order mark and the CR of a CRLF.
    # A file that was converted twice has two of each.
    plain = saved.lstrip("\ufeff")
    kept = [line for _, line in lines]
    origin = Origin(name, None, "brat", kept, has_extras=len(lines) > len(mentions))
    text = best_reading([plain, _CRLF.sub("\n", plain), saved], mentions, origin)
    yield annotated(stem, text, mentions, origin)


def write_folder(documents: Iterable[Document], folder: Path) -> None:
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
            for suffix, content in ((".txt", text), (".ann", _annotations(document))):
                (draft / f"{stem}{suffix}").write_bytes(content.encode(errors="backslashreplace"))


def label_of(entity: Entity) -> str:
    return "_".join(one_line(entity.label).split()) or "_"


def _saved_text(stream: IO[bytes], name: str) -> str:
    text = whole_text(stream, "utf-8")
    if len(text.removeprefix("\ufeff")) > MAX_DOCUMENT_CHARACTERS:
        raise too_large(name)
    require_utf8(text, name)
    return text


def _mentions(lines: list[NumberedLine], name: str) -> Iterator[Mention]:
    for number, line in lines:
        require_utf8(line, name, number)
        if span := _SPAN.match(line.strip()):
            borders = [int(border) for border in re.findall(r"\d+", span[2])]
            fragments = list(zip(borders[::2], borders[1::2], strict=True))
            yield Mention(fragments, span[1], span[3], number)
        elif re.match(r"\s*T\d", line):
            raise BionerError("write an entity as T1, tab, Type start end, tab, text", name, number)
        elif not _OTHER_LINE.match(line.strip()):
            Origin(name, number).warn("not a brat annotation")


def _annotations(document: Document) -> str:
    kept, new = kept_and_new(document, "brat")
    lines = list(kept or ())
    taken = {line.split()[0] for line in lines}
    free_ids = (f"T{number}" for number in itertools.count(1) if f"T{number}" not in taken)
    for entity, entity_id in zip(new, free_ids, strict=False):
        offsets = ";".join(f"{start} {end}" for start, end in entity.pieces)
        text = " ".join(document.text[start:end] for start, end in entity.pieces)
        lines.append(f"{entity_id}\t{label_of(entity)} {offsets}\t{one_line(text)}")
    return "".join(f"{line}\n" for line in lines)


def _free_stem(document_id: str, uses: Counter[str]) -> str:
    """A file name that stays in the folder, and differs from the others in more than case."""
    safe = re.sub(r"^\.|[^\w.-]", "_", document_id) or "_"
    stem = base = safe.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    while uses[stem.lower()]:
        uses[base.lower()] += 1
        stem = f"{base}-{uses[base.lower()]}"
    uses[stem.lower()] += 1
    return stem
