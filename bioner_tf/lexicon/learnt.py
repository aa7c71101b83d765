"""What a model learnt about names from its training corpora, and the file that holds it."""

import dataclasses
import gzip
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bioner_tf.files.stored import check_version, reading

PART = "names.json.gz"
FORMAT_VERSION = 1

type Ids = tuple[str, ...]
type Weights = dict[str, float]


@dataclass(frozen=True)
class Lessons:
    """What the corpora teach about one type of entity.

    Args:
        names: for each mention, how many documents gave it which identifiers. These are joined by
            spaces, and "" counts the documents that gave it none.
        taxa: for each gene, the species that its documents speak of, the likeliest first.
        swaps: for a word's stem, those that stand in its place in other names of a concept.
        additions: stems that a mention often lacks, such as that of "disease".
        pointers: for a word's stem, the concepts that many names with it stand for, each with its
            share of those names, in fifths.
        weights: of each clue, where a lexicon is used.
        weights_alone: of each clue, without a lexicon.
    """

    names: dict[str, dict[str, int]] = field(default_factory=dict)
    taxa: dict[str, list[int]] = field(default_factory=dict)
    swaps: dict[str, list[str]] = field(default_factory=dict)
    additions: list[str] = field(default_factory=list)
    pointers: dict[str, dict[str, int]] = field(default_factory=dict)
    weights: Weights = field(default_factory=dict)
    weights_alone: Weights = field(default_factory=dict)


# The lessons about each type of entity.
type Learnt = Mapping[str, Lessons]


def read_learnt(part: bytes) -> Learnt:
    """What a model's part `names.json.gz` holds.

    Args:
        part: the file's bytes.
    """
    with reading(Path(PART)) as path:
        stored = json.loads(gzip.decompress(part))
        check_version(stored["format_version"], FORMAT_VERSION, path)
        return {label: Lessons(**each) for label, each in stored["labels"].items()}


def learnt_part(learnt: Learnt) -> bytes:
    """The bytes of the part. Equal content gives equal bytes.

    Args:
        learnt: its content.
    """
    labels = {label: dataclasses.asdict(lessons) for label, lessons in learnt.items()}
    stored = {"format_version": FORMAT_VERSION, "labels": labels}
    return gzip.compress(
        json.dumps(stored, sort_keys=True, separators=(",", ":")).encode(), mtime=0
    )
