"""Finds every place where some strings occur, in time that is linear in the text."""

import re
from collections import defaultdict
from collections.abc import Collection

# A longer string is not looked for. That bounds the work at each place.
LONGEST_STRING = 100
# Within these, searching the text once for each string is quicker than going token by token.
_FEW_STRINGS, _SHORT_TEXT = 200, 100_000
_TOKEN = re.compile(r"[^\W_]+|\S")


def find_all(text: str, strings: Collection[str]) -> list[tuple[int, str]]:
    """Each occurrence's start and string. Those inside a word may be left out.

    Args:
        text: the one to search.
        strings: none is empty, or longer than `LONGEST_STRING`.
    """
    found = []
    if len(strings) <= _FEW_STRINGS and len(text) <= _SHORT_TEXT:
        for string in strings:
            at = text.find(string)
            while at >= 0:
                found.append((at, string))
                at = text.find(string, at + 1)
        return found
    wanted, lengths = set(strings), defaultdict(set)
    for string in strings:
        if first := _TOKEN.match(string):
            lengths[first[0]].add(len(string))
    for token in _TOKEN.finditer(text):
        if token[0] in lengths:
            at = token.start()
            for length in lengths[token[0]]:
                if at + length <= len(text) and (string := text[at : at + length]) in wanted:
                    found.append((at, string))
    return found
