"""Take a coordinated mention apart: "breast and ovarian cancer", "ERK1/2", "PAK1-3"."""

import re

from bioner_tf.lexicon.near import BRACKETS

_SEPARATOR = re.compile(r"-?,? (?:and/or|and|or|&) |-?, |-?/ ?")
_NUMBER = r"\d+[a-zA-Z]?"
_LETTER = r"(?:alpha|beta|gamma|delta|[α-ω])\d?|[IVX]+|[A-Za-z]\d*"
_ONLY_A_SUFFIX = re.compile(rf"-?({_NUMBER}|{_LETTER})((?: \w+)*)")
_LAST_NUMBER, _LAST_LETTER = (re.compile(rf"(?<=.)(?:{each})$") for each in (_NUMBER, _LETTER))
_RANGE = re.compile(r"(.*[A-Za-z]{2}[- ]?)(\d)[-–](\d)")
_MOST_PARTS = 9
_MOST_SHARED_WORDS = 3


def coordinated_names(name: str) -> list[list[str]]:
    """For each part of a coordination, the names that it may stand for, the likeliest first.

    A mention that is no coordination has no parts.

    Args:
        name: a mention.
    """
    if (found := _RANGE.fullmatch(name)) and int(found[2]) < int(found[3]):
        return [[f"{found[1]}{number}"] for number in range(int(found[2]), int(found[3]) + 1)]
    if not _SEPARATOR.search(name):
        return []
    if found := BRACKETS.fullmatch(name):
        name = found[1] + found[3]
    parts = [part.strip() for part in _SEPARATOR.split(name, _MOST_PARTS)]
    if not 1 < len(parts) <= _MOST_PARTS or not all(parts):
        return []
    return _with_one_stem(parts) or _with_shared_words([part.split() for part in parts])


def _with_one_stem(parts: list[str]) -> list[list[str]]:
    """Such as "cyclin D1 and D2" or "5-HT2A/2C receptors"."""
    suffixes = [found for part in parts[1:] if (found := _ONLY_A_SUFFIX.fullmatch(part))]
    if len(suffixes) < len(parts) - 1:
        return []
    last = _LAST_NUMBER if suffixes[0][1][0].isdigit() else _LAST_LETTER
    if not (found := last.search(parts[0])):
        return []
    names = [parts[0], *(parts[0][: found.start()] + each[1] for each in suffixes)]
    ending = suffixes[-1][2]
    return [[name + ending, name] if ending else [name] for name in names]


def _with_shared_words(parts: list[list[str]]) -> list[list[str]]:
    """The first part may open with words that all share, and the last may end with such words."""
    first, last = parts[0], parts[-1]
    openings = [first[:count] for count in range(min(len(first) - 1, _MOST_SHARED_WORDS), 0, -1)]
    endings = [last[-count:] for count in range(min(len(last) - 1, _MOST_SHARED_WORDS), 0, -1)]
    nothing: list[list[str]] = [[]]
    return [
        [
            " ".join([*opening, *words, *ending])
            for ending in (endings if words is not last else []) + nothing
            for opening in (openings if words is not first else []) + nothing
        ]
        for words in parts
    ]
