"""Train and score each seed, and bundle the best one on the dev set."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.core.stage_names import ABBREVIATIONS, CONSISTENCY
from experiments.datasets import annotated
from experiments.harness import results
from experiments.release.bundle import bundle
from experiments.release.pubmed.figures import figures
from experiments.release.scores import scores_of, tagged


def release(abstracts: Sequence[str], seeds: Sequence[str], output: str, ship: bool) -> None:
    """The arguments are the flags of `experiments.pubmed`."""
    folder, commit = Path(output), results.current_commit()
    start_tensorflow()
    from bioner_tf.model.folder import save_model
    from bioner_tf.tagger import Tagger
    from experiments.release.pubmed import recipe

    if not (folder / recipe.VECTORS).exists():
        if not abstracts:
            raise BionerError('the word vectors need unlabelled text; give ABSTRACTS="FILE ..."')
        recipe.prepare(abstracts, folder)
    dev, dev_f1 = annotated.read("biored", "dev"), {}
    for seed in map(int, seeds):
        wide, narrow = recipe.train(folder, seed)
        model = dataclasses.replace(narrow, stages=(ABBREVIATIONS, CONSISTENCY))
        save_model(model, own := folder / f"pubmed-{seed}")
        tagger = Tagger(model)
        result = results.describe_run("pubmed", commit, model.provenance)
        result |= {"wide_epochs": wide.provenance["epochs"], "dev": scores_of(tagged(tagger, dev))}
        results.write_result(own.with_suffix(".json"), result | figures(tagger))
        dev_f1[own] = result["dev"]["overall"]["f1"]
        print(f"{own}: dev F1 {100 * dev_f1[own]:.2f}")
    if ship:
        bundle(str(max(dev_f1, key=dev_f1.__getitem__)), "pubmed")
