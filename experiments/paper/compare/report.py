"""Draw the comparison's report and plot from the stages' results."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from bioner_tf.files.output import atomic_path
from experiments.harness.markdown import table
from experiments.harness.results import COMMITTED, ROOT, Result
from experiments.paper.compare.checks import Check
from experiments.paper.tf1.epochs import HELD_OUT

RESULTS_FOLDER = COMMITTED / "compare"
PLOT_FILE = RESULTS_FOLDER / "learning.png"
REPORT_FILE = ROOT / "docs/comparison.md"

_SIDES = {"tf1": "TF 1.14", "ours": "bioner-tf"}

_INTRODUCTION = """\
# Comparison with TensorFlow 1.14

`experiments/paper/tf1/` is the paper's model written for the paper's stack: Python 3.6,
TensorFlow 1.14, padded batches, `LSTMCell`, `bidirectional_dynamic_rnn`, `tf.contrib.crf` and
`AdamOptimizer`. Three comparisons show that bioner-tf is the same model.

```
make compare
```

It needs Linux on x86-64 and micromamba, builds the old environments under `.peers/`, and fails if a
difference exceeds its bound. TensorFlow 1.14's five epochs take about an hour; they are kept under
`runs/compare/`, and resumed or reused.

| command | runs |
| --- | --- |
| `python -m experiments.compare --stages=crf` | one comparison: `function`, `crf` or `learning` |
| `python -m experiments.tf1 --variant=blstm-crf` | the whole recipe in TensorFlow 1.14 alone |

For arrays, the difference is the largest one divided by the largest magnitude in the reference.
For the movement of the word table's rows, it is the norm of the difference divided by that of the
reference. TensorFlow 1.14's Adam keeps moving a row after the batches that read it, so the rows
that sit out some steps are compared apart."""


def _checks(result: Result) -> str:
    rows = [
        [check.title, f"{check.difference:.2g}", f"{check.bound:g}", "yes" if check.holds else "NO"]
        for check in map(Check._make, result["checks"])
    ]
    state = "trained" if result.get("trained_table") else "**frozen**"
    vectors = f", with a {state} table from `{result['vectors']}`" if "vectors" in result else ""
    origin = f"Measured at commit {result['commit']}{vectors}, on {result['hardware']}."
    return f"{table(['quantity', 'difference', 'bound', 'holds'], rows)}\n\n{origin}"


def _function(result: Result) -> str:
    losses = result["losses"]
    return f"""\
## Same function

TensorFlow 1.14's weights of the full model after epoch {result["epoch"]} are moved into ours. Both
then run {result["sentences"]:,} JNLPBA test sentences ({result["tokens"]:,} tokens) from their
strings, with unconstrained decoding. With dropout off, both take the gradients of one training
batch, and then {len(losses["tf1"])} Adam steps on the same batches. The last step's loss is
{losses["tf1"][-1]:.4f} there and {losses["ours"][-1]:.4f} here.

The transitions' gradient is the expected count of each pair of tags less its gold count. The two
nearly cancel, which magnifies TensorFlow 1.14's float32 rounding, so the counts are compared.

{_checks(result)}"""


def _crf(result: Result) -> str:
    return f"""\
## Same CRF

Our `CRF` layer against tensorflow-addons {result["addons"]}, on {result["cases"]} random batches of
up to {result["steps"]} steps and {result["tags"]} tags. Every batch has rows of length 0 and 1, and
the worst batch counts. `make test` repeats this on a few stored answers.

{_checks(result)}"""


def _learning(result: Result) -> str:
    header = ["epoch"] + [
        f"{quantity}, {title}"
        for quantity in ("loss", *(f"{split} F1" for split in HELD_OUT))
        for title in _SIDES.values()
    ]
    rows = [
        [number]
        + [f"{epoch['loss']:.3f}" for epoch in pair]
        + [f"{100 * epoch[split]:.2f}" for split in HELD_OUT for epoch in pair]
        for number, pair in enumerate(zip(*(result[side] for side in _SIDES), strict=True), 1)
    ]
    return f"""\
## Same learning

Both train the full model from TensorFlow 1.14's initial values, on the same split and the same
batches, and one scorer scores both. Each library draws its own dropout masks. That our own initial
values come from the same distributions is a unit test.

![Validation and test F1 by epoch](../{PLOT_FILE.relative_to(ROOT)})

{table(header, rows)}

{_checks(result)}"""


SECTIONS = {"function": _function, "crf": _crf, "learning": _learning}


def render(results: Mapping[str, Result]) -> str:
    sections = [draw(results[stage]) for stage, draw in SECTIONS.items()]
    return "\n\n".join([_INTRODUCTION, *sections]) + "\n"


def plot(learning: Result, path: Path) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    numbers = range(1, len(learning["ours"]) + 1)
    for (side, title), colour in zip(_SIDES.items(), ("tab:orange", "tab:blue"), strict=True):
        for split, style in zip(HELD_OUT, ("o-", "s--"), strict=True):
            scores = [100 * epoch[split] for epoch in learning[side]]
            axes.plot(numbers, scores, style, color=colour, label=f"{title}, {split}")
    axes.set(xlabel="epoch", ylabel="entity F1 on JNLPBA", xticks=numbers)
    axes.grid(alpha=0.3)
    axes.legend()
    with atomic_path(path) as draft:
        figure.savefig(draft, format="png", dpi=110)
