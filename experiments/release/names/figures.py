"""How well a stage links a model's entities, and a corpus's own mentions."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.concept_scoring import score_identifiers, score_linking
from bioner_tf.lexicon.index import Lexicon
from bioner_tf.lexicon.species_context import RAT
from bioner_tf.stages.abbreviations import find_abbreviations
from bioner_tf.stages.linking import LinkStage
from experiments.harness import markdown

_WITHOUT_RATS = "Gene, without the rat's"


def of_tagged(
    stage: LinkStage, gold: list[Document], tagged: list[Document], lexicon: Lexicon
) -> dict[str, Any]:
    """The scores of each document's sets of identifiers, from raw text.

    Args:
        stage: what is scored.
        gold: a corpus.
        tagged: the same documents after the earlier stages.
        lexicon: the standard one, which tells the rat's genes from the others.
    """
    pairs = list(zip(gold, stage(tagged), strict=True))
    scores = score_identifiers(pairs).as_json()["labels"]
    others = score_identifiers(without_rat_genes(*pair, lexicon) for pair in pairs)
    return {"end_to_end": scores | {_WITHOUT_RATS: others.labels["Gene"].as_json()}}


def of_gold(stage: LinkStage, gold: list[Document]) -> dict[str, Any]:
    """The `stage`'s accuracy on the mentions of the `gold` documents."""
    bare = [
        dataclasses.replace(d, entities=tuple(dataclasses.replace(e, ids=()) for e in d.entities))
        for d in gold
    ]
    pairs = zip(gold, stage(find_abbreviations(bare)), strict=True)
    return {"gold_mentions": score_linking(pairs).as_json()["labels"]}


def without_rat_genes(
    gold: Document, found: Document, lexicon: Lexicon
) -> tuple[Document, Document]:
    """Both documents without the rat's genes, and without what was predicted in their places.

    The corpus gives no gene's species. A gene that the lexicon lacks is taken for the rat's if its
    document mentions rats.

    Args:
        gold: a corpus's document.
        found: the same with predictions.
        lexicon: the standard one.
    """
    if not any(f"ncbitaxon:{RAT}" in entity.ids for entity in gold.entities):
        return gold, found

    def is_rats(entity: Entity) -> bool:
        genes = entity.ids if entity.label == "Gene" else ()
        known = (lexicon.number_of("Gene", curie) for curie in genes)
        return bool(genes) and all(n is None or lexicon.concept(n)[2] == RAT for n in known)

    rats = list(filter(is_rats, gold.entities))

    def without(document: Document) -> Document:
        apart = (
            entity
            for entity in document.entities
            if all(entity.end <= each.start or each.end <= entity.start for each in rats)
        )
        return dataclasses.replace(document, entities=tuple(apart))

    return without(gold), without(found)


def table(result: Mapping[str, Any]) -> str:
    """A row for each corpus and label of a `result`, with and then without the lexicon."""
    columns = ("end_to_end", "document_f1"), ("end_to_end", "f1"), ("gold_mentions", "accuracy")

    def cell(scores: Mapping[str, Any], label: str, kind: str, rate: str) -> str:
        own = scores.get(kind, {}).get(label)
        return f"{100 * own[rate]:.1f}" if own else ""

    rows = [
        (corpus, label, *(cell(s, label, *column) for s in both.values() for column in columns))
        for corpus, both in result.items()
        if isinstance(both, dict)
        for label in sorted(set().union(*both["lexicon"].values()))
    ]
    rates = ("document F1", "pooled F1", "accuracy")
    return markdown.table(("corpus", "label", *rates, *(f"{r}, no lexicon" for r in rates)), rows)
