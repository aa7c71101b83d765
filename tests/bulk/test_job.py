import dataclasses
import errno
import gzip
import io
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import threading
from unittest import mock

import pytest
from apache_beam.runners.dataflow.dataflow_runner import DataflowRuntimeException

from bioner_tf import BionerError
from bioner_tf.bulk import model, progress, reading, storage, task
from bioner_tf.cli.main import main
from bioner_tf.core.documents import Abbreviation, Entity, Relation
from bioner_tf.data.formats import read_inputs
from bioner_tf.files.output import locked_folder
from bioner_tf.files.stored import BUNDLED
from bioner_tf.model.folder import load_model
from bioner_tf.stages.chain import Chain
from bioner_tf.stages.plan import Plan


def test_outputs_equal_those_of_tag_from_one_loading(bulk, write_input, out, capsys, monkeypatch):
    chain, loads = Chain.of(load_model(), Plan()), []
    monkeypatch.setattr(Chain, "of", lambda model, plan: loads.append(plan) or chain)
    model._load.cache_clear()
    inputs = [write_input("x/a.jsonl"), write_input("y/a.jsonl", 3)]
    status, counts, errors = bulk(*inputs, "--min-score", "0.5")
    assert (status, errors, loads) == (0, "", [Plan()])
    assert counts == "files: 2 (0 finished earlier)\nrecords: 5 read = 5 tagged + 0 refused\n"
    expected = set()
    for path in inputs:
        main(["tag", str(path), "--min-score", "0.5"])
        expected.add(capsys.readouterr().out)
    assert all('"label"' in text for text in expected)
    assert {path.read_text() for path in out.glob("a-*.jsonl")} == expected
    assert len(list(out.iterdir())) == 3  # the two outputs and the receipts


def test_a_damaged_model_costs_no_earlier_output(bulk, write_input, tagged_ids, tmp_path):
    path = write_input("a.jsonl", 1)
    bulk(path)
    damaged = shutil.copytree(BUNDLED, tmp_path / "model")
    (damaged / "model.json").write_text("{")
    status, _, errors = bulk(path, "--model", damaged)
    assert status == 1
    assert errors.count("\n") == 1
    assert errors.endswith("copy the model again, or retrain it\n")
    assert tagged_ids() == ["a.jsonl:0"]


