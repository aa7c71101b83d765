"""Finds definitions: "long QT syndrome (LQTS)" gains the pair `LQTS`, `long QT syndrome`."""

import dataclasses
import re
from collections.abc import Iterator

from bioner_tf.core.documents import Abbreviation, Document, Offsets

_SHORT = re.compile(r" \((\w[\w-]{1,9})\)")


def find_abbreviations(documents: list[Document]) -> list[Document]:
    """The stage that replaces each document's `abbreviations` with those that its text defines.

    Args:
        documents: their entities play no part.
    """
    return [dataclasses.replace(d, abbreviations=tuple(_by_initials(d.text))) for d in documents]


def long_forms(document: Document) -> dict[str, Offsets]:
    """Where the long form of each short form stands. Of two definitions, the first counts.

    Args:
        document: its `abbreviations` are read, not looked for.
    """
    return {document.text[slice(*a.short)]: a.long for a in reversed(document.abbreviations)}


def _by_initials(text: str) -> Iterator[Abbreviation]:
    for match in _SHORT.finditer(text):
        end = match.start()
        words = list(re.compile(r"\w+").finditer(text, max(end - 200, 0), end))[-len(match[1]) :]
        if "".join(word[0][0] for word in words).lower() == match[1].lower():
            yield Abbreviation(match.span(1), (words[0].start(), end))
