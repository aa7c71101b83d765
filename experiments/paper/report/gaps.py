"""Where the gaps to the paper may come from, by the results of experiments/diagnose.py."""

from collections.abc import Sequence

from experiments.harness import markdown
from experiments.harness.results import Result
from experiments.paper import published
from experiments.paper.report.rows import NOT_RUN

DIAGNOSIS = "diagnosis"  # a folder of results.COMMITTED

_COLUMNS = {
    "repaired": "as in Table 2",
    "dropped": "stray tags dropped",
    "constrained": "constrained decoding",
    "known_words": "entities of known words",
    "unknown_word": "with an unknown word",
}


def draw_gaps(runs: Sequence[Result]) -> str:
    if not runs:
        return f"{NOT_RUN.capitalize()}."
    order = list(published.TABLE_2)
    lines = [
        [
            f"`{run['variant']}`, seed {run['seed']}",
            f"{published.TABLE_2[run['variant']][2]:.2f}",
            *(f"{100 * run[key]['f1']:.2f}" for key in _COLUMNS),
            f"{run['unknown_word']['gold'] / run['repaired']['gold']:.0%}",
        ]
        for run in sorted(runs, key=lambda run: (order.index(run["variant"]), run["seed"]))
    ]
    header = ["model", "the paper", *_COLUMNS.values(), "their share"]
    notes = [
        "Test F1 of the same trained weights, from `python -m experiments.diagnose`. None of it "
        "changed the recipe.",
        "Table 2 repairs stray tags: an entity may open with `I-` or `E-`, or lack its `E-`. The "
        "paper does not say what it did; dropping such entities, or decoding legal IOBES only, are "
        "the other ways.",
        "A word is unknown if the vector file lacks it, or, with a random table, the training "
        "sentences do. The share is of the gold entities.",
    ]
    return f"{markdown.table(header, lines).strip()}\n\n{markdown.bullets(notes)}"
