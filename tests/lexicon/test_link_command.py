import json
import shutil
import subprocess
import sys

import pytest

from bioner_tf.cli.main import main
from bioner_tf.core.concepts import concept_keys
from bioner_tf.data.formats import read_inputs
from bioner_tf.files.parts import write_parts
from bioner_tf.files.stored import BUNDLED
from bioner_tf.lexicon.learnt import PART, Lessons, learnt_part

RECORD = (
    "1|t|p53 in long QT syndrome (LQTS)\n1|a|A heart\n"
    "1\t0\t3\tp53\tGeneOrGeneProduct\t{gene}\n"
    "1\t25\t29\tLQTS\tDiseaseOrPhenotypicFeature\t{disease}\n"
    "1\tAssociation\t{gene}\t{disease}\tNovel\n\n"
)


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "a.pubtator").write_text(RECORD.format(gene=1, disease="D000001"))
    return str(tmp_path / "a.pubtator")


@pytest.fixture
def model(tmp_path):
    """All that linking reads of a model that has learnt one name."""
    lessons = Lessons({"p53": {"ncbigene:7157": 1}}, weights_alone={"seen: step 1": 5.0})
    (folder := tmp_path / "model").mkdir()
    fields = write_parts(["link"], {PART: learnt_part({"Gene": lessons})}, folder)
    manifest = json.loads((BUNDLED / "model.json").read_text()) | fields | {"format_version": 5}
    (folder / "model.json").write_text(json.dumps(manifest))
    return f"--model={folder}"


def test_relations_follow_their_mentions_and_tensorflow_stays_out(corpus, lexicon):
    script = "import sys, bioner_tf.cli.main as m; m.main(); assert 'tensorflow' not in sys.modules"
    options = ["--model=jnlpba", f"--lexicon={lexicon}", "--to=pubtator"]
    done = subprocess.run(
        [sys.executable, "-c", script, "link", corpus, *options], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, RECORD.format(gene=7157, disease="D008133"))


@pytest.mark.parametrize("format", ["jsonl", "bioc-xml", "brat", "doccano", "label-studio"])
def test_a_relation_stays_one_in_its_own_format(corpus, lexicon, tmp_path, format):
    before, after = tmp_path / "before", tmp_path / "after"
    assert main(["convert", corpus, f"--to={format}", f"--output={before}"]) == 0
    options = ["--model=jnlpba", f"--lexicon={lexicon}", f"--to={format}", f"--output={after}"]
    assert main(["link", str(before), *options]) == 0
    (document,) = read_inputs(after)
    (relation,) = document.relations
    assert [(relation.first,), (relation.second,)] == list(map(concept_keys, document.entities))
    if format == "brat":
        assert "\nR1\t" in (after / "1.ann").read_text()


def test_one_line_says_what_a_lexicon_adds_until_there_is_one(
    corpus, model, lexicon, cache, capsys
):
    assert main(["link", model, corpus, corpus]) == 0
    shown, log = capsys.readouterr()
    assert json.loads(shown.splitlines()[0])["entities"][0]["ids"] == ["ncbigene:7157"]
    assert log.count("`bioner lexicon` adds") == 1
    assert "no names are known for DiseaseOrPhenotypicFeature" in log
    shutil.copytree(lexicon, cache)
    assert main(["link", model, corpus]) == 0
    shown, log = capsys.readouterr()
    assert (json.loads(shown)["entities"][1]["name"], log) == ("Long QT Syndrome", "")


def test_a_table_with_a_label_of_its_own(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("identifier,name,synonyms\nCL:0000084,T cell,T lymphocyte\n")
    (tmp_path / "a.pubtator").write_text(
        "1|t|T-lymphocytes\n1|a|\n1\t0\t13\tT-lymphocytes\tcell_type\n"
    )
    assert main(["lexicon", f"cell_type={tmp_path / 'a.csv'}"]) == 0
    assert main(["link", "--model=jnlpba", str(tmp_path / "a.pubtator")]) == 0
    (entity,) = json.loads(capsys.readouterr().out.splitlines()[-1])["entities"]
    assert (entity["ids"], entity["name"]) == (["cl:0000084"], "T cell")


def test_plain_text_has_nothing_to_link(model, lexicon, tmp_path, capsys):
    (tmp_path / "a.txt").write_text("p53")
    assert main(["link", model, f"--lexicon={lexicon}", str(tmp_path / "a.txt")]) == 0
    assert "no mentions to link" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("option", "fault"),
    [
        ("--model=jnlpba", "has learnt no names"),
        ("--model=nowhere", "no model.json"),
        ("--lexicon=nowhere", "no finished lexicon"),
    ],
)
def test_a_fault_is_one_line_and_writes_nothing(corpus, model, tmp_path, capsys, option, fault):
    options = [option] if "model" in option else [option, model]
    assert main(["link", *options, corpus, f"--output={tmp_path / 'b.jsonl'}"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert fault in line
    assert not (tmp_path / "b.jsonl").exists()
