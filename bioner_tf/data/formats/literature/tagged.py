"""Exports with a two-letter tag before each field and `ER` after each record: RIS and its kin.

rispy's own loop loads a whole file, and drops a record that is cut off. This one does neither.
"""

from collections.abc import Callable, Container, Iterator
from typing import IO

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.records import Origin
from bioner_tf.data.formats.common.streams import MAX_RECORD_SIZE, numbered_lines, too_large

# Each tag's values. Empty ones are left out.
type Tags = dict[str, list[str]]

_UNFINISHED = "this record does not end with an ER line; add one, or export the file again"


def tagged_records(
    stream: IO[bytes],
    name: str,
    parse_line: Callable[[str], tuple[str | None, str]],
    first_tag: str,
    list_tags: Container[str],
) -> Iterator[tuple[Tags, Origin] | BionerError]:
    """Yield each record's fields. Lines between records, such as a provider's name, are skipped.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        parse_line: gives a line's tag and value, or no tag if the line continues a field.
        first_tag: the tag that opens a record.
        list_tags: under these, a line without a tag is one more value, not more of the last.
    """
    fields: list[tuple[str, list[str]]] = []
    origin, size, has_records, has_other_lines = Origin(name), 0, False, False
    for number, line in numbered_lines(stream, name):
        if not line.strip():
            continue
        tag, value = parse_line(line)
        if tag == first_tag and any(earlier == tag for earlier, _ in fields):
            yield origin.error(_UNFINISHED)
            fields = []
        if not fields:
            if tag in (None, "ER"):
                has_other_lines = True
                continue
            origin, size, has_records = Origin(name, number), 0, True
        if (size := size + len(line)) > MAX_RECORD_SIZE:
            raise too_large(name, origin.line)
        if tag == "ER":
            yield _gathered(fields, list_tags), origin
            fields = []
        elif tag:
            fields.append((tag, [value]))
        else:
            fields[-1][1].append(value)
    if fields:
        yield origin.error(_UNFINISHED)
    if has_other_lines and not has_records:
        yield origin.error(f"no line opens a record with {first_tag}; give the file's --format")


def take(tags: Tags, *names: str) -> list[str]:
    """Remove the first of these tags that a record has, and return its values."""
    return next((tags.pop(name) for name in names if name in tags), [])


def _gathered(fields: list[tuple[str, list[str]]], list_tags: Container[str]) -> Tags:
    tags: Tags = {}
    for tag, lines in fields:
        if lines := list(filter(None, lines)):
            tags.setdefault(tag, []).extend(lines if tag in list_tags else [" ".join(lines)])
    return tags
