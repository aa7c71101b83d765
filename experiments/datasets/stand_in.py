"""The stand-in vectors: the table of spaCy's en_core_web_lg, as GloVe text."""

import json
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bioner_tf.core.errors import BionerError
from bioner_tf.core.progress import progress_bars
from bioner_tf.vectors.tables import format_values, is_storable, write_vectors
from experiments.harness import results

ENVIRONMENT = results.ROOT / ".peers" / "stand-in"
# spaCy imports click, but its conda package does not ask for it.
_PACKAGES = ("spacy-model-en_core_web_lg=3.8.0", "spacy=3.8", "python=3.11", "click")
_VOCABULARY = "lib/python3.11/site-packages/en_core_web_lg/en_core_web_lg-3.8.0/vocab"
# The table is keyed by spaCy's own numbers for strings, which only spaCy can turn back.
_PRINT_ROWS = """
import json, sys
from spacy.vocab import Vocab
vocab = Vocab().from_disk(sys.argv[1])
print(json.dumps({vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}))
"""


def build(output: str | Path) -> None:
    """Write the whole table to `output`, after installing its package if need be."""
    output = Path(output)
    if not (ENVIRONMENT / "conda-meta" / "installed").exists():
        install()
    vocabulary = ENVIRONMENT / _VOCABULARY
    rows = json.loads(_run(ENVIRONMENT / "bin" / "python", "-c", _PRINT_ROWS, vocabulary))
    rows = {word: row for word, row in rows.items() if is_storable(word)}
    lines = _formatted(rows, np.load(vocabulary / "vectors", mmap_mode="r"))
    with progress_bars() as bars:
        write_vectors(output, bars.track(lines, len(rows), description=f"Writing {output.name}"))


def install() -> None:
    if shutil.which("micromamba") is None:
        raise BionerError("the stand-in comes from conda-forge; install micromamba and try again")
    channel = ("--override-channels", "--channel", "conda-forge")
    _run("micromamba", "create", "--yes", "--quiet", "--prefix", ENVIRONMENT, *channel, *_PACKAGES)
    (ENVIRONMENT / "conda-meta" / "installed").touch()


def _run(*command: str | Path) -> bytes:
    result = subprocess.run(command, stdout=subprocess.PIPE)
    if result.returncode:
        raise BionerError(f"ended with status {result.returncode}; see its output", command[0])
    return result.stdout


def _formatted(rows: dict[str, int], table: np.ndarray) -> Iterator[tuple[str, bytes]]:
    """Spellings share rows, so each row's text is kept until its last spelling is written."""
    uses_left = Counter(rows.values())
    texts: dict[int, bytes] = {}
    for word, row in rows.items():
        text = texts.pop(row, None) or format_values(table[row])
        uses_left[row] -= 1
        if uses_left[row]:
            texts[row] = text
        yield word, text
