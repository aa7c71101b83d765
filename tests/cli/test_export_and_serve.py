import socket

import pytest
import requests

from bioner_tf.cli.main import main
from bioner_tf.export.loading import Export
from bioner_tf.model.folder import save_model
from bioner_tf.training.initial import initial_model
from experiments.harness.server import running_server


def test_the_plainest_variant_exports_quietly_too(tiny_job, tmp_path, capfd):
    save_model(initial_model(tiny_job("paper", "blstm")), tmp_path / "model")
    capfd.readouterr()
    assert main(["export", f"--model={tmp_path}/model", f"--output={tmp_path}/export"]) == 0
    assert capfd.readouterr() == (f"{tmp_path}/export/1\n", "")
    inputs = {"tokens": [["IL-2", "binds"]], "lengths": [2]}
    ids = Export(tmp_path / "export/1").call("ids_32", inputs)
    assert ids["owners"][0, :3].tolist() == [0, 1, -1]


def test_serve_takes_a_model_folder_and_leaves_no_files(
    trained_folder, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with running_server(str(trained_folder)) as server:
        assert server.url.startswith("http://127.0.0.1:")
        body = {"texts": ["IL-2 is made by T cells."]}
        (document,) = requests.post(f"{server.url}/tag", json=body, timeout=60).json()
        assert not list(tmp_path.glob("bioner-*"))
    assert [entity["text"] for entity in document["entities"]] == ["IL-2", "T cells"]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("port", [None, 70_000])
def test_a_port_that_cannot_be_had_is_one_line(port, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", f"--port={port or taken.getsockname()[1]}"]) == 1
    assert capsys.readouterr().err.endswith("choose another --host or --port\n")
