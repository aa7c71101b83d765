import dataclasses
import io

import pytest

from bioner_tf.core.documents import Entity
from bioner_tf.data.formats import read_stream, write_documents


@pytest.fixture(scope="session")
def read():
    """Read text or bytes as a file of some name."""

    def read(content, name="input", format=None, on_error=None):
        data = content.encode() if isinstance(content, str) else content
        return list(read_stream(io.BytesIO(data), name, format, on_error))

    return read


@pytest.fixture
def written(tmp_path):
    def written(documents, format):
        write_documents(documents, tmp_path / "written", format)
        return (tmp_path / "written").read_text()

    return written


@pytest.fixture(scope="session")
def tagged():
    """Stand in for a tagger that finds the given words."""

    def tagged(document, *words, label="new"):
        starts = [(document.text.index(word), word) for word in words]
        found = [Entity(start, start + len(word), label, word, 0.5) for start, word in starts]
        return dataclasses.replace(document, entities=tuple(found))

    return tagged


@pytest.fixture(scope="session")
def mentions():
    return lambda documents: [(e.text, e.label) for each in documents for e in each.entities]
