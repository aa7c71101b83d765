"""An encoder and its heads. The config gives every row of the paper's Table 2."""

from typing import Any

import keras
import tensorflow as tf

from bioner_tf.core.config import ModelConfig
from bioner_tf.layers.layouts import Recurrence
from bioner_tf.model.encoder import Encoder
from bioner_tf.model.tag_head import TagHead
from bioner_tf.text.lookup import Batch, Vocabulary


class Network(keras.layers.Layer):
    """All the weights of a model.

    Args:
        config: the sizes, and which parts there are.
        vocabulary: the words, characters and labels that it has rows for.
    """

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary, **kwargs: Any) -> None:
        super().__init__(name="network", **kwargs)
        self.config = config
        self.encoder = Encoder(config, vocabulary)
        self.tag_head = TagHead(config, vocabulary.tags)
        self.built = True

    def call(self, batch: Batch, recurrence: Recurrence, training: bool = False) -> tf.Tensor:
        """Each tag's score at each token, `[sentences, tokens, tags]`.

        Args:
            batch: the sentences.
            recurrence: the way to run the LSTMs.
            training: apply dropout, and prepare for a gradient.
        """
        states = self.encoder(batch, recurrence=recurrence, training=training)
        return self.tag_head(states=states)

    def named_weights(self) -> dict[str, keras.Variable]:
        """Every weight, under the name that model folders and checkpoints store it by."""
        return self.encoder.named_weights() | self.tag_head.named_weights()
