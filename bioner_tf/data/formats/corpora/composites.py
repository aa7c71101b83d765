"""BC5CDR's composite mentions, such as "pleural and pericardial effusions", and their parts.

They travel in a document's metadata, as a list of objects with `start`, `end` and `parts`. Each
part has its `text` and the `id` that belongs to it.
"""

from collections.abc import Iterable
from typing import Any

from bioner_tf.core.documents import Document, Entity, Offsets
from bioner_tf.data.formats.common.records import Mention
from bioner_tf.data.formats.corpora.identifiers import Spelling, read_id, spell_ids

KEY = "composite_mentions"


def as_metadata(mentions: Iterable[tuple[Mention, str, str]]) -> dict[str, Any]:
    """The metadata of a document with these mentions. It is empty if none is composite.

    Args:
        mentions: each with its identifiers and its parts' texts, both joined by `|`.
    """
    composites = []
    for mention, ids, texts in mentions:
        if is_composite(ids, texts):
            entity = mention.entity(None)
            pairs = zip(texts.split("|"), ids.split("|"), strict=True)
            parts = [{"text": text, "id": read_id(id, mention.label) or None} for text, id in pairs]
            composites.append({"start": entity.start, "end": entity.end, "parts": parts})
    return {KEY: composites} if composites else {}


def is_composite(ids: str, texts: str) -> bool:
    """Whether the two columns list the parts of a mention."""
    return "|" in texts and ids.count("|") == texts.count("|")


class Composites:
    """The parts of a document's composite mentions.

    Args:
        document: its metadata lists them.

    Attributes:
        other_metadata: the rest of its metadata.
    """

    def __init__(self, document: Document) -> None:
        self.other_metadata = dict(document.metadata)
        self._parts: dict[Offsets, list[tuple[str, str]]] = {}
        try:
            self._parts = {
                (each["start"], each["end"]): [
                    (str(part["id"] or ""), str(part["text"])) for part in each["parts"]
                ]
                for each in document.metadata[KEY]
            }
        except KeyError, TypeError:  # There are none, or the key means something else here.
            return
        del self.other_metadata[KEY]

    def columns(self, entity: Entity, spelling: Spelling) -> tuple[str, str]:
        """An entity's identifiers as NCBI spells them, and its parts' texts if it is composite.

        Args:
            entity: one of the document's.
            spelling: the document's.
        """
        parts = self._parts.get((entity.start, entity.end))
        if not parts or {id for id, _ in parts if id} != set(entity.ids):
            return spell_ids(entity.ids, entity.label, spelling), ""
        ids, texts = zip(*parts, strict=True)
        return spell_ids(ids, entity.label, spelling._replace(separator="|")), "|".join(texts)
