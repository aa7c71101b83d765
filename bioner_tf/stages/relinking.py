"""Link the mentions that documents came with. This needs neither the network nor TensorFlow."""

import dataclasses
import json
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bioner_tf.core.concepts import concept_keys
from bioner_tf.core.documents import Document, Entity, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.files import migrations
from bioner_tf.files.parts import read_parts
from bioner_tf.files.stored import MANIFEST, NOT_A_MODEL, model_folder, reading
from bioner_tf.lexicon import NO_LEXICON
from bioner_tf.lexicon.learnt import PART
from bioner_tf.stages.abbreviations import find_abbreviations, long_forms
from bioner_tf.stages.linking import LinkStage

_log = logging.getLogger(__name__)
_LABELS_SHOWN = 8


def link_mentions(
    documents: Iterable[Document],
    model: str | os.PathLike[str] = "pubmed",
    lexicon: str | os.PathLike[str] | None = None,
) -> Iterator[Document]:
    """Yield each document with new identifiers for its mentions. Its relations follow them.

    Args:
        documents: with their mentions, under `pubmed`'s labels, a corpus's or the lexicon's.
        model: a folder or a bundled model's name, of which only the learnt names are read.
        lexicon: a lexicon's folder. None finds the one in the user's cache, if there is one.
    """
    learnt = _learnt_names(model)
    stage = LinkStage.of(learnt, lexicon)
    if not stage.lexicon:
        if learnt is None:
            remedy = "choose --model pubmed, or build a lexicon with `bioner lexicon`"
            raise BionerError(f"this model has learnt no names; {remedy}", model)
        _log.warning(NO_LEXICON)
    labels: set[str] = set()
    for document in documents:
        labels.update(entity.label for entity in document.entities)
        (defined,) = [document] if document.abbreviations else find_abbreviations([document])
        entities = stage.linker.link(document, long_forms(defined))
        relations = _following(document, entities)
        yield dataclasses.replace(document, entities=entities, relations=relations)
    if not labels:
        _log.warning("the input has no mentions to link; `bioner tag --model pubmed` finds them")
    elif others := sorted(label for label in labels if not stage.linker.label_of(label)):
        _log.warning(
            "no names are known for %s%s, so those mentions are as they were; "
            "`bioner lexicon LABEL=FILE` adds a table of your own",
            printable(", ".join(others[:_LABELS_SHOWN])),
            " and more" * (len(others) > _LABELS_SHOWN),
        )


def _learnt_names(model: str | os.PathLike[str]) -> bytes | None:
    if not (path := model_folder(model) / MANIFEST).is_file():
        raise BionerError(f"no {MANIFEST} here; {NOT_A_MODEL}", path.parent)
    with reading(path):
        manifest = migrations.model_manifest(json.loads(stored := path.read_bytes()), stored)
    return read_parts(manifest, path)[1].get(PART)


def _following(before: Document, entities: tuple[Entity, ...]) -> tuple[Relation, ...]:
    """An end that none of its mentions has any more becomes what most of them have now."""
    if not before.relations:
        return ()
    now: dict[str, Counter[str]] = defaultdict(Counter)
    for old, new in zip(before.entities, entities, strict=True):
        for key in concept_keys(old):
            now[key].update(concept_keys(new))
    moved = {key: keys.most_common(1)[0][0] for key, keys in now.items() if key not in keys}
    return tuple(
        dataclasses.replace(
            each,
            first=moved.get(each.first, each.first),
            second=moved.get(each.second, each.second),
        )
        for each in before.relations
    )
