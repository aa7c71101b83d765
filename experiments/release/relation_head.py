"""Trains `pubmed`'s relation head. Its encoder, and so its entities, stay as they are."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING

from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.core.stage_names import LINK, RELATE
from bioner_tf.files.stored import RELATIONS, model_folder
from experiments.datasets import annotated, relations
from experiments.datasets.overlap import HeldOut
from experiments.harness import results

if TYPE_CHECKING:
    from bioner_tf.model.model import Model
    from bioner_tf.model.relations.part import RelationPart

MAX_BYTES = 2_500_000
_SEED = 1
_MEMBERS = 3
_RESULT = results.COMMITTED / "bundled" / "pubmed-relations.json"


def rebuild(model: str, lexicon: str, output: str | None, learn: bool, test: bool) -> None:
    """The arguments are the flags of `experiments.relations`."""
    commit = results.current_commit()
    start_tensorflow()
    from bioner_tf.model.folder import load_model, save_model
    from bioner_tf.model.relations.part import RelationPart
    from experiments.release.relation_scores import figures

    opened = load_model(model)
    if LINK not in opened.stages:
        raise BionerError("relations join identifiers; first give this model its names", model)
    if not (learn or RELATIONS in opened.parts):
        raise BionerError("this model has no head to calibrate; leave out --nolearn", model)
    part = _fitted(opened) if learn else RelationPart.of(opened.parts[RELATIONS])
    part = _calibrated(opened, part, lexicon)
    opened = part.added_to(opened)
    if (size := len(opened.parts[RELATIONS])) > MAX_BYTES:
        raise BionerError(f"a head of {size:,} bytes is too large to ship")
    save_model(opened, Path(output) if output else model_folder(model))

    result = {"commit": commit, "bytes": size, "config": dataclasses.asdict(part.config)}
    result |= {name: getattr(part, name)._asdict() for name in ("annotated", "predicted")}
    result |= figures(opened, lexicon, test)
    if test:
        results.write_result(_RESULT, result)
    print(json.dumps(result, indent=1))


def _fitted(model: Model) -> RelationPart:
    from bioner_tf.training.relations.fitting import RelationCorpus, fit_head

    interactions = [
        document
        for corpus in relations.PPI_CORPORA
        if corpus != relations.UNSEEN_PPI_CORPUS
        for document in relations.protein_interactions(corpus)
        if document not in annotated.held_out()
    ]
    unseen = HeldOut(relations.protein_interactions(relations.UNSEEN_PPI_CORPUS))
    corpora = [
        (annotated.training("biored"), 24),
        (relations.induced_diseases(annotated.training("bc5cdr")), 6),
        (relations.drugprot(), 3),
        (interactions, 6),
    ]
    kept = [RelationCorpus([d for d in own if d not in unseen], passes) for own, passes in corpora]
    return fit_head(model, kept, _SEED, _MEMBERS)


def _calibrated(model: Model, part: RelationPart, lexicon: str) -> RelationPart:
    """On BioRED's dev set: once with its own entities, and once with those that the chain finds."""
    from bioner_tf.stages.chain import Chain
    from bioner_tf.stages.plan import Plan
    from bioner_tf.training.relations.fitting import calibrate_head

    dev = annotated.read("biored", "dev")
    # The stages before `relate` leave the right relations in place.
    found = Chain.of(model, Plan.of(model.stages, RELATE, lexicon))(dev)
    by_people, by_model = (calibrate_head(model, part, own)[0] for own in (dev, found))
    return dataclasses.replace(part, annotated=by_people, predicted=by_model)
