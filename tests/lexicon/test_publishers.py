"""Downloads, from a server on the loopback address that acts as the publishers' do."""

import datetime
import http.server
import threading
from email.utils import formatdate, parsedate_to_datetime

import pytest

from bioner_tf.cli.main import main
from bioner_tf.lexicon import publishers, version_of
from bioner_tf.lexicon.index import Lexicon

YEAR = datetime.date.today().year


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path[1:]
        modified, content = formatdate(server.modified, usegmt=True), server.files.get(name, b"")
        since, start = self.headers["If-Modified-Since"], 0
        status = 200 if name in server.files else 404
        if since and parsedate_to_datetime(since).timestamp() >= server.modified:
            status, content = 304, b""
        elif server.resumes and self.headers["If-Range"] == modified:
            status, start = 206, int(self.headers["Range"][6:-1])
        server.answers.append((name, status))
        self.send_response(status)
        self.send_header("Last-Modified", modified)
        self.send_header("Content-Length", str(len(content) - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.end_headers()
        self.wfile.write(content[start : server.cut.pop(0) if server.cut and content else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(published, monkeypatch):
    """It breaks off its next answers at the offsets in `cut`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        names = {n: n for n in published} | {f"{n}.gz": n + "{year}.gz" for n in ("desc", "supp")}
        server.files = {names[n].format(year=YEAR): p.read_bytes() for n, p in published.items()}
        server.answers, server.cut, server.modified, server.resumes = [], [], 1e9, True
        addresses = [f"http://127.0.0.1:{server.server_port}/{name}" for name in names.values()]
        monkeypatch.setattr(publishers, "ADDRESSES", addresses)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def statuses(server, name="mondo.obo"):
    return [status for own, status in server.answers if own == name]


def test_it_downloads_once_and_later_only_what_changed(server, cache, lexicon, capsys):
    assert main(["lexicon"]) == main(["lexicon"]) == 0
    assert (version_of(cache), capsys.readouterr().err) == (version_of(lexicon), "")
    assert statuses(server, f"desc{YEAR}.gz") == [200, 304]
    server.files["mondo.obo"] += b"\n[Term]\nid: MONDO:9\nname: new pox\nxref: OMIM:999009\n"
    server.modified += 60
    assert main(["lexicon"]) == 0
    assert Lexicon(cache).labels["Disease"] == Lexicon(lexicon).labels["Disease"] + 1


def test_a_terminal_sees_progress(server, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert main(["lexicon"]) == 0
    shown = capsys.readouterr().err
    assert all(each in shown for each in ("downloading mondo.obo", "reading", "100%"))


@pytest.mark.parametrize(("resumes", "expected"), [(True, [200, 206, 206]), (False, [200] * 3)])
def test_a_broken_connection_is_taken_up(server, cache, lexicon, resumes, expected):
    server.cut, server.resumes = [50, 100], resumes
    assert main(["lexicon"]) == 0
    assert (statuses(server), version_of(cache)) == (expected, version_of(lexicon))


@pytest.mark.parametrize(("later", "status"), [(0, 206), (60, 200)])
def test_the_next_run_goes_on_unless_the_file_changed(
    server, cache, lexicon, capsys, later, status
):
    server.cut = [50, 50]
    assert main(["lexicon"]) == 1
    assert "cut off; run this again" in capsys.readouterr().err
    server.modified += later
    assert main(["lexicon"]) == 0
    assert (statuses(server)[-1], version_of(cache)) == (status, version_of(lexicon))


@pytest.mark.parametrize(("content", "fault"), [(None, "404"), (b"<html>Sorry", "no vocabulary")])
def test_a_failed_download_leaves_the_old_lexicon(server, cache, lexicon, capsys, content, fault):
    assert main(["lexicon"]) == 0
    server.modified += 60
    del server.files["cellosaurus.txt"]
    server.files |= {"cellosaurus.txt": content} if content else {}
    assert main(["lexicon"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert fault in line
    assert "cellosaurus.txt" in line
    assert version_of(cache) == version_of(lexicon)


def test_a_data_folder_means_no_download(server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BIONER_DATA", str(tmp_path))
    assert main(["lexicon"]) == 1
    assert "unset BIONER_DATA" in capsys.readouterr().err
    assert not server.answers


def test_own_files_alone_or_with_the_standard_ones(server, cache, tmp_path):
    (tmp_path / "a.csv").write_text("id,name\n1,aspirin\n")
    assert main(["lexicon", f"Drug={tmp_path / 'a.csv'}"]) == 0
    assert not server.answers
    assert main(["lexicon", "--standard", f"Drug={tmp_path / 'a.csv'}"]) == 0
    assert Lexicon(cache).labels.keys() > {"Drug", "Gene"}
