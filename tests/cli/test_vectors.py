import sys

import pytest

from bioner_tf.cli.main import main
from bioner_tf.text.folding import fold
from bioner_tf.vectors.tables import read_vectors

CORPUS = "NF-κB\tB-protein\nbinds\tO\nDNA\tO\n\nNF-κB\tB-protein\nbinds\tO\n"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.conll").write_text(CORPUS, encoding="utf-8")
    return tmp_path / "corpus.conll"


def test_writes_vectors_for_the_spellings_that_the_tagger_looks_up(capfd):
    settings = ["--dimensions", "4", "--min-count", "2"]
    assert main(["vectors", "--output", "new/v.txt.gz", *settings, "corpus.conll"]) == 0
    vectors = read_vectors("new/v.txt.gz", [], first=10)
    assert vectors.words == (fold("NF-κB"), "binds", "<unk>")
    assert vectors.table.shape == (3, 4)
    assert capfd.readouterr() == ("", "")


def test_running_text_is_tokenised(tmp_path):
    (tmp_path / "abstract.txt").write_text("Cells grow (slowly).")
    assert main(["vectors", "--output", "v.txt", "corpus.conll", "abstract.txt"]) == 0
    assert {"binds", "(", "slowly"} < set(read_vectors("v.txt", [], first=100).words)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--output corpus.conll", "is one of the inputs"),
        ("--output .", "name a text file"),
        ("--output v.zip", "name a text file"),
        ("--output v.txt --window 0", "window must be above 0"),
        ("--output v.txt --x-max nan", "x-max must be above 0"),
        ("--output v.txt --seed -1", "seed must be from 0"),
        ("--output v.txt --min-count 3", "no sentence holds two words"),
        ("--output v.txt absent.txt", "absent.txt: No such file"),
    ],
)
def test_a_fault_is_one_line_and_changes_no_file(corpus, capsys, arguments, message):
    assert main(["vectors", *arguments.split(), "corpus.conll"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert list(corpus.parent.iterdir()) == [corpus]
    assert corpus.read_text(encoding="utf-8") == CORPUS


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "numba", None)
    assert main(["vectors", "--output", "v.txt", "corpus.conll"]) == 1
    assert 'pip install ".[vectors]"' in capsys.readouterr().err
