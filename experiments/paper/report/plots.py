"""The report's two plots."""

from pathlib import Path
from typing import Any

from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from bioner_tf.files.output import atomic_path
from experiments.paper import published
from experiments.paper.report.rows import NOT_RUN, Rows, f1

_MARKS: dict[str, dict[str, Any]] = {
    "the paper": {"marker": "D", "color": "black", "markerfacecolor": "none", "markersize": 7},
    "our median run": {"marker": "o", "color": "C0", "markersize": 7},
    "our other runs": {"marker": "|", "color": "C0", "markersize": 12},
}


def plot_ablation(rows: Rows, path: Path) -> None:
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    for place, row in enumerate(rows.values()):
        points = [
            ("our median run" if r is row.median else "our other runs", f1(r)) for r in row.runs
        ]
        if row.name in published.TABLE_2:
            points.append(("the paper", published.TABLE_2[row.name][2]))
        for mark, score in points:
            axes.add_line(Line2D([score], [place], linestyle="", **_MARKS[mark]))
    axes.autoscale()
    labels = [f"{r.name} ({f'{r.count} runs' if r.runs else NOT_RUN})" for r in rows.values()]
    axes.set_yticks(range(len(rows)), labels)
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="exact-match F1 on the JNLPBA test set")
    axes.grid(alpha=0.3)
    handles = [Line2D([], [], linestyle="", label=mark, **style) for mark, style in _MARKS.items()]
    figure.legend(handles=handles, loc="outside upper right", ncols=3, frameon=False)
    _save(figure, path)


def plot_curves(rows: Rows, path: Path) -> None:
    figure = Figure(figsize=(9, 4), layout="constrained")
    validation, loss = figure.subplots(1, 2)
    # By place, so that a row keeps its colour as others get their runs.
    for place, row in enumerate(rows.values()):
        if not row.runs:
            continue
        run, colour = row.median, colormaps["tab20"](place * 2 % 20 + place // 10)
        epochs = [epoch["epoch"] for epoch in run["epochs"]]
        scores = [100 * epoch["validation_f1"] for epoch in run["epochs"]]
        kept, label = [epochs.index(run["best_epoch"])], f"{row.name}, seed {run['seed']}"
        validation.plot(epochs, scores, "o-", color=colour, markevery=kept, label=label)
        loss.semilogy(epochs, [epoch["loss"] for epoch in run["epochs"]], color=colour)
    for axes, name in ((validation, "validation F1"), (loss, "training loss")):
        axes.set(xlabel="epoch", ylabel=name)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
    if validation.lines:
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
    else:
        figure.suptitle(NOT_RUN)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with atomic_path(path) as draft:
        figure.savefig(draft, format="png", dpi=100, metadata={"Software": None})
