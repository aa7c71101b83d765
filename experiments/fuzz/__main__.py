"""Fuzz the readers and the tokeniser, and fail on any finding.

python -m experiments.fuzz --seconds=5 --targets=jsonl,conll

An input depends only on the seed, the target, its number and the samples. The smallest input of
each kind of finding is saved under runs/fuzz/.
"""

import itertools
import tempfile
import time
import traceback
from pathlib import Path
from random import Random

from absl import flags

from bioner_tf.core.errors import BionerError
from experiments import results, script
from experiments.fuzz import targets
from experiments.fuzz.oracles import Finding, logged

FLAGS = flags.FLAGS
flags.DEFINE_float("seconds", 30, "CPU time for each target.", lower_bound=0)
flags.DEFINE_list("targets", list(targets.NAMES), "What to fuzz.")
flags.DEFINE_integer("seed", 0, "Another seed gives other inputs.")
flags.DEFINE_string("samples", None, "More files to mutate, in a subfolder for each target.")
flags.DEFINE_string("output", "runs/fuzz.json", "The result file.")
flags.register_validator(
    "targets", lambda names: set(names) <= set(targets.NAMES), f"choose from {targets.NAMES}"
)

FINDINGS = results.ROOT / "runs/fuzz"


def main() -> None:
    samples = Path(FLAGS.samples) if FLAGS.samples else None
    if samples and not samples.is_dir():
        raise BionerError("is not a folder; mend --samples", samples)
    result = {"commit": results.current_commit(), "seed": FLAGS.seed, "samples": bool(samples)}
    with tempfile.TemporaryDirectory() as scratch:
        counts = {target: _fuzz(target, Path(scratch), samples) for target in FLAGS.targets}
    results.write_result(Path(FLAGS.output), result | counts)
    if failed := [target for target in counts if counts[target]["findings"]]:
        raise BionerError(f"there are findings in {', '.join(failed)}", FINDINGS)


def _fuzz(target: str, scratch: Path, samples: Path | None) -> dict[str, float]:
    with logged():  # Writers warn of what their seeds leave out.
        trial = targets.make_trial(target, scratch, samples)
    smallest: dict[str, tuple[int, int, str, dict[str, bytes]]] = {}
    start = time.process_time()
    for number in itertools.count(1):
        files: dict[str, bytes] = {}
        try:
            trial(Random(f"{FLAGS.seed} {target} {number}"), files)
        except Exception as error:
            kind, details = _describe(error)
            case = sum(map(len, files.values())), number, details, files
            smallest[kind] = min(case, smallest.get(kind, case))
        if (seconds := time.process_time() - start) >= FLAGS.seconds:
            break
    inputs = number * (targets.TEXTS_A_BATCH if target == "tokenizer" else 1)
    print(f"{target}: {inputs} inputs in {seconds:.1f} s, {len(smallest)} findings", flush=True)
    for kind, (_, number, details, files) in smallest.items():
        folder = FINDINGS / f"{target}-{FLAGS.seed}-{number}"
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (folder / name).write_bytes(data)
        print(f"  {folder.name}: {kind}: {details}")
    return {"cpu_seconds": round(seconds, 1), "inputs": inputs, "findings": len(smallest)}


def _describe(error: Exception) -> tuple[str, str]:
    """A kind, under which like findings count once, and the details."""
    if isinstance(error, Finding):
        return error.args
    frames = traceback.extract_tb(error.__traceback__)
    last = ([frame for frame in frames if "bioner_tf" in frame.filename] or frames)[-1]
    return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}", f"{error!r:.200}"


if __name__ == "__main__":
    script.run(main)
