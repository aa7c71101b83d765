import dataclasses
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from bioner_tf.cli.main import main

RECORD = "1|t|IL-2\n1|a|\n1\t0\t4\tIL-2\tGene\t-\n\n"


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "a.txt").write_text(RECORD)
    return str(tmp_path / "a.txt")


def test_jsonl_is_the_default(corpus, capsys):
    assert main(["convert", corpus]) == 0
    assert json.loads(capsys.readouterr().out)["entities"][0]["label"] == "Gene"


def test_through_another_format_and_back(corpus, tmp_path, capsys):
    assert main(["convert", corpus, "--output", str(tmp_path / "a.xml")]) == 0
    assert main(["convert", "--to", "pubtator", str(tmp_path / "a.xml")]) == 0
    assert capsys.readouterr() == (RECORD, "")


def test_running_text_is_tokenised_for_conll(corpus, monkeypatch, capsys):
    def tokenize_documents(documents):
        return (dataclasses.replace(each, sentences=(((0, 4),),)) for each in documents)

    tokenizer = SimpleNamespace(tokenize_documents=tokenize_documents)
    monkeypatch.setitem(sys.modules, "bioner_tf.text.tokenizer", tokenizer)
    assert main(["convert", "--to", "conll", corpus]) == 0
    assert capsys.readouterr().out == "# doc_id = 1\n\nIL-2\tB-Gene\n\n"


def test_refusals(corpus, capsys):
    assert main(["convert", corpus, "--to", "pubtator", "--output", corpus]) == 1
    assert "is one of the inputs" in capsys.readouterr().err
    assert main(["convert", corpus, "--to", "brat"]) == 1
    assert "--output" in capsys.readouterr().err


def test_convert_and_score_load_no_heavy_library(tmp_path, pytestconfig):
    (tmp_path / "a.conll").write_text("a\tB-X\n")
    script = (
        "import sys; from bioner_tf.cli.main import main; path = sys.argv[1];"
        "assert main(['convert', '--to', 'conll', path]) == main(['score', path, path]) == 0;"
        "print({'tensorflow', 'keras', 'numpy', 'lxml', 'rich'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, tmp_path / "a.conll"]
    output = subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True)
    assert output.endswith("set()\n")


def test_sentences_before_a_bad_one_reach_standard_output(tmp_path, capsys):
    (tmp_path / "a.conll").write_text("a\tO\n\nb\tO\n\nc\n")
    assert main(["convert", "--to", "conll", str(tmp_path / "a.conll")]) == 1
    assert capsys.readouterr().out == "a\tO\n\nb\tO\n\n"


@pytest.mark.parametrize("name", ["b.ann", "b.nxml", "b.nbib", "b.xls"])
def test_no_jsonl_goes_under_another_formats_suffix(corpus, tmp_path, capsys, name):
    assert main(["convert", corpus, "--output", str(tmp_path / name)]) == 1
    assert name in capsys.readouterr().err
    assert not (tmp_path / name).exists()
