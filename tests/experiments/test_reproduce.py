import os
import shutil
import subprocess
import sys

from experiments.harness import results


def reproduce(tmp_path, *flags):
    command = [sys.executable, "-m", "experiments.reproduce", f"--output={tmp_path}/runs", *flags]
    settings = os.environ | {"BIONER_DATA": str(tmp_path)}
    return subprocess.run(command, cwd=results.ROOT, env=settings, capture_output=True, text=True)


def test_a_narrowed_run_gives_its_result_export_and_table_once(tmp_path, corpus_file):
    (tmp_path / "jnlpba").mkdir()
    for name in ("Genia4ERtask2.iob2", "Genia4EReval2.iob2"):
        shutil.copy(corpus_file, tmp_path / "jnlpba" / name)
    flags = ("--variants=blstm", "--runs=1", "--epochs=1")
    first = reproduce(tmp_path, *flags)
    assert first.returncode == 0, first.stderr
    assert "expect about" in first.stderr
    assert "1 of its 25 runs" in first.stdout
    folder = tmp_path / "runs" / "glove-1-epochs"
    result = results.read_result(folder / "blstm-1.json")
    assert (result["test"]["overall"]["gold"], len(result["test_abstracts"])) == (64, 8)
    assert (folder / "blstm-1" / "export" / "1" / "saved_model.pb").exists()
    again = reproduce(tmp_path, *flags)
    assert again.stdout == first.stdout == (folder / "table2.md").read_text("utf-8")
    assert "to go" not in again.stderr


def test_missing_data_says_what_to_put_where(tmp_path):
    failed = reproduce(tmp_path)
    assert failed.returncode == 1
    assert "Genia4ERtraining.tar.gz into $BIONER_DATA/jnlpba" in failed.stderr.splitlines()[-1]
