"""Keep a command from reading its own standard output, which would go on until the disk is full."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.records import origin_of
from bioner_tf.data.formats.listing import StrPath, has_readable_suffix, input_statuses

_STANDARD_OUTPUT = Path("/dev/stdout")
_DOCUMENTS_BETWEEN_LOOKS = 100


def without_feedback(
    documents: Iterable[Document], inputs: Iterable[StrPath]
) -> Iterator[Document]:
    """Pass documents on to standard output, unless that leads into one of their files.

    `>> input` is refused before anything is written. `| tee input` cannot be seen from here, so it
    is stopped once the input has grown.

    Args:
        documents: what is to be written.
        inputs: the files, folders and patterns that they are read from.
    """
    target = _STANDARD_OUTPUT.stat() if _STANDARD_OUTPUT.is_file() else None
    sizes = {}
    for path, is_named, status in input_statuses(inputs):
        sizes[path] = status.st_size
        # An empty file in a folder is the shell's new one, which is not listed as an input.
        is_read = is_named or (status.st_size and has_readable_suffix(path))
        if target and is_read and os.path.samestat(status, target):
            raise BionerError("is both an input and the output; redirect to another file", path)
    return _until_growth(documents, sizes)


def _until_growth(documents: Iterable[Document], sizes: dict[Path, int]) -> Iterator[Document]:
    last_name = None
    for count, document in enumerate(documents):
        name = origin_of(document).name
        if name != last_name or count % _DOCUMENTS_BETWEEN_LOOKS == 0:
            path = Path(name)
            if path in sizes and path.is_file() and path.stat().st_size > sizes[path]:
                raise BionerError(
                    "grew while it was being read; send the output elsewhere, "
                    "or wait until the file is whole",
                    name,
                )
        last_name = name
        yield document
