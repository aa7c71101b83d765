import gzip
import shutil
from dataclasses import asdict, replace

import numpy as np
import pytest

from bioner_tf.core.config import VARIANTS, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.data.scoring import Counts
from bioner_tf.vectors.tables import WordVectors
from experiments.harness import results
from experiments.paper import collect, own_vectors, published, queue, stand_in_cost
from experiments.paper.reproduce import reproduce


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
            result["vectors"] = {"name": str(run.vectors), "sha256": "0", "words": 1}
            result["test"] = {"overall": Counts(10, 10, run.seed).as_json()}
            results.write_result(run.result, result)

    monkeypatch.setattr(queue, "_run_all", run_all)
    return runs


@pytest.fixture
def options(tmp_path):
    return queue.Options(None, 50, str(tmp_path / "runs" / "own-vectors"), False)


@pytest.fixture
def elsewhere(tmp_path, options):
    """As on another machine, with MISSING=1."""
    return replace(options, output=str(tmp_path / "elsewhere"), missing=True)


def words(path):
    rows = [line.split() for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    assert {len(row) for row in rows} == {301}
    return {row[0] for row in rows}


def test_both_experiments_run_once_on_vectors_of_their_own_text(
    tmp_path, started, options, elsewhere, capsys
):
    abstracts = tmp_path / "mine.txt"
    abstracts.write_text("IL-2 activates NF-κB (in # cells). " * 5 + "Rare words.", "utf-8")
    own_vectors.run_experiments(options, [str(abstracts)])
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
    own_vectors.run_experiments(options, [str(abstracts)])
    assert started[6:] == [lost]
    assert (capsys.readouterr().out, lost.vectors.stat().st_mtime_ns) == (table, made)

    collect.collect(str(tmp_path / "runs"))
    committed = results.read_result(results.COMMITTED / "vectors-abstracts/glove-blstm-crf-3.json")
    assert committed["vectors"]["text"] == ["mine.txt"]
    own_vectors.run_experiments(elsewhere, [])
    assert len(started) == 7
    assert [path.name for path in (tmp_path / "elsewhere").iterdir()] == ["vectors.md"]


def test_mistyped_abstracts_are_found_before_any_work(tmp_path, started, options):
    with pytest.raises(BionerError, match="No such file"):
        own_vectors.run_experiments(options, [str(tmp_path / "absent.txt")])
    assert not (tmp_path / "runs").exists()


def test_table_2_can_leave_out_the_committed_runs(started, options, elsewhere, corpus_file, capsys):
    reproduce(replace(options, runs=1), ["blstm"], str(corpus_file))
    shutil.copytree(started[0].folder, results.COMMITTED / "table2")
    reproduce(replace(elsewhere, runs=2), ["blstm"], str(corpus_file))
    assert [run.seed for run in started] == [1, 2]
    assert "| `blstm` | 2 of 5 |" in capsys.readouterr().out


def test_a_frozen_run_is_neither_taken_as_done_nor_collected(tmp_path, started, options, capsys):
    old = results.ROOT / "experiments/results/frozen/table2/blstm-1.json"
    options = replace(options, output=str(tmp_path / "runs/table2"))
    options.folder("glove").mkdir(parents=True)
    shutil.copy(old, options.folder("glove"))
    with pytest.raises(BionerError, match="frozen reading; move it away"):
        reproduce(options, ["blstm"], None)
    collect.collect(str(tmp_path / "runs"))
    assert "`tag_rule` conlleval, not official" in capsys.readouterr().out
    assert not results.COMMITTED.exists()


def test_two_candidates_for_one_committed_run_are_refused(tmp_path, started, options, corpus_file):
    options = replace(options, runs=1, output=str(tmp_path / "runs/table2"))
    for vectors in (None, str(corpus_file)):
        reproduce(options, ["blstm"], vectors)
    with pytest.raises(BionerError, match="is the same run"):
        collect.collect(str(tmp_path / "runs"))
    assert not results.COMMITTED.exists()


def test_the_stand_in_is_cut_and_filled_in_experiments_of_their_own(
    tmp_path, started, options, monkeypatch
):
    monkeypatch.setattr(published, "COVERED_WORDS", 5)
    stand_in, abstracts = tmp_path / "stand-in.txt", tmp_path / "mine.txt"
    known = ["in", "cells", "not-in-the-corpus", ".", "monocytes"]
    stand_in.write_text("".join(f"{word}{f' {n}' * 300}\n" for n, word in enumerate(known)))
    abstracts.write_text("IL-7 unseen in cells. " * 5 + "IL-7 in cells. ")
    stand_in_cost.run_experiments(options, str(stand_in), [str(abstracts)])
    assert words(started[0].vectors) == {"in", "cells", "."}
    assert words(started[-1].vectors) == {"in", "cells", ".", "monocytes", "IL-7"}

    collect.collect(str(tmp_path / "runs"))
    expected = {f"glove-blstm-crf-{seed}" for seed in (1, 2, 3)} | {"glove-char-blstm-crf-1"}
    assert {
        folder.name: {path.stem for path in folder.iterdir()}
        for folder in results.COMMITTED.iterdir()
    } == {"stand-in-cut": expected, "stand-in-filled": expected}


def test_filling_recovers_vectors_that_differ_by_a_linear_map():
    random = np.random.default_rng(0)
    truth, names = random.normal(size=(30, 3)), tuple(f"w{n}" for n in range(30))
    stand_in = WordVectors(names[:20], truth[:20], "", "")
    biomedical = WordVectors(names, truth @ random.normal(size=(3, 3)) + 5, "", "")
    table = stand_in_cost.fill(stand_in, biomedical, 25)
    np.testing.assert_allclose([table[name] for name in table], truth[:25], atol=1e-9)
    with pytest.raises(BionerError, match="10 of the 11 words to add"):
        stand_in_cost.fill(stand_in, biomedical, 31)
