"""What holds for every command, mostly tried through a real shell."""

import argparse
import json
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

from bioner_tf.cli.main import build_parser, main

BIONER = [sys.executable, "-m", "bioner_tf"]
RECORDS = "".join(json.dumps({"id": str(i), "text": "IL-2 " * 20}) + "\n" for i in range(2000))


@pytest.fixture
def shell(tmp_path, pytestconfig):
    """Runs a line beside `c.jsonl`, with a limit of a few MB on any file."""
    (tmp_path / "c.jsonl").write_text(RECORDS)

    def run(line):
        script = f'ulimit -f 8000; bioner() {{ {shlex.join(BIONER)} "$@"; }}; {line}'
        environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
        environment.pop("PYTHONUNBUFFERED", None)  # Some faults show only when a buffer is flushed.
        done = subprocess.run(
            ["sh", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize("given", [".", "'*'"])
def test_a_redirection_into_the_input_folder_is_not_read(shell, tmp_path, given):
    assert shell(f"bioner convert {given} > out.jsonl 2> log.txt") == (0, "")
    assert (tmp_path / "out.jsonl").read_text().count("\n") == 2000


@pytest.mark.parametrize(
    "line",
    [
        "bioner convert c.jsonl >> c.jsonl",
        "bioner tag . >> c.jsonl",
        "bioner convert - < c.jsonl >> c.jsonl",
        "ln c.jsonl .same; bioner convert c.jsonl >> .same",
        "bioner convert c.jsonl --output /dev/stdout >> c.jsonl",
    ],
)
def test_appending_to_an_input_is_refused(shell, tmp_path, line):
    status, errors = shell(line)
    assert (status, errors.count("\n")) == (1, 1)
    assert "input" in errors
    assert (tmp_path / "c.jsonl").read_text() == RECORDS


@pytest.mark.parametrize(
    "line", ["bioner convert . | cat > z.jsonl", "bioner convert c.jsonl | cat >> c.jsonl"]
)
def test_output_that_is_piped_into_an_input_is_stopped(shell, line):
    assert "grew while it was being read" in shell(line)[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bioner tag <&-", "standard input is closed"),
        ("bioner convert c.jsonl >&-", "standard output is closed"),
        ("bioner --help >&-", "standard output is closed"),
        ("printf 'a\\tB-X' > a.conll; bioner score a.conll a.conll > /dev/full", "No space left"),
    ],
)
def test_a_stream_that_cannot_be_used_is_one_line(shell, full_device, line, message):
    status, errors = shell(line)
    assert (status, errors.count("\n")) == (1, 1)
    assert message in errors


def test_closed_streams_that_are_not_needed_do_no_harm(shell, tmp_path):
    assert shell("bioner convert c.jsonl --output out.jsonl <&- >&- 2>&-")[0] == 0
    assert (tmp_path / "out.jsonl").read_text().count("\n") == 2000
    assert shell("bioner convert missing > message 2>&-")[0] == 1
    assert not (tmp_path / "message").read_text()


@pytest.mark.parametrize(
    ("prefix", "stop", "status", "left"),
    [
        ([], signal.SIGTERM, -signal.SIGTERM, []),
        (["env", "--default-signal=HUP"], signal.SIGHUP, -signal.SIGHUP, []),
        (["nohup"], signal.SIGHUP, 0, ["out.jsonl"]),
    ],
)
def test_a_signal_leaves_no_draft(tmp_path, prefix, stop, status, left):
    command = [*prefix, *BIONER, "convert", "-", "--output", tmp_path / "out.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        job.stdin.write(RECORDS.encode())
        while not list(tmp_path.iterdir()):
            time.sleep(0.01)
        job.send_signal(stop)
        assert job.communicate(timeout=60)[1] == b""
    assert (job.returncode, [path.name for path in tmp_path.iterdir()]) == (status, left)


@pytest.mark.parametrize(
    "line",
    [
        "tag --model A --model B",
        "tag --model=A x --mod B",
        "convert x --to csv --to csv",
        "serve --port 1 --port 2",
        "bulk x --output A --output B",
    ],
)
def test_an_option_that_is_given_twice_is_refused(capsys, line):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert capsys.readouterr().err.endswith(" is given twice; give it once\n")


def test_a_parser_may_be_used_again_and_a_list_option_repeats(monkeypatch):
    def configure(parser):
        parser.add_argument("--one")
        parser.add_argument("--many", action="append")

    monkeypatch.setattr("bioner_tf.cli.score.configure", configure)
    parser = build_parser()
    for value in "ab":
        args = parser.parse_args(["score", "--one", value, "--many", "1", "--many", "2"])
        assert args == argparse.Namespace(one=value, many=["1", "2"], run=args.run)
