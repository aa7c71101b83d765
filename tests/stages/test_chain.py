import dataclasses
import json
import shutil
import threading

import pytest
import requests

from bioner_tf import Abbreviation, Tagger
from bioner_tf.cli.main import main
from bioner_tf.serving.app import create_app
from bioner_tf.serving.listener import listen, make_server, url_of
from bioner_tf.stages import chain

TEXT = "IL-2 is made by T cells."
SHOWN = [{"short": [0, 4], "long": [16, 23]}]


def toy_stage(documents):
    """Takes a document's first entity for an abbreviation of its second."""
    return [
        dataclasses.replace(d, abbreviations=(Abbreviation(*(e.pieces[0] for e in d.entities)),))
        for d in documents
    ]


@pytest.fixture(autouse=True)
def with_toy_stage(monkeypatch):
    run = chain.Chain.__call__
    monkeypatch.setattr(chain.Chain, "__call__", lambda *given: toy_stage(run(*given)))


def test_a_new_stage_shows_in_python(trained_folder):
    (document,) = Tagger.load(trained_folder).tag(TEXT)
    assert document.abbreviations == (Abbreviation((0, 4), (16, 23)),)


def test_a_new_stage_shows_in_the_command(trained_folder, capsys):
    assert main(["tag", f"--model={trained_folder}", f"--text={TEXT}"]) == 0
    assert json.loads(capsys.readouterr().out)["abbreviations"] == SHOWN


def test_a_new_stage_shows_over_http(export):
    with listen("127.0.0.1", 0) as listener:
        server = make_server(create_app(export), listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            answer = requests.post(f"{url_of(listener)}/tag", json={"texts": [TEXT]}, timeout=60)
        finally:
            server.should_exit = True
            thread.join()
    assert answer.json()[0]["abbreviations"] == SHOWN


def test_a_new_stage_shows_in_a_bulk_job(trained_folder, tmp_path):
    model = shutil.copytree(trained_folder, tmp_path / "model")  # A worker remembers its last one.
    (tmp_path / "a.txt").write_text(TEXT)
    command = ["bulk", f"--model={model}", f"--output={tmp_path}/out", f"{tmp_path}/a.txt"]
    assert main([*command, "--runner=FnApiRunner"]) == 0
    (output,) = (tmp_path / "out").glob("*.jsonl")
    assert json.loads(output.read_bytes())["abbreviations"] == SHOWN
