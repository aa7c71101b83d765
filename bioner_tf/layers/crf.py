"""A linear-chain conditional random field for Keras 3, and its loss."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from bioner_tf.data.tags import OUTSIDE, may_follow
from bioner_tf.layers import chain
from bioner_tf.layers.masks import Alignment


class IobesRules:
    """Turns a CRF's scores into those of the same CRF over legal IOBES paths alone.

    Args:
        tags: the tags' names in id order.
    """

    def __init__(self, tags: Sequence[str]) -> None:
        def penalties(allowed: Any) -> np.ndarray:
            return np.where(allowed, 0, chain.FORBIDDEN).astype(np.float32)

        self._moves = penalties([[may_follow(a, b) for b in tags] for a in tags])
        self._first = penalties([may_follow(OUTSIDE, tag) for tag in tags])
        self._last = penalties([may_follow(tag, OUTSIDE) for tag in tags])

    def apply(
        self, emissions: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """`emissions` and `transitions` with illegal paths forbidden, for rows of `lengths`."""
        width = tf.shape(emissions)[1]
        emissions += tf.one_hot(0, width)[:, None] * self._first
        emissions += tf.one_hot(lengths - 1, width)[:, :, None] * self._last
        return emissions, transitions + self._moves


@keras.saving.register_keras_serializable(package="bioner_tf")
class CRF(keras.layers.Layer):
    """Scores a path as the sum of its emissions and transitions, and finds the best one.

    ```python
    model = keras.Sequential([..., keras.layers.Dense(num_tags), CRF()])
    model.compile("adam", loss=CRFLoss(), metrics=["accuracy"])
    model.fit(x, tag_ids)
    tag_ids = model.predict(x).argmax(-1)
    ```

    Args:
        iobes_tags: the tags' names in id order, such as `["O", "B-DNA", "I-DNA", ...]`. With them,
            decoding and marginals allow only legal IOBES paths. The loss is never constrained.

    Input: emission scores `[batch, steps, tags]`, with an optional mask.
    Output: the Viterbi path, one-hot, `[batch, steps, tags]`; zero where masked. Always float32.
    """

    def __init__(self, iobes_tags: Sequence[str] | None = None, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float32"})
        self.iobes_tags = None if iobes_tags is None else list(iobes_tags)
        self._rules = None if iobes_tags is None else IobesRules(iobes_tags)
        self.supports_masking = True
        axes = {} if iobes_tags is None else {-1: len(iobes_tags)}
        self.input_spec = keras.InputSpec(ndim=3, axes=axes)

    def build(self, input_shape: tuple[Any, ...]) -> None:
        count = input_shape[-1]
        self.transitions = self.add_weight((count, count), "glorot_uniform", name="transitions")

    def call(self, inputs: tf.Tensor, mask: tf.Tensor | None = None) -> tf.Tensor:
        alignment, emissions, transitions = self._decodable(inputs, mask)
        path = chain.viterbi(emissions, alignment.lengths, transitions)
        outputs = alignment.to_place(tf.one_hot(path, transitions.shape[0]))
        # A loss sees only the output. Keras hands a softmax's logits to its loss the same way.
        outputs._crf_log_likelihood = lambda tags: self.log_likelihood(inputs, tags, mask)
        return outputs

    def log_likelihood(
        self, emissions: tf.Tensor, tags: tf.Tensor, mask: tf.Tensor | None = None
    ) -> tf.Tensor:
        """log P(tags | emissions) of each row, `[batch]`.

        Args:
            emissions: scores, `[batch, steps, tags]`.
            tags: ids, `[batch, steps]`.
            mask: which steps are real, `[batch, steps]`. By default, the emissions' Keras mask.
        """
        alignment, emissions, transitions = self._aligned(emissions, mask)
        tags = alignment.to_front(tf.cast(tags, tf.int32))
        known = tf.reduce_all((tags >= 0) & (tags < transitions.shape[0]))
        message = f"Unmasked tag ids must lie in [0, {transitions.shape[0]})."
        with tf.control_dependencies([tf.debugging.Assert(known, [message])]):
            return chain.log_likelihood(
                emissions, tf.identity(tags), alignment.lengths, transitions
            )

    def marginals(self, emissions: tf.Tensor, mask: tf.Tensor | None = None) -> tf.Tensor:
        """The probability of each tag at each step, `[batch, steps, tags]`; zero where masked.

        Args:
            emissions: scores, `[batch, steps, tags]`.
            mask: which steps are real, `[batch, steps]`. By default, the emissions' Keras mask.
        """
        alignment, emissions, transitions = self._decodable(emissions, mask)
        passed = chain.messages(emissions, alignment.lengths, transitions)
        return alignment.to_place(tf.exp(passed.log_marginals))

    def _aligned(self, emissions: Any, mask: Any) -> tuple[Alignment, tf.Tensor, tf.Tensor]:
        if mask is None:
            mask = getattr(emissions, "_keras_mask", None)
        emissions = tf.cast(emissions, tf.float32)
        if not self.built:
            self.build(emissions.shape)
        alignment = Alignment(emissions, mask)
        return alignment, alignment.to_front(emissions), tf.convert_to_tensor(self.transitions)

    def _decodable(self, emissions: Any, mask: Any) -> tuple[Alignment, tf.Tensor, tf.Tensor]:
        alignment, emissions, transitions = self._aligned(emissions, mask)
        if self._rules is not None:
            emissions, transitions = self._rules.apply(emissions, alignment.lengths, transitions)
        return alignment, emissions, transitions

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "iobes_tags": self.iobes_tags}


@keras.saving.register_keras_serializable(package="bioner_tf")
class CRFLoss(keras.losses.Loss):
    """The negative log-likelihood of each sentence, for a model whose output is a `CRF`'s.

    Targets are tag ids, `[batch, steps]`. Sample weights are one a sentence.

    Args:
        reduction: as for any Keras loss; by default, the mean over sentences.
        name: of the loss.
    """

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> tf.Tensor:
        log_likelihood = getattr(y_pred, "_crf_log_likelihood", None)
        if log_likelihood is None:
            message = (
                "CRFLoss needs the output of a CRF layer, with no layer after it, "
                "and computed in the same tf.function."
            )
            if not (tf.is_symbolic_tensor(y_pred) and y_pred.op.type == "Placeholder"):
                raise ValueError(message)
            # Under tf.distribute, Keras first builds its losses on stand-ins, which never run.
            with tf.control_dependencies([tf.debugging.Assert(False, [message])]):
                return tf.identity(0.0)
        if len(y_true.shape) == 3 and y_true.shape[-1] == 1:
            y_true = y_true[..., 0]
        if len(y_true.shape) != 2:
            raise ValueError(
                f"CRFLoss needs tag ids of shape [batch, steps]. Received shape: {y_true.shape}"
            )
        if sample_weight is not None and tuple(sample_weight.shape[1:]) not in ((), (1,)):
            raise ValueError(
                "CRFLoss scores whole sentences, so it needs one sample weight for each. "
                f"Received shape: {sample_weight.shape}"
            )
        losses = -log_likelihood(y_true)
        # The base class weights and reduces; the token mask stays behind with the output.
        return super().__call__(losses, losses, sample_weight)

    def call(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> tf.Tensor:
        return y_pred
