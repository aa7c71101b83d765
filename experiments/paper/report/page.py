"""The text of docs/results.md."""

from collections.abc import Mapping, Sequence

from bioner_tf.core.config import FULL_MODEL
from bioner_tf.data.scoring import Scores
from experiments.harness import markdown
from experiments.harness.results import Result
from experiments.paper import published
from experiments.paper.report.claims import draw_claims
from experiments.paper.report.findings import findings
from experiments.paper.report.gaps import draw_gaps
from experiments.paper.report.rows import (
    ABSTRACT_VECTORS,
    CUT_STAND_IN,
    FILLED_STAND_IN,
    JNLPBA_VECTORS,
    NOT_RUN,
    VECTOR_VARIANT,
    Row,
    Rows,
    table_2,
)
from experiments.paper.report.table2 import draw_readings, draw_table, printed
from experiments.paper.report.vectors import draw_vectors

ABLATION = "images/ablation.png"
CURVES = "images/learning-curves.png"

_READINGS = """\
**The paper is silent** on two things that move its scores by several points. We chose by
validation F1 and by agreement with its figures. The second is a look at test scores, so that
agreement is no independent proof that the authors did the same.

| | trained reading: ours, and the rest of this page | frozen reading |
|---|---|---|
| the word table | trained, with a row for each of the corpus's words, from its vector or from \
zeros | pretrained vectors stay fixed, and words without one share a row of zeros |
| ill-formed tags | counted as JNLPBA's official script counts them | repaired, as conlleval does |
| flags of `experiments.train` | none | `--frozen_vectors --tag_rule=conlleval` |

Each reading counts validation F1 by its own rule."""

_STAND_IN = f"""\
The [stand-in](data.md#the-stand-in) covers fewer of the corpus's words than GloVe's \
{published.COVERED_WORDS:,}. [These experiments](reproducing.md#what-the-stand-in-costs) cut it \
again by the same share, and fill it up to that number with biomedical vectors. They measure \
coverage alone, and not whether GloVe's own vectors are better. They are never rows of Table 2."""


def table_2_runs(rows: Rows) -> list[Result]:
    """All the runs in those of the `rows` that make up Table 2."""
    return [run for row in table_2(rows) for run in row.runs]


def draw_page(rows: Rows, frozen: Rows, diagnoses: Mapping[str, Sequence[Result]]) -> str:
    """The whole page.

    Args:
        rows: the runs of our reading.
        frozen: those with frozen vectors and repaired tags.
        diagnoses: the results of `experiments.diagnose`, by the name of their reading.
    """
    runs = table_2_runs(rows)
    parts = [
        "# Results",
        "`make table` writes this page from the [committed result files]"
        "(reproducing.md#the-committed-results). Do not edit it.",
        markdown.bullets(findings(rows, frozen)),
        "## Table 2",
        draw_table(runs),
        f"![Each run's test F1 beside the paper's]({ABLATION})",
        "## Two readings of the paper",
        _READINGS,
        draw_readings(rows, frozen),
        "## The paper's claims",
        draw_claims(rows, frozen),
        "## What the stand-in costs",
        _STAND_IN,
        draw_vectors((CUT_STAND_IN, FILLED_STAND_IN), rows),
        "## Vector experiments",
        f"`{VECTOR_VARIANT}` with [GloVe vectors that we train]"
        "(reproducing.md#the-vector-experiments), on JNLPBA and on other abstracts.",
        draw_vectors((JNLPBA_VECTORS, ABSTRACT_VECTORS), rows),
        "## The full model by class",
        _classes(rows[FULL_MODEL]),
        "## Looking for the gaps",
        draw_gaps(diagnoses),
        "## Table 3",
        "All rows but the last are as the paper prints them.",
        _table_3(rows[FULL_MODEL]),
        "## Learning curves",
        f"![Validation F1 and training loss by epoch]({CURVES})",
        "Each row's median run, with a dot at the epoch that was kept. [The model]"
        "(model.md#where-the-paper-is-silent) says why validation F1 is above test F1, and why "
        "losses with and without a CRF do not compare.",
        "## Where we differ from the paper",
        markdown.bullets(_differences(runs)),
    ]
    return "\n\n".join(part.strip() for part in parts) + "\n"


def _classes(row: Row) -> str:
    if not row.runs:
        return f"{NOT_RUN.capitalize()}."
    scores = Scores.from_json(row.median["test"])
    lines = []
    for label, counts in [*scores.labels.items(), ("overall", scores.overall)]:
        borders = (counts.rates(matched)[2] for matched in (counts.left, counts.right))
        rates = (f"{100 * rate:.2f}" for rate in (*counts.rates(counts.exact), *borders))
        lines.append([label, f"{counts.gold:,}", *rates])
    header = ["class", "entities", "P", "R", "F1", "left-boundary F1", "right-boundary F1"]
    return (
        f"The median run, seed {row.median['seed']} ({row.count} runs are done). [Scoring]"
        f"(scoring.md#matches) defines the matches.\n\n{markdown.table(header, lines)}"
    )


def _table_3(row: Row) -> str:
    lines = [[system, *figures] for system, figures in published.TABLE_3.items()]
    lines.append(["the paper", *printed(FULL_MODEL)])
    lines.append([f"**bioner-tf**, `{FULL_MODEL}`, {row.count} runs", *row.rates()])
    return markdown.table(["system", "P", "R", "F1"], lines)


def _differences(runs: list[Result]) -> list[str]:
    notes = []
    used = {(run["vectors"]["name"], run["vectors"]["words"]) for run in runs if run["vectors"]}
    for name, words in sorted(used):
        if not name.startswith(published.VECTORS):
            link = " [The stand-in](data.md#the-stand-in) says why." * name.startswith("stand-in")
            notes.append(
                f"**Vectors.** The `glove-` rows use `{name}`, which covers "
                f"{words / published.CORPUS_WORDS:.0%} of the corpus's distinct words; the paper's "
                f"file covers {published.COVERED_WORDS / published.CORPUS_WORDS:.0%}.{link} "
                "The other words start as zeros."
            )
    if runs:
        ours = sum(r["test"]["overall"]["recall"] > r["test"]["overall"]["precision"] for r in runs)
        theirs = sum(recall > precision for precision, recall, _ in published.TABLE_2.values())
        notes.append(
            f"**P and R.** Recall is above precision in {ours} of {len(runs)} of our Table 2 runs, "
            f"and in {theirs} of {len(published.TABLE_2)} of the paper's rows as printed. "
            "A swap of the two leaves F1 as it is."
        )
    notes.append(
        "**Readings.** Where the paper is silent or misprinted, [our readings]"
        "(model.md#where-the-paper-is-silent) may differ from what its authors ran."
    )
    return notes
