"""Small valid files to start from.

In seed-files/, `¶` marks where a file's last record starts, and that record holds `CANARY`.
"""

from pathlib import Path
from typing import NamedTuple

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.formats import WRITABLE, write_documents
from bioner_tf.data.formats.catalogue import SUFFIXES
from experiments.checks.fuzz.oracles import ENTITY_TABLES

CANARY = "zqcanary"
# The brat seeds annotate it.
TEXT = 'NF-κB binds.\nIL-2, "p50" & <T> cells 😀 grow, e.g. in E. coli. It ends'
_FOLDER = Path(__file__).with_name("seed-files")
_LARGEST_SAMPLE_BYTES = 25_000


class Seed(NamedTuple):
    name: str
    data: bytes
    # The start of the last record. Damage before it must not make that vanish without a word.
    last_record: int | None = None


_DOCUMENTS = (
    Document(
        "d 1",
        TEXT,
        (
            Entity(0, 5, "protein", "NF-κB", 0.5),
            Entity(13, 23, "DNA", TEXT[13:23], fragments=((13, 17), (20, 23))),
        ),
        (((0, 5), (6, 11)), ((13, 17), (20, 23))),
    ),
    Document("2", "a b", (Entity(2, 3, "cell type", "b"),), (((0, 1), (2, 3)),)),
    Document("last", CANARY, (), (((0, len(CANARY)),),)),
)


def own(target: str, scratch: Path) -> list[Seed]:
    """The files of seed-files/ for a `target`, and what its writer, if any, leaves in `scratch`."""
    seeds = []
    for name, data, _ in samples(_FOLDER, target):
        first, mark, last = data.partition("¶".encode())
        seeds.append(Seed(name, first + last, len(first) if mark else None))
    if target in WRITABLE and target not in ("brat", *ENTITY_TABLES):
        suffix = next((suffix for suffix in SUFFIXES if SUFFIXES[suffix] == target), "")
        write_documents(_DOCUMENTS, path := scratch / f"seed{suffix}", target)
        seeds.append(Seed(path.name, path.read_bytes()))
    return seeds


def samples(folder: Path | None, target: str) -> list[Seed]:
    """The small files in the subfolder of `folder` named after the `target`, with `_` or `-`."""
    paths = sorted(folder.glob(f"{target.replace('-', '[-_]')}/*")) if folder else []
    small = (path for path in paths if path.stat().st_size <= _LARGEST_SAMPLE_BYTES)
    return [Seed(path.name, path.read_bytes()) for path in small]
