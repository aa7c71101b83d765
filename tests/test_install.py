"""What `make example` and `make test` install. `.ci/run` runs both."""

import configparser
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def requirements(text):
    return [Requirement(line) for line in text.splitlines() if line and not line.startswith("#")]


@pytest.mark.parametrize("lock", ["tagging", "all"])
def test_a_lock_pins_what_the_package_asks_for_and_names_no_index(lock):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", "utf-8")
    extras = setup["options.extras_require"].values() if lock == "all" else ()
    asked = requirements("\n".join([setup["options"]["install_requires"], *extras]))
    text = (ROOT / "locks" / f"{lock}.txt").read_text("utf-8")
    pins = {pin.name: str(pin.specifier).removeprefix("==") for pin in requirements(text)}
    assert [
        each for each in asked if pins[canonicalize_name(each.name)] not in each.specifier
    ] == []
    assert "://" not in text
    assert ("pytest" in pins) == (lock == "all")
    (numpy,) = (each for each in asked if each.name == "numpy")
    assert "2.6.0" not in numpy.specifier


def test_the_tests_run_on_the_named_python():
    assert sys.version.startswith((ROOT / ".python-version").read_text().strip() + ".")


@pytest.mark.skipif(not shutil.which("make"), reason="there is no make")
def test_without_that_python_one_line_says_how_to_get_it(tmp_path):
    for name in ("Makefile", "environments.mk", "setup.cfg"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "locks", tmp_path / "locks")
    (tmp_path / ".python-version").write_text("3.99\n")
    command = ["make", "--no-print-directory", "example", "INSTALL_UV=false"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode
    assert "Python 3.99 is needed" in done.stderr.splitlines()[0]
    assert "https://www.python.org/downloads/" in done.stderr.splitlines()[0]
