"""Table 2 beside the paper's: in full, under both readings, and as the README's headline."""

from experiments.harness import markdown
from experiments.harness.results import Result
from experiments.paper import published
from experiments.paper.report.findings import TOLERANCE, findings
from experiments.paper.report.rows import TABLE_2, Row, Rows, departures, group, table_2


def draw_table(runs: list[Result]) -> str:
    """Table 2 of these `runs`, with notes on all that narrows it."""
    rows = list(group(TABLE_2, runs).values())
    header = ["model", "runs", "P", "R", "F1", "mean F1 ± s.d."]
    header += ["paper's P", "paper's R", "paper's F1", "ΔF1"]
    lines = [
        [f"`{row.name}`", row.count, *row.rates(), row.mean(), *printed(row.name), _distance(row)]
        for row in rows
    ]
    notes = [
        "P, R and F1 are the median run's (of an even number, the lower middle one's), by exact "
        "match on the JNLPBA test set. A mean and its sample standard deviation need two runs.",
        "The paper's P and R stand as printed. They are almost surely swapped: the official "
        "scorer prints recall first.",
        *_caveats(rows),
    ]
    if any(len(row.runs) != row.planned for row in rows):
        done = sum(min(len(row.runs), row.planned) for row in rows)
        planned = sum(row.planned for row in rows)
        beyond = f", and {len(runs) - done} beyond them" if len(runs) > done else ""
        notes.append(f"**Not the paper's plan:** {done} of its {planned} runs{beyond}.")
    return f"{markdown.table(header, lines)}\n\n{markdown.bullets(notes)}\n"


def draw_headline(rows: Rows, frozen: Rows) -> str:
    """The README's block, from our reading's `rows` and the `frozen` reading's."""
    header = ["Table 2: the median run's exact-match F1", "runs", "bioner-tf", "the paper", "ΔF1"]
    lines = [
        [f"`{row.name}`", row.count, row.rates()[2], printed(row.name)[2], _distance(row), other]
        for row in table_2(rows)
        for other in frozen[row.name].rates()[2:]
    ]
    notes = [
        *findings(rows, frozen),
        *_caveats(table_2(rows)),
        "[The report](docs/results.md) has each claim's interval, and says why we train the word "
        "table where the paper is silent.",
    ]
    table = markdown.table([*header, "frozen reading"], lines)
    return f"{table}\n\n{markdown.bullets(notes)}"


def draw_readings(rows: Rows, frozen: Rows) -> str:
    """Each row that the `frozen` reading has runs of, beside the same one of our `rows`."""

    def cells(row: Row) -> list[str]:
        epochs = row.median["epochs"] if row.runs else []
        best = [epoch["validation_f1"] for epoch in epochs]
        return [row.count, f"{100 * max(best):.2f}" if best else "", row.rates()[2]]

    lines = [
        [f"`{name}`", *cells(rows[name]), *cells(row), printed(name)[2]]
        for name, row in frozen.items()
        if row.runs or name in published.TABLE_2
    ]
    figures = ("runs", "validation F1", "test F1")
    header = [f"{reading}: {figure}" for reading in ("trained", "frozen") for figure in figures]
    return markdown.table(["median run", *header, "the paper"], lines)


def printed(name: str) -> list[str]:
    """The paper's P, R and F1 of the row of this `name`, or blanks where it has none."""
    return [f"{figure:.2f}" for figure in published.TABLE_2.get(name, ())] or [""] * 3


def _distance(row: Row) -> str:
    return f"{row.distance:+.2f}{' †' * (abs(row.distance) > TOLERANCE)}" if row.runs else ""


def _caveats(rows: list[Row]) -> list[str]:
    runs = [run for row in rows for run in row.runs]
    notes = []
    if any("†" in _distance(row) for row in rows):
        notes.append(f"† More than {TOLERANCE} F1 from the paper's.")
    for name in sorted({run["vectors"]["name"] for run in runs if run["vectors"]}):
        other = f", **not** the paper's {published.VECTORS}"
        notes.append(
            f"Word vectors: `{name}`{'' if name.startswith(published.VECTORS) else other}."
        )
    for row in rows:
        if row.vector_files > 1:
            notes.append(f"**Mixed vectors:** the runs of `{row.name}` did not use the same file.")
    return notes + departures(runs)
