"""Users' text made safe for a terminal."""

import re

_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def printable(text: str) -> str:
    """`text` with each character that a terminal would obey written as an escape."""
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
