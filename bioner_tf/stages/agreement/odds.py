"""How likely a label is at one place, given what the model said at the string's other places."""

import functools
import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

LEARNT = Path(__file__).with_name("learnt.json")


class Evidence(NamedTuple):
    """The features of one label at one place. A vote is the score of an entity of the model's.

    Args:
        bias: always 1.
        tagged: 1 if the model gave this label here.
        own: the log-odds of that vote.
        rival: the highest vote here for another label, or for a part of the string.
        share: the votes for this label, averaged over the string's places.
        best: the log-odds of the highest of them.
        missed: the share of the places without any vote.
        missed_word: the same for an ordinary word, whose meaning varies more than a symbol's.
        tiny: 1 for a string of one character that has no vote here.
        long_agrees: for a short form, the vote for this label at the end of its long form.
        long_differs: the vote for another label there.
        long_is_plain: 1 if no entity ends there.
        short_agrees: for a long form, the `share` of this label in its short form.
        short_differs: that of the other labels.
    """

    bias: float
    tagged: float
    own: float
    rival: float
    share: float
    best: float
    missed: float
    missed_word: float
    tiny: float
    long_agrees: float
    long_differs: float
    long_is_plain: float
    short_agrees: float
    short_differs: float


# The probability of a label, from its evidence. It is also told the start, the end and the label.
type Judge = Callable[[Evidence, int, int, str], float]


def judge_by(weights: Mapping[str, float]) -> Judge:
    """Logistic regression.

    Args:
        weights: one for each field of `Evidence`.
    """
    row = [weights[name] for name in Evidence._fields]
    return lambda evidence, *_: 1 / (1 + math.exp(-math.sumprod(row, evidence)))


@functools.cache
def learnt_judge() -> Judge:
    """The one whose weights `experiments.consistency` has learnt."""
    return judge_by(json.loads(LEARNT.read_bytes())["weights"])


def log_odds(score: float) -> float:
    """Those of a probability, which is first kept a little away from 0 and 1.

    Args:
        score: the probability.
    """
    score = min(max(score, 0.02), 0.998)
    return math.log(score / (1 - score))
