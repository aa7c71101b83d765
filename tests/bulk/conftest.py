import io
import json
import posixpath

import pytest
from apache_beam.io.filesystem import FileMetadata, FileSystem

from bioner_tf.bulk import model
from bioner_tf.cli.main import main

TEXT = "IL-2 gene expression requires NF-κB in T cells."


@pytest.fixture
def write_input(tmp_path):
    """Writes a JSONL file under `in/`, whose ids are its name and a number."""

    def write(name, count=2, tail=""):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps({"id": f"{name}:{i}", "text": TEXT}) + "\n" for i in range(count))
        path.write_text("".join(lines) + tail)
        return path

    return write


@pytest.fixture
def stub_tagger(monkeypatch):
    """Finds nothing, and so needs no model to be loaded and traced."""

    class Stub:
        def tag(self, documents, min_score, labels):
            return iter(documents)

    monkeypatch.setattr(model.StoredModel, "tagger", lambda self: Stub())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def tagged_ids(out):
    def read(folder=out):
        lines = (line for path in folder.glob("*.jsonl") for line in path.read_bytes().splitlines())
        return sorted(json.loads(line)["id"] for line in lines)

    return read


@pytest.fixture
def bulk(out, capsys):
    """Runs the command, and returns its status, stdout and stderr.

    Naming the runner keeps the pipeline in this process, which has TensorFlow loaded.
    """

    def run(*arguments, output=out, beam=("--runner=FnApiRunner",)):
        where = [] if "--output" in arguments else ["--output", str(output)]
        status = main(["bulk", *where, *map(str, arguments), *beam])
        return status, *capsys.readouterr()

    return run


_STORED = {}


class _Upload(io.BytesIO):
    def __init__(self, path):
        super().__init__()
        self._path = path

    def close(self):
        if not self.closed:
            _STORED[self._path] = self.getvalue()
        super().close()


class MemoryFileSystem(FileSystem):
    """An object store without folders, which Beam finds by its being a subclass."""

    join, split = staticmethod(posixpath.join), staticmethod(posixpath.split)
    mkdirs = copy = size = last_updated = checksum = None

    @classmethod
    def scheme(cls):
        return "memory"

    def has_dirs(self):
        return False

    def exists(self, path):
        return path in _STORED

    def metadata(self, path):
        return FileMetadata(path, len(_STORED[path]))

    def _list(self, prefix):
        return [self.metadata(path) for path in list(_STORED) if path.startswith(prefix)]

    def create(self, path, *_):
        return _Upload(path)

    def open(self, path, *_):
        return io.BytesIO(_STORED[path])

    def rename(self, sources, destinations):
        _STORED[destinations[0]] = _STORED.pop(sources[0])

    def delete(self, paths):
        del _STORED[paths[0]]


@pytest.fixture
def bucket():
    """The content of each `memory://` URL."""
    _STORED.clear()
    return _STORED
