"""Plain text: the whole file is one document."""

from collections.abc import Iterator
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.catalogue import split_name
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import NO_ENTITIES, Origin, Record
from bioner_tf.data.formats.common.streams import whole_text


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield the file as one document, named after the file.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: none applies to this format.
    """
    # Line endings stay as they are, so that offsets index the user's own text.
    yield Document(split_name(name)[0], whole_text(stream), NO_ENTITIES, source=Origin(name))
