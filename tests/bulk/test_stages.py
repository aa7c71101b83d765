import dataclasses
import json
import shutil

import pytest

from bioner_tf.bulk import model
from bioner_tf.cli.main import main
from bioner_tf.data.formats import read_inputs
from bioner_tf.files.stored import BUNDLED
from bioner_tf.lexicon.learnt import learnt_part
from bioner_tf.model.folder import load_model, save_model


@pytest.fixture
def build_lexicon(tmp_path, monkeypatch, capsys):
    """Builds one in a cache that starts empty."""
    monkeypatch.setattr("bioner_tf.lexicon.folder.cache_folder", lambda: tmp_path)

    def build(curie):
        (tmp_path / "names.csv").write_text(f"id,name\n{curie},IL-2\n")
        assert main(["lexicon", f"protein={tmp_path}/names.csv"]) == 0
        capsys.readouterr()
        return tmp_path / "lexicon"

    return build


@pytest.fixture
def linking(tmp_path):
    """The option for a model whose stages are `abbreviations` and `link`."""
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    manifest = json.loads((folder / "model.json").read_bytes())
    (folder / "model.json").write_text(json.dumps(manifest | {"stages": ["abbreviations", "link"]}))
    return f"--model={folder}"


@pytest.mark.usefixtures("stub_tagger")
def test_only_what_changes_the_output_has_it_tagged_again(
    bulk, write_input, build_lexicon, linking
):
    path = write_input("a.jsonl")

    def is_tagged(*options):
        status, counts, _ = bulk(path, linking, *options)
        assert status == 0
        return "(0 finished earlier)" in counts

    assert is_tagged() and not is_tagged("--skip=relate")
    for curie, is_new in (("my:1", True), ("my:1", False), ("my:2", True)):
        folder = build_lexicon(curie)
        assert is_tagged() == is_new
    assert not is_tagged(f"--lexicon={folder}")
    assert is_tagged("--skip=link")
    build_lexicon("my:3")
    assert not is_tagged("--skip=link")
    assert is_tagged("--labels=DNA,protein") and not is_tagged("--labels=Protein", "--labels=dna")
    assert not is_tagged("--labels=DNA,protein", "--labels=team=ner")  # That one is Dataflow's.


@pytest.mark.usefixtures("stub_tagger", "build_lexicon")
def test_the_job_says_once_what_a_lexicon_would_add(bulk, write_input, linking):
    assert bulk(write_input("a.jsonl"), linking)[2].count("`bioner lexicon`") == 1


def test_a_worker_takes_no_lexicon_that_the_job_lacked_and_says_nothing(
    linking, build_lexicon, capsys
):
    stored = model.StoredModel.find(linking.removeprefix("--model="))
    build_lexicon("my:1")
    assert stored.plan.open_link(None, stored.labels).lexicon is None
    assert not capsys.readouterr().err


def test_a_model_with_parts_and_a_lexicon_may_be_urls(
    bulk, bucket, write_input, out, build_lexicon, trained_folder, tmp_path
):
    parts = {"names.json.gz": learnt_part({})}
    (folder := tmp_path / "model").mkdir()
    save_model(dataclasses.replace(load_model(trained_folder), parts=parts), folder)
    for local in (folder, build_lexicon("my:1")):
        bucket.update(
            {f"memory://b/{local.name}/{f.name}": f.read_bytes() for f in local.iterdir()}
        )
        shutil.rmtree(local)
    options = ["--model=memory://b/model", "--lexicon=memory://b/lexicon/"]
    assert bulk(write_input("a.jsonl", 1), *options)[::2] == (0, "")
    (document,) = read_inputs(out)
    assert document.entities[0].ids == ("my:1",)


@pytest.mark.usefixtures("stub_tagger")
def test_a_receipt_of_version_2_still_counts(bulk, write_input, out):
    bulk(path := write_input("a.jsonl"))
    (receipt,) = out.glob(".receipts/*.json")
    record = json.loads(receipt.read_bytes()) | {"format_version": 2}
    for key in ("skip", "labels", "lexicon"):
        del record["made_from"][key]
    receipt.write_text(json.dumps(record))
    assert "(1 finished earlier)" in bulk(path)[1]


def test_a_wrong_label_stops_the_job_before_it_starts(bulk, write_input, out):
    status, _, errors = bulk(write_input("a.jsonl"), "--labels=Gene")
    assert status == 1 and "no label 'Gene'; choose from DNA, " in errors
    assert not out.exists()
