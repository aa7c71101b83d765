"""The table of the two experiments with vectors that we train."""

from collections.abc import Iterable

from experiments.harness import markdown
from experiments.paper import published
from experiments.paper.report.rows import ABSTRACT_VECTORS, JNLPBA_VECTORS, VECTOR_VARIANT, Row
from experiments.paper.report.table2 import departures

_SOURCES = {
    VECTOR_VARIANT: "Table 2's",
    JNLPBA_VECTORS: "GloVe on JNLPBA",
    ABSTRACT_VECTORS: "GloVe on unlabelled abstracts",
}


def draw_vectors(rows: Iterable[Row]) -> str:
    header = ["row", "vectors", "runs", f"words covered, of {published.CORPUS_WORDS:,}"]
    header += ["P", "R", "F1", "mean F1 ± s.d."]
    lines, runs = [], []
    notes = [
        f"`{JNLPBA_VECTORS}` learns its vectors from all of JNLPBA's text, **the test set's "
        "included** (without labels), as the paper's section 3.2 did."
    ]
    for row in rows:
        if row.name not in _SOURCES:
            continue
        words = f"{row.median['vectors']['words']:,}" if row.runs else ""
        source = _SOURCES[row.name]
        lines.append([f"`{row.name}`", source, row.count, words, *row.rates(), row.mean()])
        runs += row.runs
        if row.vector_files > 1:
            notes.append(
                f"The runs of `{row.name}` used {row.vector_files} different vector files."
            )
        if texts := sorted({name for run in row.runs for name in run["vectors"].get("text", ())}):
            notes.append(f"The text of `{row.name}`: {', '.join(f'`{t}`' for t in texts)}.")
    table = markdown.table(header, lines, (0, 1))
    return f"{table}\n\n{markdown.bullets(notes + departures(runs))}\n"
