"""The report, the README's headline table and the plots, from the committed result files."""

from pathlib import Path

from bioner_tf.files.output import write_text
from experiments.harness import markdown, results
from experiments.paper import published
from experiments.paper.report import page
from experiments.paper.report.gaps import DIAGNOSIS
from experiments.paper.report.plots import plot_ablation, plot_curves
from experiments.paper.report.rows import FROZEN, read_rows, read_runs
from experiments.paper.report.table2 import draw_headline, draw_table


def texts(folder: Path, root: Path) -> dict[Path, str]:
    """What each file with generated text should hold.

    Args:
        folder: like results.COMMITTED.
        root: has the README and docs/.
    """
    rows, frozen, readme = read_rows(folder), read_rows(folder / FROZEN), root / "README.md"
    diagnoses = {
        reading: read_runs(place / DIAGNOSIS, list(published.TABLE_2))
        for reading, place in (("trained", folder), ("frozen", folder / FROZEN))
    }
    return {
        root / "docs" / "results.md": page.draw_page(rows, frozen, diagnoses),
        readme: markdown.with_block(readme, draw_headline(rows, frozen)),
    }


def write_report(folder: Path, root: Path) -> None:
    """Write the `texts` of the same arguments, and the plots."""
    for path, text in texts(folder, root).items():
        write_text(path, text)
    rows = read_rows(folder)
    plot_ablation(rows, root / "docs" / page.ABLATION)
    plot_curves(rows, root / "docs" / page.CURVES)


def redraw() -> None:
    """Write this checkout's report, and print Table 2."""
    write_report(results.COMMITTED, results.ROOT)
    print(draw_table(page.table_2_runs(read_rows(results.COMMITTED))), end="")
