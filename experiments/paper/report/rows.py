"""The planned experiments, each with the runs that exist of it."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from bioner_tf.core.config import FULL_MODEL, VARIANTS, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.files import migrations
from experiments.harness import results
from experiments.harness.results import Result
from experiments.paper import published

# The folders of results.COMMITTED. FROZEN has the same ones inside, for the other reading.
TABLE_2 = "table2"
JNLPBA_VECTORS = "vectors-jnlpba"
ABSTRACT_VECTORS = "vectors-abstracts"
CUT_STAND_IN = "stand-in-cut"
FILLED_STAND_IN = "stand-in-filled"
FROZEN = "frozen"

VECTOR_VARIANT = "glove-blstm-crf"
VECTOR_RUNS = 3
NOT_RUN = "not run"

# How many seeds of which variants each experiment has.
PLAN = {
    TABLE_2: dict.fromkeys(published.TABLE_2, published.RUNS),
    JNLPBA_VECTORS: {VECTOR_VARIANT: VECTOR_RUNS},
    ABSTRACT_VECTORS: {VECTOR_VARIANT: VECTOR_RUNS},
    CUT_STAND_IN: {VECTOR_VARIANT: VECTOR_RUNS, FULL_MODEL: 1},
    FILLED_STAND_IN: {VECTOR_VARIANT: VECTOR_RUNS, FULL_MODEL: 1},
}


@dataclass(frozen=True, eq=False)
class Row:
    """The finished `runs` of one model, of which `planned` are to be made."""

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

    @property
    def distance(self) -> float:
        """The median run's F1 less the paper's. Only a row of Table 2 with runs has one."""
        return round(f1(self.median) - published.TABLE_2[self.name][2], 2)

    def mean(self) -> str:
        """Empty for one run, where it would only repeat the F1."""
        if len(self.runs) < 2:
            return ""
        f1s = [f1(run) for run in self.runs]
        return f"{statistics.mean(f1s):.2f} ± {statistics.stdev(f1s):.2f}"


Rows = dict[str, Row]


def f1(run: Result) -> float:
    return 100 * run["test"]["overall"]["f1"]


def row_name(experiment: str, variant: str) -> str:
    """What the report calls the runs of one `variant` in one `experiment`."""
    if experiment == TABLE_2:
        return variant
    return experiment if variant == VECTOR_VARIANT else f"{experiment}, full model"


def group(experiment: str, runs: Sequence[Result]) -> Rows:
    """Every planned row of the `experiment`, with those of the `runs` that belong to it."""
    rows = (
        Row(row_name(experiment, variant), seeds, [r for r in runs if r["variant"] == variant])
        for variant, seeds in PLAN[experiment].items()
    )
    return {row.name: row for row in rows}


def read_rows(folder: Path) -> Rows:
    """The rows of all experiments, from a `folder` like results.COMMITTED."""
    rows: Rows = {}
    for experiment, variants in PLAN.items():
        rows |= group(experiment, read_runs(folder / experiment, list(variants)))
    return rows


def table_2(rows: Rows) -> list[Row]:
    """Those of the `rows` that the paper's Table 2 has."""
    return [rows[variant] for variant in published.TABLE_2]


def settings(run: Result) -> dict[str, object]:
    """What the `run` was trained with."""
    config = migrations.run_identity(run["config"])
    return config["model"] | config["train"]


def departures(runs: Iterable[Result]) -> list[str]:
    """A note for each setting in which one of the `runs` left the paper's recipe."""
    notes = set()
    for run in runs:
        recipe, used = asdict(VARIANTS[run["variant"]]) | asdict(TrainConfig()), settings(run)
        if used["epochs"] != recipe["epochs"]:
            limits = f"at most {used['epochs']} epochs, not {recipe['epochs']}"
            notes.add(f"**Not the paper's length:** {limits}.")
        # Neither the vector rows that a model keeps nor layout changes a result on gold tokens.
        for key in used.keys() - {"seed", "epochs", "frequent_words", "reads_layout"}:
            if used[key] != recipe[key]:
                notes.add(f"**Not the paper's recipe:** `{key}` {used[key]}, not {recipe[key]}.")
    return sorted(notes)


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
