"""Which brackets of a stretch of text have no partner in it."""

import re

CLOSERS = {"(": ")", "[": "]", "{": "}"}
BRACKET = re.compile(r"[()\[\]{}]")


def unmatched_brackets(text: str) -> list[int]:
    """The offsets of the brackets without a partner, in order.

    Args:
        text: round, square and curly brackets count, and must nest.
    """
    opened: list[int] = []
    stray = []
    for bracket in BRACKET.finditer(text):
        if bracket[0] in CLOSERS:
            opened.append(bracket.start())
        elif opened and CLOSERS[text[opened[-1]]] == bracket[0]:
            opened.pop()
        else:
            stray.append(bracket.start())
    return sorted(stray + opened)


def is_balanced(text: str) -> bool:
    """Whether every bracket has its partner.

    Args:
        text: as for `unmatched_brackets`.
    """
    return not (BRACKET.search(text) and unmatched_brackets(text))
