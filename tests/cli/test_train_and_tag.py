import json
import subprocess
import sys

import pytest

from bioner_tf.cli.main import main
from bioner_tf.core.config import TrainConfig
from bioner_tf.data.formats import read_inputs

SENTENCE = "We found NF-κB in resting T cells."


def bioner(capsys, *arguments):
    status = main([str(argument) for argument in arguments])
    return status, *capsys.readouterr()


def test_a_corpus_without_o_trains_on_its_own_labels_and_vectors(tmp_path, capsys):
    corpus, vectors, model = tmp_path / "own.conll", tmp_path / "own.vec", tmp_path / "model"
    corpus.write_text("HeLa I-cell-line\ncells I-cell-line\n\nactin U-gene\n\n" * 100)
    vectors.write_text("2 2\nHeLa 1 0\nactin 0 1\n")
    command = ["train", "--train", corpus, "--vectors", vectors, "--output", model]
    command += ["--variant", "glove-blstm-crf", "--recipe", "paper", "--epochs", 6]
    status, out, _ = bioner(capsys, *command)
    assert status == 0
    assert "validation F1 100.00" in out
    assert "own.vec, covering 67% of the tokens" in out
    scores = json.loads(bioner(capsys, "evaluate", "--model", model, corpus, "--json")[1])
    assert {label: own["exact"] for label, own in scores["labels"].items()} == {
        "cell-line": 100,
        "gene": 100,
    }
    status, _, error = bioner(capsys, *command, "--seed", 2)
    assert status == 1
    assert "another run (seed 1, not 2)" in error


def test_fine_tuning_looks_new_words_up_as_the_parent_does(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fillers = "".join(f"w{number} 0\n" for number in range(TrainConfig.frequent_words))
    (tmp_path / "v.txt").write_text(f"{fillers}zika 1\n")
    (tmp_path / "old.conll").write_text("a B-x\n\nb B-x\n")
    (tmp_path / "new.conll").write_text("Zika B-x\n\nb B-x\n")
    command = ["train", "--vectors=v.txt", "--epochs=1"]
    bioner(capsys, *command, "--train=old.conll", "--variant=glove-blstm", "--output=old")
    command += ["--train=new.conll", "--from=old", "--recipe=paper"]
    assert "name another --output" in bioner(capsys, *command, "--output=old/")[2]
    assert "covering 50%" in bioner(capsys, *command, "--output=new")[1]


def test_fine_tuning_onto_a_new_label_from_running_text(trained_folder, tmp_path, capsys):
    line = {"text": "We found aspirin.", "entities": [{"start": 9, "end": 16, "label": "drug"}]}
    (tmp_path / "drugs.jsonl").write_text((json.dumps(line) + "\n") * 400)
    model = tmp_path / "model"
    command = ["train", "--train", tmp_path / "drugs.jsonl", "--from", trained_folder]
    assert (
        bioner(capsys, *command, "--output", model, "--strategy", "mirrored", "--epochs", 2)[0] == 0
    )
    assert json.loads((model / "vocabulary.json").read_text())["labels"] == ["drug"]
    shape = json.loads((model / "model.json").read_text())["config"]
    assert shape["word_units"] == 12  # the parent's, not the recipe's
    assert bioner(capsys, "tag", "--model", model, "--text", "We found aspirin.")[0] == 0


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "bad.conll"),
        ("a O\nb\nc B-x\n", [], "bad.conll:2"),
        ("a B-x\nb O\nc X-y\n", [], "bad.conll:3"),
        ("a B-x\n\nb B-x\n", ["--epochs", 0], "epochs must be at least 1"),
        ("a B-x\n\nb B-x\n", ["--vectors", "absent.txt"], "absent.txt"),
        ("a B-x\n\nb B-x\n", ["--variant", "blstm", "--vectors", "v.txt"], "leave out --vectors"),
        ("a B-x\n\nb B-x\n", ["--from", "absent"], "no model.json here"),
        ("a B-x\n\nb B-x\n", ["--strategy", "tpu"], "no TPU"),
    ],
)
def test_bad_training_input_is_one_line_and_leaves_nothing(
    tmp_path, capsys, content, options, message
):
    (tmp_path / "bad.conll").write_text(content)
    command = ["train", "--train", tmp_path / "bad.conll", "--output", tmp_path / "model"]
    status, out, error = bioner(capsys, *command, *options)
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert message in error
    assert not (tmp_path / "model").exists()


def test_tagging_from_a_pipe_says_nothing_else(trained_folder):
    command = [sys.executable, "-m", "bioner_tf", "tag", "--model", trained_folder]
    done = subprocess.run(command, input=SENTENCE.encode(), capture_output=True, check=True)
    assert done.stderr == b""
    document = json.loads(done.stdout)
    assert document["text"] == SENTENCE
    assert [(e["start"], e["end"], e["label"], e["text"]) for e in document["entities"]] == [
        (9, 14, "protein", "NF-κB"),
        (26, 33, "cell_type", "T cells"),
    ]


def test_text_in_place_of_a_file_is_pointed_to_its_option(capsys):
    assert "put --text before it" in bioner(capsys, "tag", SENTENCE * 20)[2]


def test_a_command_does_not_wait_for_libraries_that_keras_can_do_without(trained_folder):
    script = (
        "import sys; from bioner_tf.cli.main import main; assert main() == 0;"
        "print([name for name in ('matplotlib', 'scipy', 'sklearn') if sys.modules.get(name)])"
    )
    command = [sys.executable, "-c", script, "tag", "--model", trained_folder, "--text", SENTENCE]
    assert subprocess.check_output(command).endswith(b"}\n[]\n")


def test_tagging_into_the_same_format_keeps_the_annotations(trained_folder, tmp_path, capsys):
    source, output = tmp_path / "in.pubtator", tmp_path / "out.pubtator"
    source.write_text("7|t|p50 binds CD4.\n7|a|\n7\t4\t9\tbinds\tEvent\tE1\n7\tBind\tE1\tE1\n")
    assert bioner(capsys, "tag", "--model", trained_folder, source, "--output", output)[0] == 0
    assert "7\tBind\tE1\tE1\n" in output.read_text()
    assert [entity.text for entity in next(read_inputs(output)).entities] == [
        "p50",
        "binds",
        "CD4",
    ]


def test_evaluation_counts_what_the_tagger_cannot_find(trained_folder, tmp_path, capsys):
    entities = [{"start": 9, "end": end, "label": "protein"} for end in (11, 14)]
    (tmp_path / "gold.jsonl").write_text(json.dumps({"text": SENTENCE, "entities": entities}))
    command = ["evaluate", "--model", trained_folder, tmp_path / "gold.jsonl", "--json"]
    _, out, error = bioner(capsys, *command, "--errors", tmp_path / "errors.html")
    assert json.loads(out)["overall"]["recall"] == 0.5
    assert "1 of 2 gold entities" in error
    assert "T cells" in (tmp_path / "errors.html").read_text("utf-8")
