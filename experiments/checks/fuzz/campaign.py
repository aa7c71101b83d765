"""Each target in turn, with its findings saved."""

import itertools
import tempfile
import time
import traceback
from pathlib import Path
from random import Random

from bioner_tf.core.errors import BionerError
from experiments.checks.fuzz import targets as known
from experiments.checks.fuzz.oracles import Finding, logged
from experiments.harness import results

FINDINGS = results.ROOT / "runs/fuzz"


def fuzz(seconds: float, targets: list[str], seed: int, samples: str | None, output: str) -> None:
    """The arguments are the flags of `experiments.fuzz`."""
    folder = Path(samples) if samples else None
    if folder and not folder.is_dir():
        raise BionerError("is not a folder; mend --samples", samples)
    result = {"commit": results.current_commit(), "seed": seed, "samples": bool(samples)}
    with tempfile.TemporaryDirectory() as scratch:
        counts = {target: _fuzz(target, Path(scratch), folder, seed, seconds) for target in targets}
    results.write_result(Path(output), result | counts)
    if failed := [target for target in counts if counts[target]["findings"]]:
        raise BionerError(f"there are findings in {', '.join(failed)}", FINDINGS)


def _fuzz(
    target: str, scratch: Path, samples: Path | None, seed: int, limit: float
) -> dict[str, float]:
    with logged():  # Writers warn of what their seeds leave out.
        trial = known.make_trial(target, scratch, samples)
    smallest: dict[str, tuple[int, int, str, dict[str, bytes]]] = {}
    start = time.process_time()
    for number in itertools.count(1):
        files: dict[str, bytes] = {}
        try:
            trial(Random(f"{seed} {target} {number}"), files)
        except Exception as error:
            kind, details = _describe(error)
            case = sum(map(len, files.values())), number, details, files
            smallest[kind] = min(case, smallest.get(kind, case))
        if (seconds := time.process_time() - start) >= limit:
            break
    inputs = number * (known.TEXTS_A_BATCH if target == "tokenizer" else 1)
    print(f"{target}: {inputs} inputs in {seconds:.1f} s, {len(smallest)} findings", flush=True)
    for kind, (_, number, details, files) in smallest.items():
        folder = FINDINGS / f"{target}-{seed}-{number}"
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
