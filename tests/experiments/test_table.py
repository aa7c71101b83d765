import itertools
import subprocess
import sys
from dataclasses import asdict

import pytest

from bioner_tf.core.config import FULL_MODEL, VARIANTS, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.data.scoring import Counts, Scores
from experiments.harness import markdown, results
from experiments.paper.report.bootstrap import paired_interval
from experiments.paper.report.claims import verdict
from experiments.paper.report.findings import findings
from experiments.paper.report.page import draw_page
from experiments.paper.report.rows import read_rows
from experiments.paper.report.table2 import draw_table
from experiments.paper.report.writing import texts, write_report


def run(variant, f1, seed=1, vectors="glove.840B.300d.zip", abstracts=4, **train):
    """Every abstract has 100 gold and 100 predicted entities, so F1 is the exact count."""
    counts = Counts(*(abstracts * count for count in (100, 100, f1, f1 + 2, f1 + 5)))
    return {
        "variant": variant,
        "seed": seed,
        "vectors": {"name": vectors, "sha256": vectors, "words": 12_000},
        "config": {"model": asdict(VARIANTS[variant]), "train": asdict(TrainConfig(**train))},
        "best_epoch": 1,
        "epochs": [{"epoch": 1, "loss": 2.0, "validation_f1": 0.8}],
        "test": Scores(counts, {"protein": counts}).as_json(),
        "test_abstracts": [[100, 100, f1]] * abstracts,
    }


def commit(root, folder, *runs):
    for result in runs:
        results.write_result(root / folder / f"{result['variant']}-{result['seed']}.json", result)


def page_of(folder):
    return draw_page(read_rows(folder), read_rows(folder / "frozen"), {})


def sentences(folder):
    return " ".join(findings(read_rows(folder), read_rows(folder / "frozen")))


def commit_table(root, folder, scores, seeds=5):
    for variant, f1 in zip(VARIANTS, scores, strict=False):
        commit(root, folder, *(run(variant, f1, s + 1, "stand-in.txt") for s in range(seeds)))


def test_the_findings_on_no_runs_claim_nothing(tmp_path):
    commit_table(tmp_path, "frozen/table2", (64, 64, 68, 68, 73))
    text = sentences(tmp_path)
    assert "None of Table 2's 25 runs" in text and "from the paper is 4.69" in text
    assert "not measured yet" in text and "reproduce" not in text


def test_the_findings_on_some_runs_are_provisional_and_compare_the_same_rows(tmp_path):
    commit_table(tmp_path, "frozen/table2", (64, 64, 68, 68, 73))
    commit_table(tmp_path, "table2", (68, 70), seeds=1)
    text = sentences(tmp_path)
    for expected in (
        "Provisional: Table 2 has 2 of its 25 runs",
        "over 2 of its 5 rows, is 1.7",
        "of the same rows is 6.7",
        "Within 1.5 of the paper: `blstm`. Further away: `glove-blstm` (-2.85).",
        "that reproduce: pretrained vectors help (provisional). Claims not tested yet: the CRF",
    ):
        assert expected in text


@pytest.mark.parametrize(
    ("filled", "conclusion"),
    [(73, "about 48% of that gap."), (75, "all of that gap."), (72, "no clear share of that gap.")],
)
def test_the_findings_on_all_runs(tmp_path, filled, conclusion):
    commit_table(tmp_path, "table2", (68, 70, 68, 72, 71))
    for name, f1 in {"vectors-jnlpba": 70, "stand-in-cut": 71, "stand-in-filled": filled}.items():
        commit(tmp_path, name, *(run("glove-blstm-crf", f1, seed) for seed in (1, 2, 3)))
    text = sentences(tmp_path)
    for expected in (
        "five F1 scores is 2.29.",
        "that reproduce: pretrained vectors help; JNLPBA's own vectors lose.",
        "that do not: characters help.",
        "leave open: the CRF helps.",
        "2.09 below",
        "again changes it by -1.00 (-1.00 to -1.00)",
        f"explain {conclusion}",
    ):
        assert expected in text
    assert "rovisional" not in text


def test_the_table_shows_the_median_run_beside_the_paper():
    runs = [run(v, f1, s) for v in VARIANTS for s, f1 in enumerate((60, 72, 70, 69, 74), 1)]
    runs[2]["test"]["overall"] |= {"precision": 0.69, "recall": 0.71}
    table = draw_table(runs)
    ours = "5 of 5 | 69.00 | 71.00 | 70.00 | 69.00 ± 5.39"
    assert f"| `blstm` | {ours} | 70.27 | 67.09 | 68.64 | +1.36 |" in table
    assert "| 72.85 | -2.85 † |" in table
    assert "**" not in table


def test_the_table_says_how_it_was_narrowed():
    runs = [run("glove-blstm", f1, f1, "mine.txt", epochs=3) for f1 in (70, 60)]
    table = draw_table([*runs, run("blstm", 71, decay=0.5)])
    assert "| `glove-blstm` | 2 of 5 | 60.00 | 60.00 | 60.00 | 65.00 ± 7.07 |" in table
    assert (
        "| `blstm` | 1 of 5 | 71.00 | 71.00 | 71.00 |  | 70.27 | 67.09 | 68.64 | +2.36 †" in table
    )
    assert "| `blstm-crf` | 0 of 5 |  |  | not run |" in table
    for note in ("`mine.txt`, **not**", "3 of its 25 runs", "at most 3 epochs", "`decay` 0.5"):
        assert note in table


def test_any_other_setting_and_a_mix_of_vectors_are_named():
    runs = [run("glove-blstm", 70), run("glove-blstm", 70, 2, averaged_steps=9)]
    runs[1]["vectors"]["sha256"] = "another"
    for note in ("`averaged_steps` 9, not 0", "the runs of `glove-blstm` did not use the same"):
        assert note in draw_table(runs)
        assert note not in draw_table(runs[:1])


