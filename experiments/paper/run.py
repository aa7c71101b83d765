"""One run of a row of Table 2: training, test scores, export and result file."""

import dataclasses
import itertools
from pathlib import Path

from bioner_tf.core.config import TAG_RULES, ModelConfig, TrainConfig
from bioner_tf.data.examples import to_sentences
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.scoring import score_tags
from bioner_tf.data.tags import spans_to_tags
from experiments.datasets import downloads, jnlpba
from experiments.harness import results, training


def train_row(
    variant: str, shape: ModelConfig, config: TrainConfig, vector_file: str | None, output: Path
) -> None:
    """Train or resume the run, and print its test scores.

    Args:
        variant: the row's name.
        shape: the network.
        config: the recipe.
        vector_file: None stands for Stanford's.
        output: gets the model folder `<variant>-<seed>` and its result file.
    """
    commit = results.current_commit()
    # The test spellings get their rows below, which equals a look-up in the whole file.
    config = dataclasses.replace(config, frequent_words=0)
    documents = list(read_inputs(jnlpba.train_file()))
    abstracts = [to_sentences(document)[0] for document in read_inputs(jnlpba.test_file())]
    test = list(itertools.chain.from_iterable(abstracts))
    test_words = sorted({token for sentence in test for token in sentence.tokens})

    path = Path(vector_file or downloads.glove_file()) if shape.pretrained_words else None
    folder = output / f"{variant}-{config.seed}"
    model, vectors = training.fit(documents, shape, config, folder, path, test_words)
    from bioner_tf.export.layout import find_export
    from bioner_tf.export.writing import export_model
    from experiments.paper.cross_check import cross_check

    gold = [spans_to_tags(sentence.spans, len(sentence.tokens), "iob2") for sentence in test]
    predicted = training.predict_tags(model, [sentence.tokens for sentence in test])
    pairs = list(zip(gold, predicted, strict=True))
    by_rule = {rule: score_tags(pairs, rule) for rule in TAG_RULES}
    scores, remaining = by_rule[config.tag_rule], iter(pairs)
    by_abstract = [
        score_tags(itertools.islice(remaining, len(abstract)), config.tag_rule).overall
        for abstract in abstracts
    ]
    result = results.describe_run(variant, commit, model.provenance) | {
        "vectors": vectors and {**model.provenance["vectors"], "words": len(vectors.words)},
        "test": scores.as_json(),
        "test_by_rule": {rule: own.overall.as_json() for rule, own in by_rule.items()},
        "cross_check": cross_check(gold, predicted),
        # Gold, predicted and exact counts, for bootstrap intervals.
        "test_abstracts": [[c.gold, c.predicted, c.exact] for c in by_abstract],
    }
    if not find_export(folder / "export"):
        export_model(model, folder / "export")
    # Last, because the result file marks the run as finished.
    results.write_result(folder.with_suffix(".json"), result)
    print(scores.table())
