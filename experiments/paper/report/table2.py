"""Table 2 beside the paper's, in full and as the README's headline."""

from dataclasses import asdict

from bioner_tf.core.config import VARIANTS, TrainConfig
from experiments.harness import markdown
from experiments.harness.results import Result
from experiments.paper import published
from experiments.paper.report.rows import Row, f1, variant_rows

_TOLERANCE = 1.5
_FAR = f"† More than {_TOLERANCE} F1 from the paper's."
# The epochs have a note of their own, and the vector rows that a model keeps change no result.
_FREE_SETTINGS = ("seed", "epochs", "frequent_words")


def draw_table(runs: list[Result]) -> str:
    header = ["model", "runs", "P", "R", "F1", "mean F1 ± s.d."]
    header += ["paper's P", "paper's R", "paper's F1", "ΔF1"]
    lines = [
        [f"`{name}`", row.count, *row.rates(), row.mean(), *printed(name), _difference(row)]
        for name, row in variant_rows(runs).items()
    ]
    notes = [
        "P, R and F1 are the median run's (of an even number, the lower middle one's), by exact "
        "match on the JNLPBA test set. A mean and its sample standard deviation need two runs.",
        "The paper's P and R stand as printed. They are almost surely swapped: the official "
        "scorer prints recall first.",
        *_caveats(runs),
    ]
    return f"{markdown.table(header, lines)}\n\n{markdown.bullets(notes)}\n"


def draw_headline(runs: list[Result]) -> str:
    header = ["Table 2: the median run's exact-match F1", "runs", "bioner-tf", "the paper", "ΔF1"]
    lines = [
        [f"`{name}`", row.count, row.rates()[2], printed(name)[2], _difference(row)]
        for name, row in variant_rows(runs).items()
    ]
    notes = [*_caveats(runs), "[The report](docs/results.md) tests each of the paper's claims."]
    return f"{markdown.table(header, lines)}\n\n{markdown.bullets(notes)}"


def printed(variant: str) -> list[str]:
    return [f"{figure:.2f}" for figure in published.TABLE_2[variant]]


def departures(runs: list[Result]) -> list[str]:
    """A note for each setting in which a run left the paper's recipe."""
    notes = set()
    for run in runs:
        recipe = asdict(VARIANTS[run["variant"]]) | asdict(TrainConfig())
        recipe["word_dropout"] = 0.0  # a setting that stored results may still name
        used = run["config"]["model"] | run["config"]["train"]
        if used["epochs"] != recipe["epochs"]:
            limits = f"at most {used['epochs']} epochs, not {recipe['epochs']}"
            notes.add(f"**Not the paper's length:** {limits}.")
        for key in used.keys() - _FREE_SETTINGS:
            if used[key] != recipe[key]:
                notes.add(f"**Not the paper's recipe:** `{key}` {used[key]}, not {recipe[key]}.")
    return sorted(notes)


def _difference(row: Row) -> str:
    if not row.runs:
        return ""
    difference = round(f1(row.median) - published.TABLE_2[row.name][2], 2)
    return f"{difference:+.2f}{' †' if abs(difference) > _TOLERANCE else ''}"


def _caveats(runs: list[Result]) -> list[str]:
    rows = variant_rows(runs).values()
    notes = [_FAR] if any("†" in _difference(row) for row in rows) else []
    for name in sorted({run["vectors"]["name"] for run in runs if run["vectors"]}):
        other = (
            ""
            if name.startswith(published.VECTORS)
            else f", **not** the paper's {published.VECTORS}"
        )
        notes.append(f"Word vectors: `{name}`{other}.")
    for row in rows:
        if row.vector_files > 1:
            notes.append(f"**Mixed vectors:** the runs of `{row.name}` did not use the same file.")
    if any(len(row.runs) != row.planned for row in rows):
        done = sum(min(len(row.runs), row.planned) for row in rows)
        planned = sum(row.planned for row in rows)
        beyond = f", and {len(runs) - done} beyond them" if len(runs) > done else ""
        notes.append(f"**Not the paper's plan:** {done} of its {planned} runs{beyond}.")
    return notes + departures(runs)
