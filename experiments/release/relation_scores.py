"""Every figure of docs/relations.md."""

import dataclasses
import itertools
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from bioner_tf.core.concepts import concept_keys, is_identifier
from bioner_tf.core.documents import Document, Relation
from bioner_tf.core.stage_names import RELATE, STAGES
from bioner_tf.data.concept_scoring import concept_labels, score_relations
from bioner_tf.data.label_matching import comparable_relations
from bioner_tf.files.stored import RELATIONS
from bioner_tf.model.model import Model
from bioner_tf.stages.chain import Chain, Stage
from bioner_tf.stages.entities import EntityStage
from bioner_tf.stages.plan import Plan
from bioner_tf.stages.relations import RelationStage
from bioner_tf.text.batching import in_batches
from experiments.datasets import annotated, relations
from experiments.release import denials
from experiments.release.scores import Pairs, reliability

_TIMINGS = 3
_ARTICLE_SIZES = (40, 160)


def figures(model: Model, lexicon: str, test: bool) -> dict[str, Any]:
    """The scores of a `model` that links with this `lexicon`. Without `test`, on dev sets only."""
    entities = EntityStage.of(model)
    relate = RelationStage.of(model.parts[RELATIONS], entities)
    chain, without_lexicon = (
        Chain.after(entities, model.parts, Plan.of(model.stages, lexicon=own))
        for own in (lexicon, False)
    )
    result: dict[str, Any] = {"lexicon": chain.plan.lexicon_version}
    for part in ("dev", "test") if test else ("dev",):
        gold = annotated.read("biored", part)
        given, raw = _found(relate, gold), _found(chain, gold)
        result[f"biored_{part}"] = {
            "gold_entities": _scores(given) | {"reliability": _reliability(given)},
            "raw_text": _scores(raw) | {"reliability": _reliability(raw)},
            "share_with_both_ends_found": _share_with_both_ends(raw),
            "raw_text_linked_ends": _scores([(own, _linked(found)) for own, found in raw]),
            "raw_text_no_lexicon": _scores(_found(without_lexicon, gold)),
        }
    result["denials"] = {
        name: denials.count_reported(relate, own)
        for name, own in denials.cases().items()
        if test or name == "development"
    }
    if not test:
        return result
    unseen = relations.protein_interactions(relations.UNSEEN_PPI_CORPUS)
    result[relations.UNSEEN_PPI_CORPUS] = {
        "gold_entities": _scores(_found(relate, unseen))["pairs"],
        "same_sentence": _scores([(own, _in_one_sentence(own)) for own in unseen])["pairs"],
    }
    bc5cdr = annotated.bc5cdr_test()
    result["bc5cdr_test"] = {
        name: _scores(comparable_relations(_found(stage, bc5cdr))[0])["typed"]
        for name, stage in (("gold_entities", relate), ("raw_text", chain))
    }
    return result | {"cpu": _costs(entities, model, lexicon, bc5cdr)}


def _found(stage: Stage, gold: Sequence[Document]) -> Pairs:
    found = itertools.chain.from_iterable(map(stage, in_batches(gold)))
    return list(zip(gold, found, strict=True))


def _scores(pairs: Pairs) -> dict[str, Any]:
    return score_relations(pairs).as_json()


def _reliability(pairs: Pairs) -> dict[str, Any]:
    """A relation is right if the corpus has its pair with its label."""
    marked = [
        (each.score, any(_link(each) == _link(right) for right in gold.relations))
        for gold, found in pairs
        for each in found.relations
    ]
    return reliability(*np.array(marked, float).T)


def _share_with_both_ends(pairs: Pairs) -> float:
    """Of the gold relations. No head can recall more from the entities that were found."""
    has_both = [
        {each.first, each.second} <= concept_labels(found).keys()
        for gold, found in pairs
        for each in gold.relations
    ]
    return float(np.mean(has_both))


def _link(relation: Relation) -> tuple[set[str], str]:
    return {relation.first, relation.second}, relation.label


def _linked(document: Document) -> Document:
    kept = (r for r in document.relations if is_identifier(r.first) and is_identifier(r.second))
    return dataclasses.replace(document, relations=tuple(kept))


def _in_one_sentence(document: Document) -> Document:
    """The baseline that relates all the concepts of a sentence, which here is a line."""
    found = (
        Relation(*keys, "Association")
        for a, b in itertools.combinations(document.entities, 2)
        if "\n" not in document.text[a.start : b.start]
        and len(keys := {*concept_keys(a), *concept_keys(b)}) == 2
    )
    return dataclasses.replace(document, relations=tuple(found))


def _costs(
    entities: EntityStage, model: Model, lexicon: str, abstracts: Sequence[Document]
) -> dict[str, Any]:
    """Microseconds of CPU for each abstract, alone and as parts of one long text."""
    chains = {
        name: Chain.after(entities, model.parts, Plan.of(model.stages, skip, own))
        for name, skip, own in (
            ("entities", STAGES, None),
            ("all_but_relate", RELATE, lexicon),
            ("whole_chain", (), lexicon),
        )
    }
    texts = [Document(each.id, each.text) for each in abstracts]

    def cost(chain: Chain, documents: list[Document], count: int) -> int:
        times = []
        for _ in range(_TIMINGS):
            start = time.process_time()
            _found(chain, documents)
            times.append(time.process_time() - start)
        return round(1e6 * min(times) / count)

    costs: dict[str, Any] = {name: cost(own, texts, len(texts)) for name, own in chains.items()}
    for size in _ARTICLE_SIZES:
        article = Document("article", "\n\n".join(each.text for each in texts[:size]))
        (found,) = chains["whole_chain"]([article])
        costs[f"article_of_{size}"] = {
            "concepts": len({key for each in found.entities for key in concept_keys(each)}),
            "whole_chain": cost(chains["whole_chain"], [article], size),
        }
    return costs
