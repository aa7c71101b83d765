import json
from pathlib import Path

import pytest

from experiments.paper.compare.crf import check_cases

CASES = json.loads(Path(__file__).with_name("crf_addons.json").read_text())["cases"]


@pytest.mark.parametrize("case", CASES)
def test_the_crf_gives_the_answers_of_tensorflow_addons(case):
    assert {0, 1} <= set(case["lengths"])
    assert [check for check in check_cases([case]) if not check.holds] == []


def test_transposed_transitions_fail_every_check():
    cases = [
        {**case, "transitions": list(zip(*case["transitions"], strict=True))} for case in CASES
    ]
    assert not any(check.holds for check in check_cases(cases))
