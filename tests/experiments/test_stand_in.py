import gzip

import numpy as np
import pytest

from bioner_tf.core.errors import BionerError
from experiments.datasets import stand_in


@pytest.fixture(autouse=True)
def environment(tmp_path, monkeypatch):
    monkeypatch.setattr(stand_in, "ENVIRONMENT", tmp_path / "environment")
    monkeypatch.setenv("PATH", str(tmp_path))
    return stand_in.ENVIRONMENT


def program(path, command):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


def test_spellings_share_rows_in_the_package_order(tmp_path, environment):
    program(tmp_path / "micromamba", f"echo installing >> {tmp_path}/log")
    program(environment / "bin/python", """echo '{"the": 1, "a b": 0, "cell": 0, "The": 1}'""")
    for folder in ("conda-meta", stand_in._VOCABULARY):
        (environment / folder).mkdir(parents=True)
    with (environment / stand_in._VOCABULARY / "vectors").open("wb") as file:
        np.save(file, np.array([[1, 2], [0.1234567, -3]], np.float32))
    for _ in range(2):
        stand_in.build(tmp_path / "out.gz")
    written = gzip.decompress((tmp_path / "out.gz").read_bytes())
    assert written == b"the 0.12346 -3\ncell 1 2\nThe 0.12346 -3\n"
    assert (tmp_path / "log").read_text() == "installing\n"


def test_a_missing_or_failing_installer_leaves_no_output(tmp_path):
    with pytest.raises(BionerError, match="install micromamba"):
        stand_in.build(tmp_path / "out.gz")
    program(tmp_path / "micromamba", "exit 3")
    with pytest.raises(BionerError, match="micromamba: ended with status 3"):
        stand_in.build(tmp_path / "out.gz")
    assert not (tmp_path / "out.gz").exists()