@pytest.mark.usefixtures("stub_tagger")
class TestResuming:
    def test_only_new_changed_or_damaged_files_are_redone(self, bulk, write_input, out, tagged_ids):
        for name in "abcde":
            folder = write_input(f"{name}.jsonl", 1).parent
        bulk(folder)
        kept = next(out.glob("a-*")).stat()
        write_input("b.jsonl", 2)
        next(out.glob("c-*")).unlink()
        next(out.glob("d-*")).write_text("")
        next(out.glob(".receipts/e-*")).write_text("[")
        write_input("f.jsonl", 1)
        assert bulk(folder)[1].startswith("files: 6 (1 finished earlier)\nrecords: 7 read")
        assert len(set(tagged_ids())) == len(tagged_ids()) == 7
        assert next(out.glob("a-*")).stat().st_mtime_ns == kept.st_mtime_ns

    def test_the_models_content_and_the_options_count(self, bulk, write_input, tmp_path):
        path = write_input("a.jsonl")
        copy = shutil.copytree(BUNDLED, tmp_path / "model")
        bulk(path)
        assert "(1 finished" in bulk(path, "--model", copy)[1]
        with (copy / "model.json").open("a") as file:
            file.write("\n")
        arguments = [path]
        for option in (("--model", copy), ("--min-score", "0.9"), ("--format", "text")):
            arguments += option
            assert "(0 finished" in bulk(*arguments)[1]
        assert "(1 finished" in bulk(*arguments)[1]

    def test_a_brat_pair_is_one_input_and_its_text_counts(self, bulk, tmp_path):
        (tmp_path / "a.ann").write_text("T1\tprotein 0 4\tIL-2\n")
        for text in ("IL-2 binds.", "IL-2 binds tightly."):
            (tmp_path / "a.txt").write_text(text)
            assert bulk(tmp_path / "a.*")[1].startswith("files: 1 (0 finished")

    def test_a_users_file_with_an_outputs_name_is_an_input(self, bulk, write_input):
        folder = write_input("shard-0123456789abcdef.jsonl").parent
        assert bulk(folder, output=folder)[1].startswith("files: 1 (0 finished")
        assert bulk(folder, output=folder)[1].startswith("files: 1 (1 finished")

    def test_a_users_own_errors_file_is_kept(self, bulk, write_input, out):
        out.mkdir()
        (out / "errors.log").write_text("mine")
        status, _, errors = bulk(write_input("a.jsonl"))
        assert (status, (out / "errors.log").read_text()) == (1, "mine")
        assert "errors.log: the job would replace" in errors

    def test_spellings_of_a_path_are_one_input(self, bulk, write_input, tagged_ids, monkeypatch):
        path = write_input("a.jsonl", 1)
        write_input(".hidden.jsonl")
        monkeypatch.chdir(path.parent)
        assert bulk(path, "a.jsonl", "../in/*", ".")[1].startswith("files: 1 ")
        assert tagged_ids() == ["a.jsonl:0"]

    def test_odd_names(self, bulk, write_input, tmp_path):
        names = ("a[1]*.jsonl", ".b.jsonl", "é" * 120 + ".jsonl", os.fsdecode(b"\xff.jsonl"))
        inputs, output = [write_input(name, 0) for name in names], tmp_path / "out[1]"
        for finished in (0, 4):
            assert f"4 ({finished} finished" in bulk(*inputs, output=output)[1]
        assert len(list(output.glob("[!.]*.jsonl"))) == 4

    @pytest.mark.parametrize("below", ["", "out"])
    def test_outputs_are_not_read_as_inputs(self, bulk, write_input, below):
        folder = write_input("a.jsonl", tail="{\n").parent
        for given in (folder, folder, folder / "**"):
            counts = bulk(given, "--format", "jsonl", output=folder / below)[1]
            assert counts.startswith("files: 1 ")

    def test_its_own_errors_file_is_not_reported_as_skipped(self, bulk, write_input):
        folder = write_input("a.jsonl", tail="{\n").parent
        for given in (folder, folder, folder / "*"):
            _, counts, errors = bulk(given, output=folder / "out")
            assert counts.startswith("files: 1 ")
            assert errors.count("\n") == 1

    def test_a_second_job_in_a_folder_is_refused(self, bulk, write_input, out):
        with locked_folder(out):
            (draft := out / f".a.jsonl.{'0' * 32}.tmp").touch()
            assert "another run is writing here" in bulk(write_input("a.jsonl"))[2]
        assert draft.exists()

    def test_only_the_jobs_own_drafts_are_cleared(self, bulk, write_input, out):
        (out / ".receipts").mkdir(parents=True)
        for name in (f".a.jsonl.{'0' * 32}.tmp", f".receipts/.a.json.{'0' * 32}.tmp", "mine.tmp"):
            (out / name).write_text("{")
        bulk(write_input("a.jsonl"))
        assert [path.name for path in out.rglob("*.tmp")] == ["mine.tmp"]

    def test_a_newer_receipt_is_not_overwritten(self, bulk, write_input, out):
        bulk(path := write_input("a.jsonl"))
        next(out.glob(".receipts/*")).write_text('{"format_version": 99}')
        assert "upgrade bioner-tf" in bulk(path)[2]


