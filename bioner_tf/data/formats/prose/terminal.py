"""Coloured text for a terminal."""

import os
from collections.abc import Iterable, Iterator

from bioner_tf.core.documents import Document
from bioner_tf.core.highlight import label_colour, runs
from bioner_tf.core.printable import printable


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield each of the documents under its id. Setting `NO_COLOR` turns colours off."""
    colour = not os.environ.get("NO_COLOR")
    for number, document in enumerate(documents):
        gap = "\n" if number else ""
        yield f"{gap}# {printable(document.id)}\n{terminal_text(document, colour).rstrip()}\n"


def terminal_text(document: Document, colour: bool) -> str:
    """A document's text, with each entity followed by its label in brackets.

    Args:
        document: with its entities.
        colour: whether to colour the entities. Otherwise they stand in brackets too.
    """
    parts = []
    for text, inside, ending in runs(document.text, document.entities):
        text = printable(text)
        labels = printable("".join(f"[{entity.label}]" for entity in ending))
        if inside and colour:
            code = label_colour(inside.label).ansi
            text = f"\x1b[1;{code}m{text}\x1b[22m{labels}\x1b[0m"
        elif inside:
            text = f"[{text}]{labels}"
        parts.append(text)
    return "".join(parts)
