import dataclasses
import importlib.metadata
import json

import pytest

from bioner_tf.cli.main import main
from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.formats import read_inputs, write_documents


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


def counts(capsys, *arguments):
    assert main(["score", *map(str, arguments), "--json"]) == 0
    overall = json.loads(capsys.readouterr().out)["overall"]
    return [overall[key] for key in ("gold", "predicted", "exact", "left", "right")]


@pytest.mark.parametrize(
    "format", ["jsonl", "pubtator", "brat", "bioc-xml", "bioc-json", "label-studio", "huggingface"]
)
@pytest.mark.parametrize(("starts", "expected"), [([0], [2, 1, 1]), ([0, 4], [2, 2, 1])])
def test_a_tagged_gold_file_gives_the_models_own_scores(capsys, format, starts, expected):
    entities = (Entity(0, 1, "X", "a"), Entity(2, 3, "unknown", "b"))
    write_documents(
        [Document("1", "a b c", entities, (((0, 1), (2, 3), (4, 5)),))], "first", format
    )
    (document,) = read_inputs("first", format)
    found = tuple(Entity(at, at + 1, "X", document.text[at], 0.5) for at in starts)
    write_documents([dataclasses.replace(document, entities=found)], "tagged", format)
    assert counts(capsys, "first", "tagged", "--format", format)[:3] == expected


@pytest.mark.parametrize(
    ("entities", "message"),
    [
        ([(0, "Z", None), (2, "X", 1)], "annotations that are not the gold file's"),
        ([(0, "X", None), (2, "X", 1)], "may lack the predictions which agreed"),
    ],
)
def test_predictions_that_cannot_be_scored_truly_are_refused(tmp_path, capsys, entities, message):
    items = [{"start": at, "end": at + 1, "label": label, "score": p} for at, label, p in entities]
    (tmp_path / "tagged").write_text(json.dumps({"text": "a b", "entities": items}))
    assert main(["score", "gold", "tagged"]) == 1
    assert message in capsys.readouterr().err


def test_gold_that_an_earlier_release_tagged_is_refused(tmp_path, capsys):
    (tmp_path / "gold").write_text(content := "1|t|a b\n1|a|\n1\t0\t1\ta\tX\t-\n")
    (tmp_path / "tagged").write_text(content + "1\t2\t3\tb\tY\t-\n")
    assert main(["score", "gold", "tagged"]) == 1
    assert "no scores to tell predictions by" in capsys.readouterr().err


def test_annotations_that_do_not_match_their_text_count_as_mistakes(tmp_path, capsys):
    (tmp_path / "odd").write_text("1|t|a b\n1|a|\n1\t0\t1\ta\tX\t-\n1\t2\t3\tzz\tX\t-\n")
    assert counts(capsys, "odd", "predicted")[:3] == [2, 1, 1]
    assert counts(capsys, "predicted", "odd")[:3] == [1, 2, 1]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], [2, 3, 1, 2, 1]),
        (["--rule", "official"], [2, 1, 0, 1, 1]),
        (["--rule", "strict"], [2, 1, 0, 1, 0]),
    ],
)
def test_the_three_rules(tmp_path, capsys, flags, expected):
    (tmp_path / "gold").write_text("a B-X\nb I-X\nc O\n\nd B-X\n")
    (tmp_path / "predicted").write_text("a B-X\nb I-Y\nc O\nd I-X\n")
    assert counts(capsys, "gold", "predicted", *flags) == expected


def test_the_official_rule_gives_the_official_scripts_counts(shared, capsys):
    files = shared / "data/jnlpba/Genia4EReval2.iob2", shared / "cases/scorer/ill-formed.iob2.gz"
    official = json.loads((shared / "cases/scorer/ill-formed.official.json").read_text())
    assert counts(capsys, *files, "--rule", "official") == list(official["overall"].values())


def test_a_rule_needs_tags(tmp_path, capsys):
    (tmp_path / "spans").write_text('{"text": "a b"}')
    assert main(["score", "gold", "spans", "--rule", "strict"]) == 1
    assert "spans: is not CoNLL" in capsys.readouterr().err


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


OWN_FORMATS = ["jsonl", "pubtator", "brat", "bioc-xml", "bioc-json", "doccano", "prodigy"]


@pytest.mark.parametrize("format", OWN_FORMATS)
def test_a_gold_file_in_which_nothing_was_found_scores_nothing(tmp_path, capsys, format):
    def tag(source, output, *entities):
        found = [dataclasses.replace(each, entities=entities) for each in read_inputs(source)]
        write_documents(found, output, format)
        return output

    def content(name):
        paths = sorted((tmp_path / name).glob("*")) or [tmp_path / name]
        return [path.read_text() for path in paths]

    assert main(["convert", "gold", "--to", format, "--output", "copy"]) == 0
    assert counts(capsys, "gold", "copy")[:3] == [2, 2, 2]
    assert counts(capsys, "copy", tag("copy", "empty"))[:3] == [2, 0, 0]
    assert content(tag("empty", "again")) == content("empty")
    assert list(read_inputs("empty")) == list(read_inputs("copy"))
    for other in OWN_FORMATS:
        assert main(["convert", "empty", "--to", other, "--output", f"as-{other}"]) == 0
        assert counts(capsys, "gold", f"as-{other}")[:3] == [2, 0, 0]
    entity = Entity(0, 1, "X", "a", 0.5)
    assert content(tag("empty", "second", entity)) == content(tag("copy", "first", entity))


@pytest.mark.parametrize("format", ["doccano", "prodigy"])
@pytest.mark.parametrize("other", ["jsonl", "pubtator", "brat", "bioc-xml"])
def test_a_file_that_hides_predictions_under_its_annotations_is_refused(capsys, format, other):
    assert main(["convert", "gold", "--to", format, "--output", "copy"]) == 0
    (document,) = read_inputs("copy")
    wrong = dataclasses.replace(document, entities=(Entity(0, 1, "Y", "a", 0.5),))
    write_documents([wrong], "tagged", format)
    assert main(["convert", "tagged", "--to", other, "--output", "converted"]) == 0
    for name in ("tagged", "converted"):
        assert main(["score", "gold", name]) == 1
        assert "lacks the predictions that overlapped" in capsys.readouterr().err


def test_two_new_names_for_one_label_are_refused(corpus_file, capsys):
    assert main(["score", str(corpus_file), str(corpus_file), "--map=DNA=a", "--map=DNA=b"]) == 1
    assert "two new names" in capsys.readouterr().err
