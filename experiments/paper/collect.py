"""Copy the finished runs of the paper's experiments into experiments/results/."""

from pathlib import Path

from absl import flags

from bioner_tf.core.errors import BionerError
from experiments.harness import results, script
from experiments.paper.queue import read_finished
from experiments.paper.report.rows import PLAN, TABLE_2, departures


def collect(source: str) -> None:
    """Copy the runs below `source` that follow the paper's recipe. No committed run is replaced."""
    if not Path(source).is_dir():
        raise BionerError("is not a folder; name the one that has table2/ in it", source)
    found: dict[Path, Path] = {}
    for experiment in PLAN:
        pattern = "table2/*/*.json" if experiment == TABLE_2 else f"*/{experiment}-*/*.json"
        for path in sorted(Path(source).glob(pattern)):
            target = results.COMMITTED / experiment / path.name
            if notes := departures([results.read_result(path)]):
                print(f"left out {path}: {notes[0].replace('**', '')}")
            elif target.exists():
                if results.read_result(target)["test"] != results.read_result(path)["test"]:
                    print(f"left out {path}: another run of that seed is committed")
            elif found.setdefault(target, path) != path:
                raise BionerError(f"{found[target]} is the same run; move one folder away", path)
    for target, path in found.items():
        results.write_result(target, read_finished(path))
    print(f"Copied {len(found)} new runs into {results.COMMITTED}")


if __name__ == "__main__":
    flags.DEFINE_string("source", "runs", "Where the runs were made.")
    script.run(collect)
