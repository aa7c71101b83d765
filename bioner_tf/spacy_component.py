"""The tagger as a step of a spaCy pipeline: `nlp.add_pipe("bioner")`."""

import itertools
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import filter_spans

import bioner_tf
from bioner_tf.core.documents import Document
from bioner_tf.data.formats import to_json
from bioner_tf.files.output import atomic_path
from bioner_tf.files.parts import model_files
from bioner_tf.files.stored import DEFAULT_MODEL, MANIFEST, model_folder


class EntityComponent:
    """Puts every entity in `doc.spans[name]`, widened to the whole tokens that it touches.

    A span's `kb_id_` holds its identifiers. The group's `attrs` list the spans' `scores`, exact
    character `offsets` and concepts' `names`, and the document's `abbreviations` and `relations`.

    Args:
        name: the component's name in the pipeline.
        model: a model folder, or a bundled model's name.
        min_score: leave out entities that are less probable.
        set_ents: also put them in `doc.ents`, where they replace the entities that they overlap.
        skip: the model's stages to leave out.
        lexicon: as for `Tagger.load`. A saved pipeline holds its path, and not its content.
    """

    def __init__(
        self,
        name: str,
        model: str,
        min_score: float,
        set_ents: bool,
        skip: list[str],
        lexicon: str | None,
    ) -> None:
        self.name = name
        self._folder = model_folder(model).absolute()
        self._min_score = min_score
        self._set_ents = set_ents
        self._skip, self._lexicon = skip, lexicon
        # Opened when first used: `spacy.load` calls `from_disk` only after it has made this.
        self._tagger: bioner_tf.Tagger | None = None

    def __call__(self, doc: Doc) -> Doc:
        (doc,) = self.pipe([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        """Tag a stream of documents in batches.

        Args:
            docs: come back in order, changed in place.
            batch_size: not used. The tagger fills its batches by their number of characters.
        """
        self._tagger = self._tagger or bioner_tf.Tagger.load(
            self._folder, skip=self._skip, lexicon=self._lexicon
        )
        docs, ahead = itertools.tee(docs)
        tagged = self._tagger.tag((doc.text for doc in ahead), self._min_score)
        for document, doc in zip(tagged, docs, strict=True):
            self._annotate(doc, document)
            yield doc

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        """Copy the model into a saved pipeline.

        Args:
            path: this component's folder in it.
            exclude: not used.
        """
        path.mkdir(parents=True, exist_ok=True)
        manifest = self._folder / MANIFEST
        for name in model_files(manifest.read_bytes(), manifest):
            with atomic_path(path / name) as draft:
                shutil.copyfile(self._folder / name, draft)

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        """Use the model that `to_disk` copied.

        Args:
            path: this component's folder in the saved pipeline.
            exclude: not used.
        """
        self._folder, self._tagger = path.absolute(), None
        return self

    def _annotate(self, doc: Doc, document: Document) -> None:
        spans, scores, offsets, names = [], [], [], []
        for entity in document.entities:
            start, end, ids = entity.start, entity.end, ",".join(entity.ids)
            if span := doc.char_span(start, end, entity.label, ids, alignment_mode="expand"):
                spans.append(span)
                scores.append(entity.score)
                offsets.append([start, end])
                names.append(entity.name)
        attrs: dict[str, Any] = {"scores": scores, "offsets": offsets}
        if any(names):
            attrs["names"] = names
        if document.abbreviations or document.relations:
            record = to_json(document)
            attrs |= {key: record[key] for key in ("abbreviations", "relations") if key in record}
        doc.spans[self.name] = SpanGroup(doc, name=self.name, attrs=attrs, spans=spans)
        if self._set_ents:
            taken = {token.i for span in spans for token in span}
            others = [old for old in doc.ents if taken.isdisjoint(range(old.start, old.end))]
            # Two entities can lie in one of spaCy's tokens, and `ents` must not overlap.
            doc.ents = [*others, *filter_spans(spans)]


@Language.factory(
    "bioner",
    default_config={
        "model": DEFAULT_MODEL,
        "min_score": 0.0,
        "set_ents": True,
        "skip": [],
        "lexicon": None,
    },
    assigns=["doc.ents", "doc.spans"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    min_score: float,
    set_ents: bool,
    skip: list[str],
    lexicon: str | None,
) -> EntityComponent:
    """spaCy's factory. `nlp` is not used, and `EntityComponent` describes the other arguments."""
    return EntityComponent(name, model, min_score, set_ents, skip, lexicon)
