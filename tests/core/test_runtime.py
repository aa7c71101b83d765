import os
import subprocess
import sys
from pathlib import Path

import pytest

import bioner_tf


@pytest.fixture(params=["AttributeError", "ImportError"])
def run(request, tmp_path):
    """Runs Python beside a TensorFlow that fails to import, and gives its standard error."""
    (tmp_path / "tensorflow.py").write_text(f"raise {request.param}('numpy has\\nno such thing')")
    path = os.pathsep.join([str(tmp_path), str(Path(bioner_tf.__file__).parents[1])])

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": path}
        done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
        assert done.returncode == 1
        return done.stderr.decode().splitlines()

    return run


def test_a_failed_import_says_what_failed_in_python(run):
    assert "numpy has no such thing" in run("-c", "from bioner_tf import Tagger")[-1]


def test_and_in_one_line_in_the_command(run):
    (line,) = run("-m", "bioner_tf", "tag", "--text", "a")
    assert line.startswith("bioner: TensorFlow does not import") and "no such thing" in line


def test_the_command_does_without_pandas_and_pyarrow_still_works():
    program = (
        "from bioner_tf.core.process import dedicate_process; dedicate_process(); "
        "import pyarrow, sys; print(pyarrow.array([1]).to_pylist(), 'pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[1] False\n"