@pytest.mark.usefixtures("stub_tagger")
class TestFaults:
    def test_bad_records_are_listed_until_mended(self, bulk, write_input, out, tagged_ids):
        bad = write_input("bad.jsonl", 1, '{"id": 1}\n{"id": "after", "text": "p50"}\n')
        cut = bad.with_name("cut.jsonl.gz")
        # Not compressed, so that the cut is sure to fall inside the second record.
        records = b'{"id": "kept", "text": "p50"}\n{"id": "lost", "text": "p65"}\n'
        cut.write_bytes(gzip.compress(records, 0)[:-20])
        write_input("good.jsonl", 1)
        for finished in (0, 3):
            status, counts, errors = bulk(bad.parent)
            assert (status, errors) == (1, f"bioner: 2 refused; see {out}/errors.log\n")
            assert f"({finished} finished earlier)\nrecords: 6 read = 4 tagged + 2 ref" in counts
            first, second = (out / "errors.log").read_text().splitlines()
            assert first.startswith(f"{bad}:2: ")
            assert second.startswith(f"{cut}: the gzip data is cut off")
        assert tagged_ids() == ["after", "bad.jsonl:0", "good.jsonl:0", "kept"]
        write_input("bad.jsonl")
        assert bulk(bad)[::2] == (0, "")
        assert (out / "errors.log").read_text() == f"{second}\n"
        cut.unlink()
        assert bulk(bad.parent)[0] == 0
        assert not (out / "errors.log").exists()

    @pytest.mark.parametrize("fault", [OSError(errno.EIO, "lost"), RecursionError("lost")])
    def test_a_failed_read_is_tried_again(self, bulk, write_input, out, monkeypatch, fault):
        flaky, open_file = write_input("flaky.jsonl", 2000), storage.open_file
        write_input("good.jsonl")

        class Failing(io.FileIO):
            def read(self, size):
                if self.tell():
                    raise fault
                return super().read(size)

        with monkeypatch.context() as patch:
            patch.setattr(
                storage, "open_file", lambda p: Failing(p) if p == str(flaky) else open_file(p)
            )
            assert "3 read = 2 tagged + 1 refused" in bulk(flaky.parent)[1]
        assert "lost" in (out / "errors.log").read_text()
        assert not list(out.glob("*flaky*"))
        assert "(1 finished earlier)\nrecords: 2,002 read = 2,002 t" in bulk(flaky.parent)[1]

    @pytest.mark.parametrize("ending", [".jsonl.", ".json.", ".log."])
    def test_a_full_disk_leaves_nothing_that_looks_finished(
        self, bulk, write_input, out, tagged_ids, monkeypatch, full_device, ending
    ):
        bulk(write_input("a.jsonl"))
        path, create = write_input("a.jsonl", 3, "{\n"), storage._create

        def filling(draft):
            file = create(draft)
            if "/.a-" in draft and ending in draft:
                with full_device.open("wb") as full:
                    os.dup2(full.fileno(), file.fileno())
            return file

        with monkeypatch.context() as patch:
            patch.setattr(storage, "_create", filling)
            status, counts, errors = bulk(path)
        assert (status, counts) == (1, "")
        assert "cannot write here (No space left on device)" in errors
        assert errors.count("\n") == 1
        assert tagged_ids() == list(out.rglob("*.tmp")) == []
        assert "4 read = 3 tagged + 1 refused" in bulk(path)[1]

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            (["in/*.xml"], "in/*.xml: no file matches"),
            (["in", "in/b.jsonl"], "in/b.jsonl: No such file"),
            (["-"], "standard input"),
            ([os.devnull], "a pipe or a device"),
            (["nowhere://a/*"], "no file system"),
            (["in", "--model", "in"], "no model.json here"),
            (["in", "--minscore=0.5"], "knows '--minscore=0.5'"),
            (["in", "--runner=FnApiRunner", "--min_score=0.5"], "did you mean --min-score?"),
            (["in", "--runner=FnApiRunner", "--modle", "x"], "did you mean --model?"),
            (["in", "--runner=FnApiRunner", "more.jsonl"], "knows 'more.jsonl'"),
            (["in", "--direct_num_workers=-1"], "negative"),
            (["in", "--runner=A", "--runner", "B"], "--runner is given twice"),
            (["in", "--runner=Nothing"], "Unexpected pipeline runner"),
            (["in", "--output", "in/a.jsonl"], "in/a.jsonl: this is a file"),
        ],
    )
    def test_a_mistake_is_one_line(self, bulk, write_input, monkeypatch, arguments, message):
        monkeypatch.chdir(write_input("a.jsonl").parents[1])
        status, counts, errors = bulk(*arguments, beam=())
        assert (status, counts, errors.count("\n")) == (1, "", 1)
        assert message in errors

    def test_a_missing_extra_is_named(self, bulk, monkeypatch):
        monkeypatch.setitem(sys.modules, "apache_beam", None)
        assert 'pip install ".[bulk]"' in bulk("a.jsonl")[2]


@pytest.mark.usefixtures("stub_tagger")
def test_documents_are_written_while_the_input_is_still_read(bulk, write_input, out, monkeypatch):
    read, written = reading._read, []

    def watched(*arguments):
        yield from read(*arguments)
        written.append(next(out.glob(".a-*.tmp")).stat().st_size)

    monkeypatch.setattr(reading, "_read", watched)
    bulk(write_input("a.jsonl", 5000))
    assert written[0] > next(out.glob("a-*")).stat().st_size / 2


