"""A training run that is killed again and again must give an unbroken run's model."""

import json
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from bioner_tf.core.errors import BionerError
from bioner_tf.files.stored import MANIFEST, VOCABULARY, WEIGHTS
from experiments.harness import results, script


def check_training(train: str, epochs: int, kills: int, seed: int, output: str) -> None:
    """The arguments are the flags of `experiments.check_training`."""
    commit, chance = results.current_commit(), random.Random(seed)
    command = [*script.BIONER, "train", f"--train={train}", f"--epochs={epochs}"]
    with tempfile.TemporaryDirectory(prefix="bioner-") as temporary:
        unbroken, killed = Path(temporary, "unbroken"), Path(temporary, "killed")
        start = time.monotonic()
        _train(command, unbroken)
        seconds = time.monotonic() - start
        left: list[results.Result] = []
        same = True
        while len(left) < kills:
            # Short enough that most kills meet a run that an earlier one stopped.
            moment = chance.uniform(0, seconds / 2)
            if _train(command, killed, moment):
                same &= _is_same(killed, unbroken)
                shutil.rmtree(killed)
            else:
                left.append({"at_seconds": round(moment, 2), "epochs_kept": _epochs_kept(killed)})
        _train(command, killed)
        same &= _is_same(killed, unbroken)

    result = {
        "commit": commit,
        "epochs": epochs,
        "unbroken_seconds": round(seconds, 1),
        "seed": seed,
        "kills": left,
    }
    results.conclude_check(output, result, [] if same else ["the resumed model"])


def _train(command: list[str], folder: Path, kill_after: float | None = None) -> bool:
    """Whether the run finished before its SIGKILL."""
    command = [*command, f"--output={folder}"]
    try:
        if subprocess.run(command, stdout=subprocess.DEVNULL, timeout=kill_after).returncode:
            raise BionerError("`bioner train` failed")
    except subprocess.TimeoutExpired:
        return False
    return True


def _epochs_kept(folder: Path) -> int:
    if not (checkpoint := folder / "checkpoint.npz").exists():
        return 0
    with np.load(checkpoint) as arrays:
        return len(json.loads(arrays["record"].item())["history"])


def _is_same(first: Path, second: Path) -> bool:
    """Bit for bit, but for each epoch's seconds, and with no file left over."""

    def contents(folder: Path) -> tuple[object, ...]:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        for epoch in manifest["provenance"]["epochs"]:
            del epoch["seconds"]
        with np.load(folder / WEIGHTS) as arrays:
            weights = {name: array.tobytes() for name, array in arrays.items()}
        names = sorted(path.name for path in folder.iterdir())
        return names, manifest, weights, (folder / VOCABULARY).read_bytes()

    return contents(first) == contents(second)
