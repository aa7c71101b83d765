"""The report, the README's headline table and the plots, from the committed result files."""

from pathlib import Path

from bioner_tf.files.output import write_text
from experiments.harness import markdown, results
from experiments.paper import published
from experiments.paper.report import page
from experiments.paper.report.gaps import DIAGNOSIS
from experiments.paper.report.plots import plot_ablation, plot_curves
from experiments.paper.report.rows import Rows, read_rows, read_runs
from experiments.paper.report.table2 import draw_headline, draw_table


def texts(rows: Rows, root: Path) -> dict[Path, str]:
    """What each file with generated text should hold."""
    readme = root / "README.md"
    folder = root / results.COMMITTED.relative_to(results.ROOT) / DIAGNOSIS
    diagnoses = read_runs(folder, list(published.TABLE_2))
    return {
        root / "docs" / "results.md": page.draw_page(rows, diagnoses),
        readme: markdown.with_block(readme, draw_headline(page.table_2_runs(rows))),
    }


def write_report(rows: Rows, root: Path) -> None:
    for path, text in texts(rows, root).items():
        write_text(path, text)
    plot_ablation(rows, root / "docs" / page.ABLATION)
    plot_curves(rows, root / "docs" / page.CURVES)


def redraw() -> None:
    rows = read_rows(results.COMMITTED)
    write_report(rows, results.ROOT)
    print(draw_table(page.table_2_runs(rows)), end="")
