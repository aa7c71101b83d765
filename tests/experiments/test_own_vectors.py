import gzip
import shutil
from dataclasses import asdict
from types import SimpleNamespace

import pytest

from bioner_tf.core.config import VARIANTS, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.data.scoring import Counts
from experiments.harness import results
from experiments.paper import own_vectors, reproduce


@pytest.fixture
def started(tmp_path, corpus_file, monkeypatch):
    """The runs that the queue is given. Each ends at once; test_reproduce.py makes a real one."""
    (tmp_path / "jnlpba").mkdir()
    shutil.copy(corpus_file, tmp_path / "jnlpba" / "Genia4ERtask2.iob2")
    (tmp_path / "jnlpba" / "Genia4EReval2.iob2").write_text("unseen\tO\nIL-7\tB-protein\n")
    monkeypatch.setenv("BIONER_DATA", str(tmp_path))
    monkeypatch.setattr(results, "COMMITTED", tmp_path / "committed")
    runs = []

    def run_all(waiting, workers):
        for run in waiting:
            runs.append(run)
            config = {"model": asdict(VARIANTS[run.variant]), "train": asdict(TrainConfig())}
            result = {"variant": run.variant, "seed": run.seed, "config": config}
            result["vectors"] = {"name": run.vectors.name, "sha256": "0", "words": 1}
            result["test"] = {"overall": Counts(10, 10, run.seed).as_json()}
            results.write_result(run.result, result)

    monkeypatch.setattr(reproduce, "_run_all", run_all)
    return runs


@pytest.fixture
def drive(tmp_path, monkeypatch):
    def drive(module, **given):
        usual = {"runs": 3, "epochs": 50, "output": tmp_path / "runs", "missing": False}
        monkeypatch.setattr(module, "FLAGS", SimpleNamespace(**usual | given))
        module.main()

    return drive


def words(path):
    rows = [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    assert {len(row) for row in rows} == {301}
    return {row[0] for row in rows}


def test_both_experiments_run_once_on_vectors_of_their_own_text(tmp_path, started, drive, capsys):
    abstracts = tmp_path / "mine.txt"
    abstracts.write_text("IL-2 activates NF-κB (in # cells). " * 5 + "Rare words.", "utf-8")
    drive(own_vectors, abstracts=[str(abstracts)])
    assert [(run.variant, run.seed) for run in started[::2]] == [
        ("glove-blstm-crf", seed) for seed in (1, 2, 3)
    ]
    assert {"monocytes", "unseen", "IL-7"} < words(started[0].vectors)
    frequent = {"IL-2", "activates", "NF-kappaB", "(", "in", "#", "cells", ")", "."}
    assert words(started[1].vectors) == {*frequent, "<unk>"}
    table = capsys.readouterr().out
    assert table.count("| 3 of 3 | 1 | 20.00 |") == 2
    assert "The text of `vectors-abstracts`: `mine.txt`" in table

    made = started[0].vectors.stat().st_mtime_ns
    lost = started[2]
    lost.result.unlink()
    drive(own_vectors, abstracts=[str(abstracts)])
    assert started[6:] == [lost]
    assert (capsys.readouterr().out, lost.vectors.stat().st_mtime_ns) == (table, made)

    shutil.copytree(lost.folder, results.COMMITTED / "vectors-jnlpba")
    drive(own_vectors, abstracts=[], missing=True, output=tmp_path / "elsewhere")
    assert len(started) == 7
    assert [path.name for path in (tmp_path / "elsewhere").iterdir()] == ["vectors.md"]


def test_mistyped_abstracts_are_found_before_any_work(tmp_path, started, drive):
    with pytest.raises(BionerError, match="No such file"):
        drive(own_vectors, abstracts=[str(tmp_path / "absent.txt")])
    assert not (tmp_path / "runs").exists()


def test_table_2_can_leave_out_the_committed_runs(tmp_path, started, drive, corpus_file, capsys):
    flags = {"variants": ["blstm"], "vectors": str(corpus_file)}
    drive(reproduce, runs=1, **flags)
    shutil.copytree(started[0].folder, results.COMMITTED / "table2")
    drive(reproduce, runs=2, missing=True, output=tmp_path / "elsewhere", **flags)
    assert [run.seed for run in started] == [1, 2]
    assert "| `blstm` | 2 of 5 |" in capsys.readouterr().out