@pytest.mark.usefixtures("stub_tagger")
def test_a_long_job_logs_its_progress(bulk, write_input, monkeypatch):
    read, logged, started = reading._read, threading.Event(), []

    def held(*arguments):
        if started:
            assert logged.wait(60)
        started.append(True)
        return read(*arguments)

    def note(_, state):
        if state.startswith("1 of 2 files, ") and not state.endswith(" 0 bytes"):
            logged.set()

    monkeypatch.setattr(reading, "_read", held)
    monkeypatch.setattr(task, "GROUP_FILES", 1)
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    monkeypatch.setattr(progress.logger, "info", note)
    assert bulk(write_input("a.jsonl"), write_input("b.jsonl"))[0] == 0


def test_inputs_and_output_may_be_urls(bulk, bucket):
    bucket["memory://b/in/a.jsonl.gz"] = gzip.compress(b'{"text": "IL-2 gene"}\n{\n')
    for finished in (0, 1):
        counts = bulk("memory://b/in/*", output="memory://b/out/")[1]
        assert f"({finished} finished earlier)\nrecords: 2 read = 1 tagged + 1 refused" in counts
    [output] = [data for path, data in bucket.items() if path.startswith("memory://b/out/a-")]
    assert json.loads(output)["entities"]
    assert bucket["memory://b/out/errors.log"].startswith(b"memory://b/in/a.jsonl.gz:2: ")


@pytest.mark.parametrize("ahead", [1, 2, 7, 1000])
def test_small_files_share_one_stream_and_keep_their_own_outputs(
    bulk, write_input, out, tagged_ids, monkeypatch, ahead
):
    calls = []

    class Batching:
        def tag(self, documents, min_score, labels):
            calls.append(min_score)
            for batch in itertools.batched(documents, ahead, strict=False):
                yield from batch

    monkeypatch.setattr(model.StoredModel, "tagger", lambda self: Batching())
    counts = [0, *random.Random(ahead).choices([0, 0, 1, 1, 3], k=100), 0]
    for number, count in enumerate(counts):
        folder = write_input(f"{number:03}.jsonl", count, "{\n" * (number == 50)).parent
    (folder / "020-gone.jsonl").symlink_to("nowhere")
    assert f"= {sum(counts)} tagged + 2 refused" in bulk(folder)[1]
    assert len(calls) == 1
    for (number, count), output in zip(enumerate(counts), sorted(out.glob("*.jsonl")), strict=True):
        ids = [json.loads(line)["id"] for line in output.read_text().splitlines()]
        assert ids == [f"{number:03}.jsonl:{i}" for i in range(count)]


@pytest.mark.parametrize("name", [None, "jnlpba", "bundled"])
def test_a_bundled_model_is_the_workers_own_copy(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored = model.StoredModel.find(name)
    elsewhere = shutil.copytree(BUNDLED, tmp_path / "installed")
    monkeypatch.setitem(model.BUNDLED_MODELS, "jnlpba", elsewhere)
    (elsewhere / "model.json").write_text("{")
    with pytest.raises(BionerError, match=r"installed/model\.json: the file is damaged"):
        model._load.__wrapped__(stored)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (DataflowRuntimeException("Failed. State: FAILED, Error:\nNo quota", None), "No quota"),
        (
            DataflowRuntimeException("Error:\nTraceback:\n  File x\nKeyError: 1", None),
            "KeyError: 1",
        ),
        (AssertionError(), "AssertionError()"),
        (subprocess.CalledProcessError(1, "java"), "exit status 1"),
    ],
)
def test_any_runners_failure_is_one_line(bulk, write_input, monkeypatch, fault, cause):
    result = mock.Mock(**{"wait_until_finish.side_effect": fault})
    monkeypatch.setattr("apache_beam.Pipeline.run", lambda self: result)
    status, counts, errors = bulk(write_input("a.jsonl"))
    assert (status, counts, errors.count("\n")) == (1, "", 1)
    assert errors.startswith("bioner: the pipeline failed: ")
    assert cause in errors


def test_all_that_a_stage_adds_is_written(bulk, write_input, out, monkeypatch):
    added = {
        "entities": (Entity(0, 4, "Gene", "IL-2", 0.5, ids=("ncbigene:3558",), name="IL2"),),
        "abbreviations": (Abbreviation((0, 4), (5, 9)),),
        "relations": (Relation("ncbigene:3558", "t cells", "Association", 0.5),),
        "metadata": {"toy": 1},
    }

    class Adding:
        def tag(self, documents, min_score, labels):
            return (dataclasses.replace(document, **added) for document in documents)

    monkeypatch.setattr(model.StoredModel, "tagger", lambda self: Adding())
    bulk(write_input("a.jsonl", 1))
    [document] = read_inputs(out)
    assert {name: getattr(document, name) for name in added} == added
