"""What kind of character each code point is in Unicode 14, whichever Python is running.

Each Python brings a newer Unicode, in which thousands of unassigned code points have become
letters. A stored model must go on reading text as it did when it was trained, so the kinds come
from a table, which experiments/release/unicode_table.py writes.
"""

import enum
import functools
import json
from pathlib import Path

# Beyond this lie only ideographs, tags and private use: nothing to fold or to tell apart.
TABLE_SIZE = 0x20000


class Kind(enum.StrEnum):
    """Unicode's general categories, merged where the tokeniser treats them alike."""

    LETTER_OR_DIGIT = "L"
    MARK = "M"  # such as a combining accent
    FORMAT = "F"  # such as a soft hyphen
    SPACE_OR_CONTROL = "Z"
    SIGN = "P"  # punctuation, symbols and private use
    UNASSIGNED = "?"


@functools.cache
def kinds() -> str:
    """The `Kind` of each code point below `TABLE_SIZE`, a character each."""
    table = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return "".join(kind * length for kind, length in table["runs"])
