import hashlib
import os
from pathlib import Path

import pytest

from bioner_tf.bulk import job
from bioner_tf.core.errors import BionerError

pytestmark = pytest.mark.usefixtures("stub_tagger")

RELEASED = Path(__file__).parents[1] / "fixtures/released"


def test_a_gone_inputs_output_is_moved_aside_and_returns_with_it(
    bulk, write_input, out, tagged_ids, tmp_path
):
    write_input("a.jsonl", 1)
    path = write_input("b.jsonl", 1)
    bulk(path.parent)
    path.rename(tmp_path / "away")
    status, _, errors = bulk(path.parent)
    assert (status, errors.count("\n")) == (0, 1)
    assert f"first {path}; moved their outputs to {out}/.outdated" in errors
    assert (tagged_ids(), tagged_ids(out / ".outdated")) == (["a.jsonl:0"], ["b.jsonl:0"])
    assert bulk(path.parent)[::2] == (0, "")
    (tmp_path / "away").rename(path)
    assert "2 (2 finished earlier)" in bulk(path.parent)[1]
    assert (tagged_ids(), tagged_ids(out / ".outdated")) == (["a.jsonl:0", "b.jsonl:0"], [])


def test_moved_inputs_give_each_document_once(bulk, write_input, tagged_ids, tmp_path):
    bulk(folder := write_input("a.jsonl", 1).parent)
    bulk(folder.rename(tmp_path / "moved"))
    assert tagged_ids() == ["a.jsonl:0"]


def test_an_input_that_is_not_named_keeps_its_output_until_it_changes(
    bulk, write_input, tagged_ids
):
    bulk(write_input("a.jsonl", 1))
    other = write_input("b.jsonl", 1)
    assert bulk(other)[::2] == (0, "")
    assert "1 outputs of another model or other options" in bulk(other, "--min-score", "0.5")[2]
    assert tagged_ids() == ["a.jsonl:0", "b.jsonl:0"]
    write_input("a.jsonl", 2)
    bulk(other)
    assert tagged_ids() == ["b.jsonl:0"]


def test_a_stopped_run_leaves_no_changed_inputs_output_in_view(
    bulk, write_input, out, tagged_ids, monkeypatch
):
    def stop(*_):
        raise BionerError("stopped")

    bulk(write_input("a.jsonl", 1))
    path = write_input("a.jsonl", 2)
    with monkeypatch.context() as patch:
        patch.setattr(job, "run_pipeline", stop)
        bulk(path)
    assert (tagged_ids(), tagged_ids(out / ".outdated")) == ([], ["a.jsonl:0"])
    bulk(path)
    assert (tagged_ids(), tagged_ids(out / ".outdated")) == (["a.jsonl:0", "a.jsonl:1"], [])


def test_a_read_only_output_is_not_replaced(bulk, write_input, out):
    bulk(path := write_input("a.jsonl"))
    [output] = out.glob("*.jsonl")
    output.chmod(0o444)
    assert f"{output}: is read-only" in bulk(path, "--min-score", "0.5")[2]
    assert output.exists()


def test_a_read_only_output_outlives_a_change_of_its_input(bulk, write_input, out, tagged_ids):
    bulk(write_input("a.jsonl", 1))
    next(out.glob("*.jsonl")).chmod(0o444)
    assert "is read-only" in bulk(write_input("a.jsonl", 2))[2]
    assert tagged_ids(out / ".outdated") == ["a.jsonl:0"]


def test_an_output_in_a_bucket_is_moved_aside_too(bulk, bucket):
    bucket.update({f"memory://b/in/{name}.jsonl": b'{"text": "p50"}\n' for name in "ab"})
    bulk("memory://b/in/", output="memory://b/out")
    del bucket["memory://b/in/a.jsonl"]
    bulk("memory://b/in/", output="memory://b/out")
    outputs = sorted(path.partition("-")[0] for path in bucket if "-" in path and path[-1] == "l")
    assert outputs == ["memory://b/out/.outdated/a", "memory://b/out/b"]


def test_the_work_of_release_0_4_counts_as_finished(bulk, out, tmp_path):
    """That release wrote the fixture. Only the inputs' folder, and so the hashes, are changed."""
    inputs = {
        "a.jsonl": '{"id": "1", "text": "IL-2 binds."}\n{\n',
        "b.ann": "T1\tprotein 0 4\tIL-2\n",
        "b.txt": "IL-2 binds.",
    }
    (folder := tmp_path.resolve() / "in").mkdir()
    (out / ".receipts").mkdir(parents=True)
    for name, content in inputs.items():
        (folder / name).write_text(content)
        os.utime(folder / name, (1700000000.25,) * 2)
    for name in ("a.jsonl", "b.ann"):
        stem = f"{name[0]}-{hashlib.sha256(bytes(folder / name)).hexdigest()[:16]}"
        for stored in (RELEASED / "0.4.0/bulk").rglob(f"{name[0]}-*"):
            place = out if stored.suffix == ".jsonl" else out / ".receipts"
            content = stored.read_text().replace("INPUTS", str(folder))
            (place / f"{stem}{stored.suffix}").write_text(content)
    counts = bulk(folder, "--model", RELEASED / "0.1.0/text/model")[1]
    assert counts == "files: 2 (2 finished earlier)\nrecords: 3 read = 2 tagged + 1 refused\n"
    assert (out / "errors.log").read_text().startswith(f"{folder}/a.jsonl:2: not valid JSON")
