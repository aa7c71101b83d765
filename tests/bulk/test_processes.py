import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from bioner_tf.bulk import pipeline
from bioner_tf.bulk.processes import share_out
from bioner_tf.bulk.task import GROUP_BYTES, GROUP_FILES, in_groups


def start(*arguments):
    command = [sys.executable, "-m", "bioner_tf", "bulk", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_killing_the_main_process_ends_its_workers_and_the_job_resumes(
    write_input, out, tagged_ids
):
    path = write_input("a.jsonl", 200_000)
    with start("--output", out, path.parent) as job:
        while not list(out.glob(".a-*.tmp")):
            assert job.poll() is None, job.stderr.read()
            time.sleep(0.01)
        job.kill()
        # The pipes close once no worker is left. One that went on would finish the file.
        assert job.communicate(timeout=300) == ("", "")
    assert tagged_ids() == []
    assert list(out.glob(".a-*.tmp"))

    write_input("a.jsonl", 2)
    write_input("b.jsonl", 1)
    with start("--output", out, path.parent, "--direct_num_workers", 2) as job:
        counts, errors = job.communicate(timeout=300)
    assert (job.returncode, errors) == (0, "")
    assert "3 read = 3 tagged + 0 refused" in counts
    assert tagged_ids() == ["a.jsonl:0", "a.jsonl:1", "b.jsonl:0"]
    assert not list(out.rglob("*.tmp"))


def test_files_are_shared_out_by_size():
    tasks = [[SimpleNamespace(input=SimpleNamespace(size=size))] for size in (2, 3, 14, 0, 4)]
    shares = [[task.input.size for [task] in share] for share in share_out(tasks, 2)]
    assert shares == [[14], [4, 3, 2, 0]]
    assert len(share_out(tasks, 64)) == 5


def test_small_files_are_grouped_and_a_large_one_stands_alone():
    sizes = [GROUP_BYTES + 1, 1, GROUP_BYTES - 1, 5, *[0] * GROUP_FILES, GROUP_BYTES + 1]
    groups = in_groups(SimpleNamespace(input=SimpleNamespace(size=size)) for size in sizes)
    assert list(map(len, groups)) == [1, 2, GROUP_FILES, 1, 1]
    assert [task.input.size for group in groups for task in group] == sizes


def test_the_number_of_workers_follows_the_cores_unless_the_options_say(monkeypatch):
    monkeypatch.setattr(pipeline, "usable_cores", lambda: 16)
    assert pipeline.use_options([]) == 9
    assert pipeline.use_options(["--direct_num_workers=3"]) == 3
    assert pipeline.use_options(["--direct_num_workers=0"]) == 16
    assert pipeline.use_options(["--direct_running_mode=multi_threading"]) is None
    assert pipeline.use_options(["--runner=FlinkRunner", "--known_to_flink_only=4"]) is None


def test_help_loads_neither_beam_nor_tensorflow():
    code = (
        "import sys; from bioner_tf.cli.main import build_parser; build_parser();"
        "sys.exit('apache_beam' in sys.modules or 'tensorflow' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_bad_value_for_beam_is_one_line(capsys):
    with pytest.raises(SystemExit):
        pipeline.use_options(["--direct_num_workers=x"])
    assert capsys.readouterr().err.count("\n") == 1
