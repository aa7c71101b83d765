"""Words for what a format cannot hold. Each writer's `losses` says which of them apply to it."""

from collections.abc import Callable, Iterator

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.common.records import origin_of

_VALUES: dict[str, Callable[[Document], object]] = {
    "identifiers": lambda document: any(each.ids for each in document.entities),
    "names": lambda document: any(each.name for each in document.entities),
    "relations": lambda document: document.relations,
    "details of relations": lambda document: any(each.metadata for each in document.relations),
    "abbreviations": lambda document: document.abbreviations,
    "metadata": lambda document: document.metadata,
}


def unheld(document: Document, format: str, *lacking: str) -> Iterator[str]:
    """Yield a sentence for each thing that the document has and the format has no place for.

    Args:
        document: the document to write.
        format: the format's name.
        lacking: of "identifiers", "names", "relations", "details of relations", "abbreviations"
            and "metadata", those that the format cannot hold.
    """
    yield from (no_place(format, name) for name in lacking if _VALUES[name](document))
    origin = origin_of(document)
    if origin.has_extras and not format.startswith(origin.format):
        own = "bioc-xml or bioc-json" if origin.format == "bioc" else origin.format
        yield f"some details of the input are not carried into {format}; write {own} to keep them"


def no_place(format: str, what: str) -> str:
    """The sentence for something that JSONL can hold and `format` cannot."""
    return f"{format} has no place for {what}; write jsonl to lose nothing"
