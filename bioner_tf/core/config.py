"""Every setting of the network and of training. The defaults are the paper's Table 1."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from bioner_tf.core.errors import BionerError

# The ways to count tags that are not well formed. docs/scoring.md describes them.
type TagRule = Literal["conlleval", "official", "strict"]
TAG_RULES: tuple[TagRule, ...] = get_args(TagRule.__value__)


@dataclass(frozen=True)
class ModelConfig:
    """The network's shape."""

    pretrained_words: bool = True  # the table starts from a file's vectors, or else at random
    frozen_words: bool = False  # training leaves the file's vectors as they are
    characters: bool = True
    crf: bool = True
    word_dim: int = 300  # of the random table; pretrained vectors bring their own width
    char_dim: int = 100
    char_units: int = 100
    word_units: int = 300
    dropout: float = 0.5
    constrained: bool = False  # decode legal IOBES only
    splits_tokens: bool = False  # cut a corpus's own tokens at punctuation, as running text is


@dataclass(frozen=True)
class TrainConfig:
    """How the network is fitted."""

    recipe: str = "paper"  # the name of the one that these settings started from
    learning_rate: float = 0.001
    decay: float = 0.9  # multiplies the rate after each epoch
    batch_size: int = 40
    epochs: int = 50
    patience: int = 10
    averaged_steps: int = 0  # validate and keep a moving average of about this many updates
    next_word_weight: float = 0.0  # of a language model's loss, beside the tagger's
    min_epoch_batches: int = 1  # an epoch repeats a corpus that gives fewer
    validation_share: float = 0.2
    split_by: Literal["sentences", "documents"] = "sentences"
    tag_rule: TagRule = "official"  # for the validation F1
    seed: int = 1
    frequent_words: int = 50_000  # rows kept from the top of a vector file, beside the corpus's
    adapts_case: bool = False  # look words up in lower case where the vectors have no capitals
    marks_joins: bool = False  # where tokens are cut, show the network which pieces were one
    reads_layout: bool = True  # in running text, titles, headings and list items end a sentence

    def __post_init__(self) -> None:
        for name in ("epochs", "patience", "batch_size"):
            if getattr(self, name) < 1:
                raise BionerError(f"{name} must be at least 1, not {getattr(self, name)}")
        if not 0 <= self.seed < 2**32:
            raise BionerError(f"the seed must lie between 0 and {2**32 - 1}, not {self.seed}")


FULL_MODEL = "glove-char-blstm-crf"

# The rows of the paper's Table 2, in its order.
VARIANTS = {
    "blstm": ModelConfig(pretrained_words=False, characters=False, crf=False),
    "glove-blstm": ModelConfig(characters=False, crf=False),
    "blstm-crf": ModelConfig(pretrained_words=False, characters=False),
    "glove-blstm-crf": ModelConfig(characters=False),
    FULL_MODEL: ModelConfig(),
}


RECIPES = ("best", "text", "paper")


def recipe(name: str, variant: str = FULL_MODEL) -> tuple[ModelConfig, TrainConfig]:
    """The settings of a recipe.

    Args:
        name: "paper" is Table 1. "text" fits the same network for running text, and "best"
            improves on that.
        variant: a row of Table 2.
    """
    for kind, given, known in (("recipe", name, RECIPES), ("variant", variant, VARIANTS)):
        if given not in known:
            raise BionerError(f"no {kind} is named {given!r}; choose from {', '.join(known)}")
    shape, config = VARIANTS[variant], TrainConfig(recipe=name)
    if name == "paper":
        return shape, config
    shape = replace(
        shape, constrained=True, splits_tokens=True, frozen_words=shape.pretrained_words
    )
    config = replace(
        config, validation_share=0.1, split_by="documents", patience=5, min_epoch_batches=100
    )
    if name == "text":
        return shape, config
    return (
        replace(shape, char_dim=32, char_units=50, word_units=200),
        replace(
            config,
            learning_rate=0.003,
            averaged_steps=400,
            next_word_weight=0.1,
            adapts_case=True,
            marks_joins=True,
        ),
    )
