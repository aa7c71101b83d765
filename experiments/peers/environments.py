"""Run a module in one of the environments that experiments/peers.mk builds."""

import os
import subprocess
import sys
from pathlib import Path

from bioner_tf.core.errors import BionerError
from experiments.harness.results import ROOT

OWN = "own"

_VARIABLES = {
    "CUDA_VISIBLE_DEVICES": "",  # Every figure is the CPU's, whatever else the machine has.
    "TF2_BEHAVIOR": "0",  # Importing TensorFlow 2 sets this to 1, which 1.14 would obey.
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "PYTHONWARNINGS": "ignore",
}


def start(environment: str, module: str, **options: object) -> subprocess.Popen[str]:
    """Start `module` with `options` as its flags, and pipes to its standard input and output."""
    python = Path(sys.executable) if environment == OWN else _python(environment)
    command = [str(python), "-m", module, *(f"--{key}={value}" for key, value in options.items())]
    variables = os.environ | _VARIABLES
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=ROOT, env=variables, stdin=pipe, stdout=pipe, text=True)


def run(environment: str, module: str, **options: object) -> str:
    """Run `module` to its end, and return what it printed."""
    with start(environment, module, **options) as process:
        output, _ = process.communicate()
    if process.returncode:
        raise BionerError(f"{module} ended with status {process.returncode}; see its output above")
    return output


def _python(environment: str) -> Path:
    python = ROOT / ".peers" / environment / "bin" / "python"
    if not python.exists():
        raise BionerError("this environment is missing; build it with `make peers`", python)
    return python
