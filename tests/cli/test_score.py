import importlib.metadata
import json

import pytest

from bioner_tf.cli.main import main


@pytest.fixture(autouse=True)
def corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold").write_text("a\tB-X\nb\tB-X\n")
    (tmp_path / "predicted").write_text("a\tB-X\nb\tO\n")
    (tmp_path / "other").write_text("a\tO\nc\tO\n")


def test_a_table_or_json(capsys):
    assert main(["score", "gold", "predicted"]) == 0
    assert "100.00  50.00  66.67" in capsys.readouterr().out
    assert main(["score", "gold", "predicted", "--json", "--format", "CoNLL"]) == 0
    assert json.loads(capsys.readouterr().out)["labels"]["X"]["recall"] == 0.5


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["gold", "other"], "bioner: other:2: 'c', where gold:2 has 'b'"),
        (["other", "gold"], "bioner: other: has no entities"),
        (["gold", "typo"], "bioner: typo: No such file"),
    ],
)
def test_faults_take_one_line(capsys, files, message):
    assert main(["score", *files]) == 1
    output = capsys.readouterr()
    assert output.err.startswith(message)
    assert (output.out, output.err.count("\n")) == ("", 1)


def test_gold_that_tagging_kept_does_not_count_as_predicted(tmp_path, capsys):
    entities = [
        {"start": 0, "end": 1, "label": "X"},
        {"start": 2, "end": 3, "label": "Y", "score": 1},
    ]
    (tmp_path / "tagged").write_text(json.dumps({"text": "a b", "entities": entities}))
    assert main(["score", "gold", "tagged"]) == 1
    assert "use `bioner evaluate`" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["jsonl", "pubtator"])
def test_gold_that_cannot_be_told_from_predictions_gets_a_warning(capsys, suffix):
    assert main(["convert", "gold", "--output", f"tagged.{suffix}"]) == 0
    for predicted, warns in ((f"tagged.{suffix}", True), ("./gold", False), ("predicted", False)):
        assert main(["score", "gold", predicted]) == 0
        assert ("holds every gold entity" in capsys.readouterr().err) == warns


def test_the_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"bioner {importlib.metadata.version('bioner-tf')}\n"