def test_more_seeds_of_one_row_do_not_make_up_for_the_others():
    table = draw_table([run("blstm", 70, seed) for seed in range(25)])
    assert "5 of its 25 runs, and 20 beyond them" in table


def test_the_interval_is_that_of_all_possible_resamples():
    first = [(10, 12, 9), (30, 25, 20), (5, 9, 2), (18, 18, 17), (2, 1, 0)]
    second = [(10, 8, 5), (30, 33, 24), (5, 5, 4), (18, 20, 11), (2, 4, 2)]

    def f1(abstracts, drawn):
        gold, predicted, exact = (sum(abstracts[i][k] for i in drawn) for k in range(3))
        return exact and 200 / (gold / exact + predicted / exact)

    every = sorted(f1(first, d) - f1(second, d) for d in itertools.product(range(5), repeat=5))
    low, high = paired_interval([first], [second])
    # 2.5% of the 3,125 is 78; 10,000 draws find that place to within about 5.
    assert every[62] - 1e-9 <= low <= every[94] + 1e-9
    assert every[-95] - 1e-9 <= high <= every[-63] + 1e-9
    assert paired_interval([first], [second]) == (low, high)
    assert paired_interval([first], [first]) == (0, 0)


def test_the_interval_covers_the_spread_of_seeds():
    # Of two runs, a quarter of the resamples draw the lower twice, and a quarter the higher.
    assert paired_interval([[(100, 100, 60)], [(100, 100, 70)]], [[(100, 100, 64)]]) == (-4, 6)


@pytest.mark.parametrize(
    ("low", "high", "printed", "expected"),
    [
        (1, 3, 2, "supported"),
        (1, 3, 4, "supported, smaller than the paper's"),
        (-1, 3, 2, "no clear difference"),
        (-1, 1, 2, "no clear difference, smaller than the paper's"),
        (-3, -1, 2, "contradicted"),
        (-2, -1, -1.5, "supported"),
        (-6, -4, -1.5, "supported, larger than the paper's"),
        (1, 2, -1.5, "contradicted"),
        (1, 2, None, "supported"),
        (0, 0, None, "no clear difference"),
    ],
)
def test_a_verdict_follows_the_interval(low, high, printed, expected):
    assert verdict(low, high, printed) == expected


def test_a_report_on_some_runs_says_what_each_figure_rests_on(tmp_path):
    commit(tmp_path, "table2", *(run("glove-blstm-crf", 73, s) for s in range(1, 6)))
    commit(tmp_path, "table2", run(FULL_MODEL, 72))
    commit(
        tmp_path, "vectors-jnlpba", *(run("glove-blstm-crf", 70 - s, s, f"{s}") for s in (1, 2, 3))
    )
    page = page_of(tmp_path)
    for expected in (
        "| 1 of 5, 5 of 5 | +1.53 | -1.00 | -1.00 to -1.00 | contradicted (provisional) |",
        "| 3 of 3, 5 of 5 | -1.50 | -5.00 | -6.00 to -4.00 | supported, larger than the paper's |",
        "| 0 of 3, 5 of 5 | not tried |  |  | not run |",
        "| protein | 400 | 72.00 | 72.00 | 72.00 | 74.00 | 77.00 |",
        "| 3 of 3 | 12,000 | 68.00 | 68.00 | 68.00 | 68.00 ± 1.00 |",
        "used 3 different vector files",
        "1 of 5 runs | 72.00 | 72.00 | 72.00 |",
    ):
        assert expected in page


def test_a_report_on_no_runs_has_no_verdict(tmp_path):
    page = page_of(tmp_path)
    assert page.count("| not run |") == 5 + 2 * 5 + 7 + 4 + 2 + 1
    assert "0 of its 25 runs" in page


def test_runs_that_do_not_belong_together_are_refused(tmp_path):
    commit(tmp_path, "table2", run("blstm", 70), run("blstm-crf", 70, abstracts=3))
    with pytest.raises(BionerError, match="different test sets"):
        page_of(tmp_path)
    commit(tmp_path, "vectors-jnlpba", run("blstm", 70))
    with pytest.raises(BionerError, match="for runs of glove-blstm-crf"):
        read_rows(tmp_path)
    results.write_result(tmp_path / "table2" / "copy.json", run("blstm", 70))
    with pytest.raises(BionerError, match="holds the run blstm-1"):
        read_rows(tmp_path)


def test_a_second_report_changes_nothing(tmp_path):
    commit(tmp_path, "table2", run("blstm", 70), run("blstm", 71, 2))
    readme = tmp_path / "README.md"
    readme.write_text("no marks")
    with pytest.raises(BionerError, match="put the lines"):
        write_report(tmp_path, tmp_path)
    readme.write_text(f"before\n{markdown.BEGIN}\nstale\n{markdown.END}\nafter\n")
    written = []
    for _ in range(2):
        write_report(tmp_path, tmp_path)
        written.append({path: path.read_bytes() for path in tmp_path.rglob("*.*")})
    assert written[0] == written[1]
    assert sum(path.suffix == ".png" for path in written[0]) == 2
    text = readme.read_text("utf-8")
    assert text.startswith("before\n") and text.endswith("\nafter\n") and "stale" not in text


def test_the_committed_report_is_that_of_the_committed_results():
    for path, text in texts(results.COMMITTED, results.ROOT).items():
        assert path.read_text("utf-8") == text, f"{path.name} is stale; run make table"


def test_the_report_needs_no_tensorflow():
    check = "import sys, experiments.table; sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=results.ROOT).returncode == 0
