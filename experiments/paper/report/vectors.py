"""The tables of the experiments that change only the word vectors."""

from collections.abc import Iterable

from experiments.harness import markdown
from experiments.paper import published
from experiments.paper.report.differences import difference
from experiments.paper.report.rows import JNLPBA_VECTORS, PLAN, Rows, departures, row_name


def draw_vectors(experiments: Iterable[str], rows: Rows) -> str:
    """The rows of the `experiments`, each against the same variant in Table 2 if `rows` has it."""
    header = ["row", "runs", f"words covered, of {published.CORPUS_WORDS:,}", "P", "R", "F1"]
    header += ["mean F1 ± s.d.", "against Table 2's mean"]
    lines, runs, notes = [], [], []
    for experiment in experiments:
        if experiment == JNLPBA_VECTORS:
            notes.append(
                f"`{experiment}` learns its vectors from all of JNLPBA's text, **the test set's "
                "included** (without labels), as the paper's section 3.2 did."
            )
        for variant in PLAN[experiment]:
            row = rows[row_name(experiment, variant)]
            words = f"{row.median['vectors']['words']:,}" if row.runs else ""
            change = variant in rows and difference(row, rows[variant])
            lines.append(
                [f"`{row.name}`", row.count, words, *row.rates(), row.mean(), change or ""]
            )
            runs += row.runs
            if (count := row.vector_files) > 1:
                notes.append(f"The runs of `{row.name}` used {count} different vector files.")
            if texts := sorted({t for run in row.runs for t in run["vectors"].get("text", ())}):
                notes.append(f"The text of `{row.name}`: {', '.join(f'`{t}`' for t in texts)}.")
    table = markdown.table(header, lines)
    return f"{table}\n\n{markdown.bullets(notes + departures(runs))}".strip() + "\n"
