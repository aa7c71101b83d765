"""Write bioner_tf/text/unicode.json. Run this file by its path with Python 3.11 (Unicode 14)."""

import itertools
import json
import sys
import unicodedata
from pathlib import Path

VERSION = "14.0.0"
SIZE = 0x20000
TABLE = Path(__file__).parents[2] / "bioner_tf" / "text" / "unicode.json"


def kind(point: int) -> str:
    """The letter that `bioner_tf.text.unicode.Kind` has for this code point."""
    category = unicodedata.category(chr(point))
    special = {"Cf": "F", "Cn": "?", "Cc": "Z"}
    return special.get(category) or {"L": "L", "N": "L", "M": "M", "Z": "Z"}.get(category[0], "P")


if __name__ == "__main__":
    if unicodedata.unidata_version != VERSION:
        sys.exit(f"this Python has Unicode {unicodedata.unidata_version}; use Python 3.11")
    runs = [(key, len(list(run))) for key, run in itertools.groupby(map(kind, range(SIZE)))]
    table = {"format_version": 1, "unicode": VERSION, "runs": runs}
    TABLE.write_text(json.dumps(table, separators=(",", ":")) + "\n")
