"""Train one row of Table 2 on JNLPBA, score it on the test set, and write its result file.

python -m experiments.train --flagfile=experiments/flags/blstm.flags --seed=1 --output=runs/mine
"""

import dataclasses
import itertools
from pathlib import Path

from absl import flags

from bioner_tf.core.config import FULL_MODEL, TAG_RULES, VARIANTS, TrainConfig
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.examples import to_sentences
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.scoring import score_tags
from bioner_tf.data.tags import spans_to_tags
from experiments import results, script
from experiments.datasets import downloads, jnlpba

FLAGS = flags.FLAGS
flags.DEFINE_enum("variant", FULL_MODEL, list(VARIANTS), "The row of Table 2.")
flags.DEFINE_string("vectors", None, "A word-vector file. Default: download glove.840B.300d.")
flags.DEFINE_string("output", None, "Where <variant>-<seed>/ and its .json go.", required=True)
flags.DEFINE_bool("frozen_vectors", False, "Leave the pretrained vectors as they are.")
flags.DEFINE_enum("tag_rule", TrainConfig.tag_rule, TAG_RULES, "How ill-formed tags count.")

_MODEL_SETTINGS = ("word_dim", "char_dim", "char_units", "word_units", "dropout", "constrained")
_TRAIN_SETTINGS = ("learning_rate", "decay", "batch_size", "epochs", "patience", "seed")
_DEFINE = {int: flags.DEFINE_integer, float: flags.DEFINE_float, bool: flags.DEFINE_bool}
for _config, _names in ((VARIANTS[FULL_MODEL], _MODEL_SETTINGS), (TrainConfig(), _TRAIN_SETTINGS)):
    for _name in _names:
        _default = getattr(_config, _name)
        _DEFINE[type(_default)](_name, _default, f"{type(_config).__name__}.{_name}")


def main() -> None:
    commit = results.current_commit()
    shape = VARIANTS[FLAGS.variant]
    model_config = dataclasses.replace(
        shape,
        frozen_words=FLAGS.frozen_vectors and shape.pretrained_words,
        **{name: FLAGS[name].value for name in _MODEL_SETTINGS},
    )
    # The test spellings get their rows below, which equals a look-up in the whole file.
    config = TrainConfig(
        frequent_words=0, **{name: FLAGS[name].value for name in (*_TRAIN_SETTINGS, "tag_rule")}
    )
    documents = list(read_inputs(jnlpba.train_file()))
    abstracts = [to_sentences(document)[0] for document in read_inputs(jnlpba.test_file())]
    test = list(itertools.chain.from_iterable(abstracts))
    test_words = sorted({token for sentence in test for token in sentence.tokens})

    start_tensorflow()
    from bioner_tf.export.layout import find_export
    from bioner_tf.export.writing import export_model
    from bioner_tf.model.pipeline import Pipeline
    from bioner_tf.training.corpus import prepare_corpus
    from bioner_tf.training.job import Job, corpus_vectors
    from bioner_tf.training.loop import train
    from experiments.cross_check import cross_check

    corpus = prepare_corpus(documents, None, config)
    vectors = None
    if model_config.pretrained_words:
        path = Path(FLAGS.vectors) if FLAGS.vectors else downloads.glove_file()
        vectors = corpus_vectors(path, corpus, config, test_words)
    folder = Path(FLAGS.output, f"{FLAGS.variant}-{config.seed}")
    model = train(Job(corpus, model_config, config, vectors, test_words), folder)

    gold = [spans_to_tags(sentence.spans, len(sentence.tokens), "iob2") for sentence in test]
    predicted = Pipeline(model).predict_tags([sentence.tokens for sentence in test])
    pairs = list(zip(gold, predicted, strict=True))
    by_rule = {rule: score_tags(pairs, rule) for rule in TAG_RULES}
    scores, remaining = by_rule[config.tag_rule], iter(pairs)
    by_abstract = [
        score_tags(itertools.islice(remaining, len(abstract)), config.tag_rule).overall
        for abstract in abstracts
    ]
    result = results.describe_run(FLAGS.variant, commit, model.provenance) | {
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


if __name__ == "__main__":
    script.run(main)
