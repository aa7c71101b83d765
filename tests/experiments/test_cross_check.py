import shutil

import pytest

from bioner_tf.core.errors import BionerError
from experiments.paper.cross_check import cross_check

GOLD = [["B-cell-line", "E-cell-line", "S-cell-line", "O"]]
PREDICTED = [["B-cell-line", "E-cell-line", "B-cell-line", "E-cell-line"]]

needs_perl = pytest.mark.skipif(not shutil.which("perl"), reason="perl is not installed")


@pytest.fixture(autouse=True)
def script(tmp_path, monkeypatch):
    monkeypatch.setenv("BIONER_DATA", str(tmp_path))
    (tmp_path / "jnlpba").mkdir()
    return tmp_path / "jnlpba/evalIOB2.pl"


def section(title, gold, predicted, exact, left, right):
    return (
        f"[{title} Identification Performance]\n# of OBJECTs: {gold},\t ANSWERs: {predicted}.\n"
        f"FULLY CORRECT answer: {exact} (0.5)\nLEFT: {left} (0.5)\nRIGHT: {right} (0.5)\n"
    )


def mock(script, report):
    """A scorer that keeps a copy of the predictions it is given and prints `report`."""
    script.write_text(
        f'use File::Copy; copy($ARGV[1], "$0.seen"); print <DATA>;\n__DATA__\n{report}'
    )


def test_without_the_script_seqeval_alone_confirms():
    assert cross_check(GOLD, PREDICTED) == {"seqeval_f1": 0.5, "official_script": "absent"}
    assert cross_check(GOLD, [["O"] * 4])["seqeval_f1"] == 0


def test_an_entity_that_opens_without_b_is_not_counted():
    predicted = [["I-cell-line", "E-cell-line", "S-cell-line", "O"]]
    assert cross_check(GOLD, predicted)["seqeval_f1"] == pytest.approx(2 / 3)


def test_another_f1_is_an_error(monkeypatch):
    monkeypatch.setattr("experiments.paper.cross_check.f1_score", lambda *_, **__: 1.0)
    with pytest.raises(BionerError, match=r"seqeval's strict F1 is 1\.0, but ours is 0\.5"):
        cross_check(GOLD, PREDICTED)


@needs_perl
def test_the_script_gets_iob2_after_one_opening_entity(script):
    mock(script, section("Object", 3, 3, 2, 3, 2) + section("<cell-line>", 2, 2, 1, 2, 1))
    assert cross_check(GOLD, PREDICTED)["official_script"] == "agrees"
    seen = script.with_suffix(".pl.seen").read_text()
    assert seen == "_\tB-(opener)\n\n" + "_\tB-cell-line\n_\tI-cell-line\n" * 2


@needs_perl
@pytest.mark.parametrize(
    ("report", "message"),
    [
        (section("Object", 3, 3, 2, 2, 2), "for all labels the official scorer counts"),
        (section("Object", 3, 3, 2, 3, 2) + section("<cell-line>", 2, 2, 1, 2, 2), "for cell-line"),
        ("", "printed no counts"),
    ],
)
def test_other_counts_are_an_error(script, report, message):
    mock(script, report)
    with pytest.raises(BionerError, match=message):
        cross_check(GOLD, PREDICTED)


@needs_perl
def test_a_failing_script_is_an_error(script):
    script.write_text('die "out of order\\n";')
    with pytest.raises(BionerError, match="failed: out of order"):
        cross_check(GOLD, PREDICTED)
