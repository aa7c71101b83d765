"""Every setting of the network and of training. The defaults are the paper's Table 1."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from bioner_tf.core.errors import BionerError

# The ways to count tags that are not well formed. docs/scoring.md describes them.
type TagRule = Literal["conlleval", "official", "strict"]
TAG_RULES: tuple[TagRule, ...] = get_args(TagRule.__value__)


@dataclass(frozen=True)
class ModelConfig:
    """The network's shape.

    Args:
        pretrained_words: the word table starts from a file's vectors. Otherwise it starts at
            random.
        frozen_words: training leaves those vectors as they are.
        characters: a BiLSTM reads each word's spelling.
        crf: a CRF chooses the tags together. Otherwise each token has a softmax of its own.
        word_dim: the width of a random word table. Pretrained vectors bring their own.
        char_dim: the size of a character's vector.
        char_units: the size of each direction of the character BiLSTM.
        word_units: the size of each direction of the word BiLSTM.
        dropout: the rate, before and after the word BiLSTM.
        constrained: decode only legal IOBES paths.
        splits_tokens: cut a corpus's own tokens at punctuation, as running text is cut.
    """

    pretrained_words: bool = True
    frozen_words: bool = False
    characters: bool = True
    crf: bool = True
    word_dim: int = 300
    char_dim: int = 100
    char_units: int = 100
    word_units: int = 300
    dropout: float = 0.5
    constrained: bool = False
    splits_tokens: bool = False


@dataclass(frozen=True)
class TrainConfig:
    """How the network is fitted.

    Args:
        recipe: the name of the recipe that these settings started from.
        learning_rate: Adam's, in the first epoch.
        decay: multiplies the learning rate after each epoch.
        batch_size: the number of sentences in an update.
        epochs: the most to run.
        patience: stop after this many epochs without a better validation F1.
        averaged_steps: validate and keep a moving average of the weights over about this many
            updates. 0 keeps the last weights.
        next_word_weight: the weight of the loss for guessing the next word, beside the tagger's.
        min_epoch_batches: an epoch repeats a corpus that gives fewer batches than this.
        validation_share: how much of each corpus is held out, where no validation corpus is given.
        split_by: whether sentences or whole documents are held out.
        tag_rule: how the validation F1 counts ill-formed tags.
        seed: sets the initial weights, dropout and the order of sentences.
        frequent_words: how many rows to keep from the top of a vector file, beside the corpus's.
        adapts_case: look words up in lower case if the vectors have no capitals.
        marks_joins: where tokens are cut, show the network which pieces were one token.
        reads_layout: titles and list items end a sentence, and markup is hidden.
    """

    recipe: str = "paper"
    learning_rate: float = 0.001
    decay: float = 0.9
    batch_size: int = 40
    epochs: int = 50
    patience: int = 10
    averaged_steps: int = 0
    next_word_weight: float = 0.0
    min_epoch_batches: int = 1
    validation_share: float = 0.2
    split_by: Literal["sentences", "documents"] = "sentences"
    tag_rule: TagRule = "official"
    seed: int = 1
    frequent_words: int = 50_000
    adapts_case: bool = False
    marks_joins: bool = False
    reads_layout: bool = True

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
