"""Downloads, and the JNLPBA files that rest on them, against a server on the loopback address."""

import hashlib
import http.server
import io
import multiprocessing
import socket
import tarfile
import threading
import time

import pytest

from bioner_tf.core.errors import BionerError
from experiments.datasets import downloads, jnlpba
from experiments.datasets.downloads import Download
from experiments.paper import queue

ARCHIVES = {jnlpba: ("TRAIN_ARCHIVE", "TEST_ARCHIVE", "TEXT_ARCHIVE"), downloads: ("GLOVE",)}


def tar(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def finished(cache):
    return {path.name for path in cache.iterdir()} - {".unfinished"}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        _, manner, name = self.path.split("/")
        content = self.server.files.get(name, b"")
        if manner == "slow":
            time.sleep(0.5)
        self.send_response({"moved": 301, "gone": 404}.get(manner, 200))
        self.send_header("Location", f"/whole/{name}")
        self.send_header("Content-Length", str(len(content) + (manner == "cut")))
        self.end_headers()
        self.wfile.write(content[::-1] if manner == "altered" else content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, and every address replaced by a local one that refuses connections."""
    monkeypatch.delenv("BIONER_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for module, names in ARCHIVES.items():
            for name in names:
                source = getattr(module, name)
                url = f"http://127.0.0.1:{deaf.getsockname()[1]}/{source.name}"
                monkeypatch.setattr(module, name, source._replace(url=url))
        yield downloads.cache_folder()


@pytest.fixture
def server(monkeypatch):
    def offer(module, constant, content, manner="whole"):
        source = getattr(module, constant)
        server.files[source.name] = content
        url = f"http://127.0.0.1:{server.server_port}/{manner}/{source.name}"
        checksum = source.sha256 and hashlib.sha256(content).hexdigest()
        monkeypatch.setattr(module, constant, Download(url, checksum))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.offer = {}, [], offer
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_follows_a_redirect_and_downloads_once(server, capfd):
    server.offer(downloads, "GLOVE", b"vectors", "moved")
    assert downloads.glove_file().read_bytes() == b"vectors"
    assert downloads.glove_file().name == "glove.840B.300d.zip"
    assert server.requests == ["/moved/glove.840B.300d.zip", "/whole/glove.840B.300d.zip"]
    assert capfd.readouterr() == ("", "")


def test_a_terminal_sees_what_is_downloaded(server, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    server.offer(downloads, "GLOVE", b"vectors")
    downloads.glove_file()
    shown = capsys.readouterr().err
    assert f"downloading {downloads.GLOVE.name}" in shown
    assert "100%" in shown


@pytest.mark.parametrize(
    ("manner", "cause"), [("cut", "cut off"), ("altered", "checksum"), ("gone", "answered.*404")]
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(server, cache, manner, cause):
    server.offer(downloads, "GLOVE", b"vectors", manner)
    with pytest.raises(BionerError, match=cause):
        downloads.glove_file()
    assert not finished(cache)
    server.offer(downloads, "GLOVE", b"vectors")
    assert downloads.glove_file().read_bytes() == b"vectors"


@pytest.mark.parametrize(
    ("find", "advice"),
    [
        (downloads.glove_file, r"save \S+ as \$BIONER_DATA/vectors/glove.840B.300d.zip"),
        (jnlpba.train_file, r"unpack \S+Genia4ERtraining.tar.gz into \$BIONER_DATA/jnlpba"),
        (lambda: jnlpba.text_folder("test"), r"as \$BIONER_DATA/jnlpba-text/test.tar.gz"),
    ],
)
def test_says_what_to_put_where(monkeypatch, tmp_path, find, advice):
    with pytest.raises(BionerError, match=f"cannot be reached.*{advice}"):
        find()
    monkeypatch.setenv("BIONER_DATA", str(tmp_path))
    with pytest.raises(BionerError, match=f"no such file.*{advice}"):
        find()


def test_reproduce_takes_stanfords_file_or_names_the_stand_in(server, tmp_path, monkeypatch):
    server.offer(jnlpba, "TRAIN_ARCHIVE", tar({"Genia4ERtask2.iob2": b"a"}))
    server.offer(jnlpba, "TEST_ARCHIVE", tar({"Genia4EReval2.iob2": b"c"}))
    plan, started = [queue.Run("glove-blstm", 1, 1, None, tmp_path)], []
    monkeypatch.setattr(queue, "_run_all", lambda runs, _: started.extend(runs))
    with pytest.raises(BionerError, match=r"reached.*run: make reproduce VECTORS=stand-in$"):
        queue.finish(plan)
    assert not started
    server.offer(downloads, "GLOVE", b"vectors")
    queue.finish(plan)
    assert (started, server.requests[-1]) == (plan, "/whole/glove.840B.300d.zip")


def test_the_corpus_and_its_scorer_come_from_the_archives(server):
    server.offer(jnlpba, "TRAIN_ARCHIVE", tar({"Genia4ERtask2.iob2": b"a", "evalIOB2.pl": b"b"}))
    server.offer(jnlpba, "TEST_ARCHIVE", tar({"Genia4EReval2.iob2": b"c"}))
    assert jnlpba.official_scorer() is None
    for _ in range(2):
        paths = jnlpba.train_file(), jnlpba.official_scorer(), jnlpba.test_file()
        assert [path.read_text() for path in paths] == ["a", "b", "c"]
    assert len(server.requests) == 2


def test_an_archive_cannot_write_outside_its_folder(server, cache):
    server.offer(jnlpba, "TEST_ARCHIVE", tar({"../stray": b""}))
    with pytest.raises(BionerError, match="damaged"):
        jnlpba.test_file()
    assert finished(cache) == {"Genia4ERtest.tar.gz"}


def test_two_processes_at_once(server, cache):
    server.offer(jnlpba, "TEST_ARCHIVE", tar({"Genia4EReval2.iob2": b"c"}), "slow")
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        folders = pool.starmap(downloads.download_folder, [(jnlpba.TEST_ARCHIVE, "")] * 2, 1)
    assert [(folder / "Genia4EReval2.iob2").read_text() for folder in folders] == ["c", "c"]
    assert finished(cache) == {"Genia4ERtest", "Genia4ERtest.tar.gz"}
    assert len(server.requests) == 1


def test_downloaded_text_is_checked_file_by_file(server, monkeypatch):
    top = f"jnlpba-{jnlpba.TEXT_ARCHIVE.name.removesuffix('.tar.gz')}/standoff"
    files = {f"{top}/{part}/1.txt": b"IL-2" for part in ("train", "test")}
    server.offer(jnlpba, "TEXT_ARCHIVE", tar(files))
    monkeypatch.setitem(jnlpba.TEXT_SHA256, "test", hashlib.sha256(b"1.txt\0IL-2\0").hexdigest())
    assert (jnlpba.text_folder("test") / "1.txt").read_text() == "IL-2"
    with pytest.raises(BionerError, match="differ from the published ones"):
        jnlpba.text_folder("train")
    assert len(server.requests) == 1


def test_provided_text_is_unpacked_into_the_cache(monkeypatch, tmp_path, cache):
    monkeypatch.setenv("BIONER_DATA", str(tmp_path))
    archive = tmp_path / "jnlpba-text/test.tar.gz"
    archive.parent.mkdir()
    for text in (b"old", b"new"):
        archive.write_bytes(tar({"test/1.txt": text}))
        assert (jnlpba.text_folder("test") / "1.txt").read_bytes() == text
    assert jnlpba.text_folder("test").is_relative_to(cache)
    for content, cause in [(tar({"1.txt": b""}), "no folder test"), (tar({})[:20], "cut off")]:
        archive.write_bytes(content)
        with pytest.raises(BionerError, match=cause):
            jnlpba.text_folder("test")


def test_the_reference_data_folder(shared, monkeypatch):
    monkeypatch.setenv("BIONER_DATA", str(shared / "data"))
    assert jnlpba.train_file().read_text().count("###MEDLINE:") == 2000
    assert jnlpba.test_file().read_text().count("###MEDLINE:") == 404
    assert len(list(jnlpba.text_folder("test").glob("*.ann"))) == 404
