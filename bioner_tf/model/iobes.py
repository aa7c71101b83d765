"""IOBES tags as ids, in the order of `data.tags.iobes_tags`."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from bioner_tf.data.tags import continues, iobes_tags, parse_tag

# A token's role, by whether its entity goes on to its left, and then by whether to its right.
_ROLES = ("SB", "EI")


class Iobes:
    """Tables between tag ids and what they mean. Label ids count from 0, and -1 is no entity.

    Args:
        labels: their names in id order.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        tags = iobes_tags(labels)
        roles, names = zip(*map(parse_tag, tags), strict=True)
        self.opens = np.array([role in "BS" for role in roles])
        self.closes = np.array([role in "ES" for role in roles])
        self.label_ids = np.array([("", *labels).index(name) - 1 for name in names], np.int32)
        self._continues = np.array([[continues(a, b) for b in tags] for a in tags])
        # Four entries a label, after four for no label, which are all `O`.
        ids = [0] * 4 + [
            tags.index(f"{role}-{name}") for name in labels for role in "".join(_ROLES)
        ]
        self._tag_ids = np.array(ids, np.int32)

    def tag_ids(self, labels: tf.Tensor, goes_left: tf.Tensor, goes_right: tf.Tensor) -> tf.Tensor:
        """The tag of each token.

        Args:
            labels: its label's id.
            goes_left: whether its entity includes the token before.
            goes_right: whether its entity includes the token after.
        """
        role = 2 * tf.cast(goes_left, tf.int32) + tf.cast(goes_right, tf.int32)
        return tf.gather(self._tag_ids, 4 * (labels + 1) + role)

    def repaired(self, path: tf.Tensor) -> tf.Tensor:
        """`path`, any tags of `[sentences, tokens]`, as the legal IOBES of the same entities."""
        pairs = path[:, :-1] * len(self._continues) + path[:, 1:]
        joins = tf.cast(tf.gather(self._continues.ravel(), pairs), tf.int32)
        goes_left, goes_right = tf.pad(joins, [[0, 0], [1, 0]]), tf.pad(joins, [[0, 0], [0, 1]])
        return self.tag_ids(tf.gather(self.label_ids, path), goes_left, goes_right)
