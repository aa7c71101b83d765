import numpy as np
import pytest

from experiments.paper.compare import learning, report
from experiments.paper.compare.checks import Check, relative_difference
from experiments.paper.compare.function import table_checks


def curve(f1_shift=0.0, loss_factor=1.0):
    return [
        {"loss": loss_factor * 10 / epoch, "validation": 0.6 + epoch / 50, "test": 0.65 + f1_shift}
        for epoch in (1, 2, 3)
    ]


def test_a_difference_is_relative_to_the_largest_reference_value():
    assert relative_difference([0.5, -10], [0, -10]) == 0.05
    assert relative_difference([0.5], [0]) == 0.5
    with pytest.raises(ValueError, match="shape"):
        relative_difference([[1, 2]], [1, 2])


def test_a_value_that_is_not_a_number_fails():
    assert not Check("scores", relative_difference([np.nan, 1], [1, 1]), bound=1).holds


@pytest.mark.parametrize(
    ("ours", "verdicts"),
    [
        (curve(f1_shift=0.01, loss_factor=1.02), [True, True, True]),
        (curve(f1_shift=-0.02), [True, False, True]),
        (curve(loss_factor=0.9), [True, True, False]),
        (curve()[:2] + curve(loss_factor=np.nan)[2:], [True, True, False]),
    ],
)
def test_curves_must_be_close_in_f1_and_in_loss(ours, verdicts):
    assert [check.holds for check in learning.compare(ours, curve())["checks"]] == verdicts


def test_an_adam_that_forgets_the_rows_that_sit_out_is_caught():
    theirs, times_read = np.array([[0.0], [1.0], [2.0]]), np.array([0, 1, 2])

    def verdicts(*ours):
        checks = table_checks(np.array(ours)[:, None], theirs, times_read, steps=2)
        return [check.holds for check in checks]

    assert verdicts(0, 1, 2) == [True, True, True]
    assert verdicts(0, 0.6, 2) == [True, False, True]
    assert verdicts(0.1, 1, 2) == [True, True, False]


def test_the_report_shows_both_curves_and_a_failed_check(tmp_path):
    result = {"commit": "?", "hardware": "?", **learning.compare(curve(f1_shift=-0.02), curve())}
    text = report.SECTIONS["learning"](result)
    assert "| 2 | 5.000 | 5.000 | 64.00 | 64.00 | 65.00 | 63.00 |" in text
    assert "| test F1, mean gap in points | 2 | 1.5 | NO |" in text
    report.plot(result, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
