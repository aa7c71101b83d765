"""The planned experiments, each with the runs that exist of it."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bioner_tf.core.errors import BionerError
from experiments.harness import results
from experiments.harness.results import Result
from experiments.paper import published

# The folders of results.COMMITTED.
TABLE_2 = "table2"
JNLPBA_VECTORS = "vectors-jnlpba"
ABSTRACT_VECTORS = "vectors-abstracts"

VECTOR_VARIANT = "glove-blstm-crf"
VECTOR_RUNS = 3
NOT_RUN = "not run"


@dataclass(frozen=True)
class Row:
    name: str
    planned: int
    runs: list[Result]

    @property
    def median(self) -> Result:
        """Of an even number, the lower middle run: a real run, and never the flattering one."""
        ranked = sorted(self.runs, key=lambda run: (f1(run), run["seed"]))
        return ranked[(len(ranked) - 1) // 2]

    @property
    def complete(self) -> bool:
        return len(self.runs) >= self.planned

    @property
    def count(self) -> str:
        return f"{len(self.runs)} of {self.planned}"

    @property
    def vector_files(self) -> int:
        """How many different ones the runs used."""
        return len({run["vectors"]["sha256"] for run in self.runs if run["vectors"]})

    def rates(self) -> list[str]:
        """The median run's P, R and F1."""
        if not self.runs:
            return ["", "", NOT_RUN]
        scores = self.median["test"]["overall"]
        return [f"{100 * scores[key]:.2f}" for key in ("precision", "recall", "f1")]

    def mean(self) -> str:
        """Empty for one run, where it would only repeat the F1."""
        if len(self.runs) < 2:
            return ""
        f1s = [f1(run) for run in self.runs]
        return f"{statistics.mean(f1s):.2f} ± {statistics.stdev(f1s):.2f}"


Rows = dict[str, Row]


def f1(run: Result) -> float:
    return 100 * run["test"]["overall"]["f1"]


def variant_rows(runs: Iterable[Result]) -> Rows:
    rows = {variant: Row(variant, published.RUNS, []) for variant in published.TABLE_2}
    for run in runs:
        rows[run["variant"]].runs.append(run)
    return rows


def read_rows(folder: Path) -> Rows:
    """Table 2's rows and the two vector experiments, from a folder like results.COMMITTED."""
    rows = variant_rows(read_runs(folder / TABLE_2, list(published.TABLE_2)))
    for name in (JNLPBA_VECTORS, ABSTRACT_VECTORS):
        rows[name] = Row(name, VECTOR_RUNS, read_runs(folder / name, [VECTOR_VARIANT]))
    return rows


def read_runs(folder: Path, variants: list[str]) -> list[Result]:
    runs = []
    for path in sorted(folder.glob("*.json")):
        run = results.read_result(path)
        if run.get("variant") not in variants:
            raise BionerError(f"this folder is for runs of {', '.join(variants)}; move it", path)
        # A copy under another name would count as one more seed.
        if path.stem != (name := f"{run['variant']}-{run['seed']}"):
            raise BionerError(f"it holds the run {name}; name it so, or remove it", path)
        runs.append(run)
    return runs
