"""PubMed's baseline with its update files: find the citations that a later one outdates.

`scan` lists what one file holds, `outdated` compares those lists, and `without` drops the outdated
citations from a file's documents. Only `outdated` needs all files, so the rest can run in parallel.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.catalogue import split_name
from bioner_tf.data.formats.common.options import DEFAULT_OPTIONS, ReadOptions
from bioner_tf.data.formats.common.streams import MAX_RECORD_SIZE, unpack
from bioner_tf.data.formats.recognition import recognise

# A few PMIDs have several versions, each a citation of its own. One number, a key, holds both.
_PMIDS = 10**10
_PMID = re.compile("[0-9]{1,10}")
_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(/?(?:MedlineCitation|BookDocument|Delete(?:Citation|Document)))[\s>]"
    rb"""|PMID(?:\s+Version\s*=\s*["']([1-9]\d{0,3})["'])?\s*>\s*(\d{1,10})\s*(?=<))""",
    re.S,
)
_NLM_NAME = re.compile(r"(?:pubmed|medline)(\d\d)n(\d{4})\.")
_CHUNK = 1 << 20
_PAGE = 1024
_DELETED = -1


class Citations(NamedTuple):
    """The keys of the citations that a file holds, and of those that it deletes."""

    held: Sequence[int] = ()
    deleted: Sequence[int] = ()


def may_be_pubmed(name: str, options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Whether a file is worth a `scan`, by its name and the chosen format alone."""
    return options.format == "pubmed-xml" or (not options.format and split_name(name)[1] == ".xml")


def scan(stream: IO[bytes], name: str, options: ReadOptions = DEFAULT_OPTIONS) -> Citations:
    """List a file's citations and deletions, several times faster than it can be read.

    Another format has none. A damaged file gives those before the damage; reading reports that.

    Args:
        stream: the file's bytes, compressed or not.
        name: the file's name.
        options: as for reading the file.
    """
    held, deleted = array("q"), array("q")
    inside, key = b"", None
    try:
        head, content = unpack(stream, name, options.encoding)
        if (options.format or recognise(name, head)) != "pubmed-xml":
            return Citations()
        for tag, version, pmid in _tags(content.read1):
            if pmid and inside.startswith(b"Delete"):
                deleted.append(_key(pmid, version or 1))
            elif pmid and key is None:  # Later PMIDs in a citation name other papers.
                key = _key(pmid, version or 1)
            elif tag:
                if tag == b"/" + inside and key is not None:
                    held.append(key)
                inside, key = tag, None
    except BionerError:
        pass
    return Citations(held, deleted)


def outdated(names: Sequence[str], citations: Callable[[str], Citations]) -> list[Sequence[int]]:
    """For each file, the keys of its citations that are revised later, or deleted.

    Files count in the order given, but those with names like `pubmed26n0001.xml` by their numbers.

    Args:
        names: the files.
        citations: gives a file's `scan`. It is called once a file, and the result is not kept.
    """
    # For each key, 1 + the index of the file with its last word. Pages of an array take two bytes
    # a PMID, where a dict would take a hundred.
    blank = array("h" if len(names) < 2**15 else "i", [0]) * _PAGE
    pages: defaultdict[int, array[int]] = defaultdict(blank.__copy__)
    versions: defaultdict[int, list[int]] = defaultdict(list)
    result = [array("q") for _ in names]
    for index in reversed(_oldest_first(names)):
        held, deleted = citations(names[index])
        for key in deleted:  # A file's deletions come after its citations.
            page = pages[key // _PAGE]
            page[key % _PAGE] = page[key % _PAGE] or _DELETED
        for key in held:
            page = pages[key // _PAGE]
            if page[key % _PAGE]:
                result[index].append(key)
            else:
                page[key % _PAGE] = index + 1
                if key >= _PMIDS:
                    versions[key % _PMIDS].append(key)
    for pmid, keys in versions.items():
        for key in sorted([pmid, *keys])[:-1]:  # Only the highest version stays.
            if (file := pages[key // _PAGE][key % _PAGE]) > 0:
                result[file - 1].append(key)
    return list(result)


def without(documents: Iterable[Document], keys: Sequence[int]) -> Iterator[Document]:
    """Leave the outdated citations out of one file's documents.

    Args:
        documents: all that the file holds, in order.
        keys: its part of `outdated`. A key listed once drops only the first citation with it.
    """
    left = Counter(keys)
    for document in documents:
        if left and _PMID.fullmatch(document.id):
            key = _key(document.id, document.metadata.get("version", 1))
            if left[key]:
                left[key] -= 1
                continue
        yield document


def outdated_in_files(names: Sequence[str], options: ReadOptions) -> list[Sequence[int]]:
    """`outdated` for local files of any format. A pipe cannot be read twice, so is not scanned.

    Args:
        names: all the inputs.
        options: as for reading them.
    """

    def citations(name: str) -> Citations:
        try:
            with Path(name).open("rb") as stream:
                return scan(stream, name, options)
        except OSError:  # Reading the file reports this.
            return Citations()

    chosen = [i for i, name in enumerate(names) if may_be_pubmed(name, options)]
    chosen = [i for i in chosen if Path(names[i]).is_file()]
    found = outdated([names[i] for i in chosen], citations)
    by_index = dict(zip(chosen, found, strict=True))
    return [by_index.get(index, ()) for index in range(len(names))]


def _oldest_first(names: Sequence[str]) -> list[int]:
    """The files' indices. Those that NLM numbered are sorted among their own places."""
    matches = (_NLM_NAME.match(PurePath(name).name) for name in names)
    numbers = {index: found.groups() for index, found in enumerate(matches) if found}
    moved = dict(zip(numbers, sorted(numbers, key=numbers.__getitem__), strict=True))
    return [moved.get(index, index) for index in range(len(names))]


def _key(pmid: str | bytes, version: int | bytes) -> int:
    return (int(version) - 1) * _PMIDS + int(pmid)


def _tags(read: Callable[[int], bytes]) -> Iterator[tuple[bytes, bytes, bytes]]:
    """The groups of each match of `_TAG`, wherever the chunks happen to end."""
    rest = b""
    while len(rest) < MAX_RECORD_SIZE and (chunk := read(_CHUNK)):
        data, done = rest + chunk, 0
        for found in _TAG.finditer(data):
            if found[0].startswith(b"<!--") and not found[0].endswith(b"-->"):
                rest = found[0]
                break
            done = found.end()
            yield found.groups(b"")  # type: ignore[misc]
        else:
            rest = data[max(done, len(data) - 200) :]
