"""Each target in turn, with its smallest finding saved."""

import itertools
import tempfile
import time
import traceback
from pathlib import Path

import hypothesis
from hypothesis import strategies as st

from bioner_tf.core.errors import BionerError
from experiments.checks.fuzz.targets import Trial, make_trial
from experiments.harness import results

FINDINGS = results.ROOT / "runs/fuzz"
# Hypothesis counts inputs, not seconds, so it is started again until the time is up.
_INPUTS_A_ROUND = 200


def fuzz(seconds: float, targets: list[str], seed: int, samples: str | None, output: str) -> None:
    """The arguments are the flags of `experiments.fuzz`."""
    folder = Path(samples) if samples else None
    if folder and not folder.is_dir():
        raise BionerError("is not a folder; mend --samples", folder)
    result = {"commit": results.current_commit(), "seed": seed, "samples": bool(folder)}
    for target in targets:
        with tempfile.TemporaryDirectory() as scratch:
            result[target] = _fuzz(target, make_trial(target, Path(scratch), folder), seed, seconds)
    results.write_result(Path(output), result)
    if failed := [target for target in targets if result[target]["findings"]]:
        raise BionerError(f"there are findings in {', '.join(failed)}", FINDINGS)


def explore(trial: Trial, seed: str, count: int, files: dict[str, bytes], shrink: bool) -> None:
    """Run a trial again and again, and raise what it finds.

    Args:
        trial: a target's.
        seed: the same one gives the same inputs.
        count: how many inputs.
        files: holds the last input's files afterwards.
        shrink: whether to go on from a finding to the smallest input that shows it.
    """

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate, *[hypothesis.Phase.shrink] * shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.data())
    def run(data: st.DataObject) -> None:
        files.clear()
        trial(data.draw, files)

    run()


def _fuzz(target: str, trial: Trial, seed: int, limit: float) -> dict[str, float]:
    start, files, findings = time.process_time(), {}, 0
    for number in itertools.count():
        try:
            explore(trial, f"{seed} {target} {number}", _INPUTS_A_ROUND, files, shrink=True)
        except Exception as error:
            findings = 1
            (folder := FINDINGS / f"{target}-{seed}").mkdir(parents=True, exist_ok=True)
            for name, data in files.items():
                (folder / name).write_bytes(data)
            (folder / "traceback.log").write_text(traceback.format_exc(), errors="backslashreplace")
            print(f"{folder}: {error!r:.500}")
        if findings or time.process_time() - start >= limit:
            break
    inputs, seconds = (number + 1 - findings) * _INPUTS_A_ROUND, time.process_time() - start
    print(f"{target}: {inputs} inputs passed in {seconds:.1f} s", flush=True)
    return {"cpu_seconds": round(seconds, 1), "inputs": inputs, "findings": findings}
