"""Where the gaps to the paper may come from, by the results of `experiments.diagnose`."""

from collections.abc import Mapping, Sequence

from experiments.harness import markdown
from experiments.harness.results import Result
from experiments.paper import published
from experiments.paper.report.rows import NOT_RUN

DIAGNOSIS = "diagnosis"  # a folder of results.COMMITTED

_COLUMNS = {
    "repaired": "stray tags repaired",
    "dropped": "stray tags dropped",
    "constrained": "constrained decoding",
    "known_words": "entities of known words",
    "unknown_word": "with an unknown word",
}


def draw_gaps(diagnoses: Mapping[str, Sequence[Result]]) -> str:
    """A line for each of the `diagnoses`, which come by the name of their reading."""
    order = list(published.TABLE_2)
    lines = [
        [
            f"`{run['variant']}`, {reading}, seed {run['seed']}",
            *(f"{100 * run[key]['f1']:.2f}" for key in _COLUMNS),
            f"{run['unknown_word']['gold'] / run['repaired']['gold']:.0%}",
        ]
        for reading, runs in diagnoses.items()
        for run in sorted(runs, key=lambda run: (order.index(run["variant"]), run["seed"]))
    ]
    if not lines:
        return f"{NOT_RUN.capitalize()}."
    header = ["model and reading", *_COLUMNS.values(), "their share"]
    notes = [
        "Test F1 of the same trained weights, from `python -m experiments.diagnose`.",
        "An entity with stray tags opens with `I-` or `E-`, or lacks its `E-`. Constrained "
        "decoding gives legal IOBES only.",
        "A word is known if its row started from a vector or was trained. The last two scores "
        "repair stray tags, and the share is of the gold entities.",
    ]
    return f"{markdown.table(header, lines)}\n\n{markdown.bullets(notes)}"
