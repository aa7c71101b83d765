"""Put the learnt names into a model, and record its scores."""

import dataclasses
from typing import Any

from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.core.stage_names import LINK, RELATE, in_order
from bioner_tf.data.concept_scoring import score_abbreviations
from bioner_tf.files.stored import model_folder
from bioner_tf.lexicon import locate
from bioner_tf.lexicon.index import Lexicon
from bioner_tf.lexicon.learnt import PART, learnt_part
from bioner_tf.stages.abbreviations import find_abbreviations
from bioner_tf.stages.linking import LinkStage
from experiments.datasets import annotated
from experiments.harness import results
from experiments.release import abbreviation_examples
from experiments.release.names import figures, learning

RESULT = results.COMMITTED / "bundled" / "linking.json"


def release(model: str, lexicon: str | None, learn: bool, test: bool) -> None:
    """The arguments are the flags of `experiments.linking`."""
    if not (folder := locate(lexicon)):
        raise BionerError("there is no lexicon; run `bioner lexicon` first")
    opened = Lexicon(folder)
    start_tensorflow()
    from bioner_tf.model.folder import load_model, save_model
    from bioner_tf.tagger import Tagger

    if learn:
        old = load_model(model)
        parts = {**old.parts, PART: learnt_part(learning.learn(opened))}
        new = dataclasses.replace(old, stages=in_order([*old.stages, LINK]), parts=parts)
        save_model(new, model_folder(model))
    tagger = Tagger.load(model, skip=(LINK, RELATE))
    if not (part := tagger.model.parts.get(PART)):
        raise BionerError("this model has learnt no names; add --learn", model)
    stages = {"lexicon": LinkStage.of(part, folder), "no_lexicon": LinkStage.of(part, False)}
    result: dict[str, Any] = {
        "commit": results.current_commit(),
        "lexicon_version": opened.version,
    }
    for split in ("dev", "test") if test else ("dev",):
        gold = annotated.read("biored", split)
        tagged = list(tagger.tag(gold))
        result[f"biored_{split}"] = {
            name: figures.of_tagged(stage, gold, tagged, opened) | figures.of_gold(stage, gold)
            for name, stage in stages.items()
        }
    if test:
        others = {"ncbi-disease": annotated.read("ncbi-disease", "test")}
        for corpus, gold in (others | {"bc5cdr": annotated.bc5cdr_test()}).items():
            result[f"{corpus}_test"] = {n: figures.of_gold(s, gold) for n, s in stages.items()}
        ab3p = abbreviation_examples.corpus("Ab3P")
        pairs = zip(ab3p, find_abbreviations(ab3p), strict=True)
        results.write_result(RESULT, result | {"ab3p": score_abbreviations(pairs).as_json()})
    print(figures.table(result))
