"""Kill `bioner train` at random moments, and compare its model with an unbroken run's.

python -m experiments.check_training --train=corpus.conll
"""

import json
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from absl import flags

from bioner_tf.core.errors import BionerError
from bioner_tf.files.stored import MANIFEST, VOCABULARY, WEIGHTS
from experiments import results, script

FLAGS = flags.FLAGS
flags.DEFINE_string("train", None, "An annotated corpus; a small one is enough.", required=True)
flags.DEFINE_integer("epochs", 6, "Of each run.", lower_bound=1)
flags.DEFINE_integer("kills", 5, "How often the second run is killed.", lower_bound=1)
flags.DEFINE_integer("seed", 0, "Of the moments of the kills.")
flags.DEFINE_string("output", "runs/training-kills.json", "The result file.")


def main() -> None:
    commit, chance = results.current_commit(), random.Random(FLAGS.seed)
    with tempfile.TemporaryDirectory(prefix="bioner-") as temporary:
        unbroken, killed = Path(temporary, "unbroken"), Path(temporary, "killed")
        start = time.monotonic()
        _train(unbroken)
        seconds = time.monotonic() - start
        kills: list[results.Result] = []
        same = True
        while len(kills) < FLAGS.kills:
            # Short enough that most kills meet a run that an earlier one stopped.
            moment = chance.uniform(0, seconds / 2)
            if _train(killed, moment):
                same &= _is_same(killed, unbroken)
                shutil.rmtree(killed)
            else:
                kills.append({"at_seconds": round(moment, 2), "epochs_kept": _epochs_kept(killed)})
        _train(killed)
        same &= _is_same(killed, unbroken)

    result = {
        "commit": commit,
        "epochs": FLAGS.epochs,
        "unbroken_seconds": round(seconds, 1),
        "seed": FLAGS.seed,
        "kills": kills,
    }
    results.conclude_check(FLAGS.output, result, [] if same else ["the resumed model"])


def _train(folder: Path, kill_after: float | None = None) -> bool:
    """Whether the run finished before its SIGKILL."""
    options = [f"--train={FLAGS.train}", f"--epochs={FLAGS.epochs}", f"--output={folder}"]
    command = [*script.BIONER, "train", *options]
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


if __name__ == "__main__":
    script.run(main)
