"""Train one row of Table 2 on JNLPBA, score it on the test set, and write its result file.

python -m experiments.train --flagfile=experiments/flags/blstm.flags --seed=1 --output=runs/mine
"""

import dataclasses
from pathlib import Path

from absl import flags

from bioner_tf.core.config import FULL_MODEL, TAG_RULES, VARIANTS, TrainConfig
from experiments.harness import script
from experiments.paper.run import train_row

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


def main(variant: str, vectors: str | None, output: str, frozen_vectors: bool) -> None:
    shape = dataclasses.replace(
        VARIANTS[variant],
        frozen_words=frozen_vectors and VARIANTS[variant].pretrained_words,
        **{name: FLAGS[name].value for name in _MODEL_SETTINGS},
    )
    config = TrainConfig(**{name: FLAGS[name].value for name in (*_TRAIN_SETTINGS, "tag_rule")})
    train_row(variant, shape, config, vectors, Path(output))


if __name__ == "__main__":
    script.run(main)
