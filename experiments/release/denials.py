"""How often a model reports a relation that a sentence denies, and one that a sentence states."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bioner_tf.core.concepts import text_key
from bioner_tf.core.documents import Document, Entity

_SENTENCES = Path(__file__).with_name("denial_sentences.txt")
_LABELS = {"G": "Gene", "D": "Disease", "C": "Chemical", "V": "Variant"}
_MENTION = re.compile(r"([\[{])([GDCV]):(.*?)[\]}]")


class Case(NamedTuple):
    """A sentence with its mentions, the keys of two, and whether it denies their relation."""

    document: Document
    pair: frozenset[str]
    is_denied: bool


def case(line: str) -> Case:
    """The case that a `line` of the file of sentences describes."""
    text, *rest = _MENTION.split(line[2:])
    entities, pair = [], set()
    for bracket, letter, name, after in zip(*[iter(rest)] * 4, strict=True):
        entities.append(Entity(len(text), len(text) + len(name), _LABELS[letter], name))
        pair |= {text_key(name)} if bracket == "[" else set()
        text += name + after
    return Case(Document(line, text, tuple(entities)), frozenset(pair), line[0] == "-")


def cases() -> dict[str, list[Case]]:
    """The sentences under each heading of the file."""
    _, *sections = _SENTENCES.read_text("utf-8").split("\n## ")
    parts = (section.strip().splitlines() for section in sections)
    return {name: list(map(case, lines)) for name, *lines in parts}


def count_reported(
    relate: Callable[[list[Document]], list[Document]], own: list[Case]
) -> dict[str, dict[str, int]]:
    """How many cases (`own`) deny and state a relation, and in how many `relate` finds it."""
    counts = {name: {"sentences": 0, "reported": 0} for name in ("denied", "stated")}
    for each, found in zip(own, relate([each.document for each in own]), strict=True):
        row = counts["denied" if each.is_denied else "stated"]
        row["sentences"] += 1
        row["reported"] += any({r.first, r.second} == each.pair for r in found.relations)
    return counts
