"""What the network works out from a word alone, kept from one call to the next."""

import itertools
import math
from collections.abc import Callable

import tensorflow as tf

from bioner_tf.layers.bilstm import Pair
from bioner_tf.text.ragged import places_of

CACHE_BYTES = 128 * 2**20
_numbers = itertools.count()


class WordCache(tf.Module):
    """Each direction's input to the word BiLSTM, for the first words that come.

    Frequent words come early, so nothing needs evicting. Many threads may use it at once.

    Args:
        width: of one direction's input.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self._tables = [_Table(width), _Table(width)]
        self._capacity = CACHE_BYTES // (len(self._tables) * width * tf.float32.size)
        self._absent = tf.fill([width], math.nan)

    def get(self, words: tf.Tensor, compute: Callable[[tf.Tensor], Pair]) -> Pair:
        """Each direction's row for each word.

        Args:
            words: distinct strings, which are the keys.
            compute: gives the rows of the words that are not kept, from their positions in `words`.
        """
        forward, backward = (
            tf.raw_ops.LookupTableFindV2(
                table_handle=table.resource_handle, keys=words, default_value=self._absent
            )
            for table in self._tables
        )
        for rows in (forward, backward):
            rows.set_shape([None, *self._absent.shape])
        # Another thread may have filled one table and not yet the other.
        missing = places_of(~tf.math.is_finite(forward[:, 0] + backward[:, 0]))

        def complete() -> Pair:
            fresh = compute(missing)
            self._keep(tf.gather(words, missing), fresh)
            return (
                tf.tensor_scatter_nd_update(forward, missing[:, None], fresh[0]),
                tf.tensor_scatter_nd_update(backward, missing[:, None], fresh[1]),
            )

        return tf.cond(tf.size(missing) > 0, complete, lambda: (forward, backward))

    def _keep(self, words: tf.Tensor, fresh: Pair) -> None:
        for table, rows in zip(self._tables, fresh, strict=True):
            handle = table.resource_handle
            room = tf.maximum(self._capacity - tf.raw_ops.LookupTableSizeV2(table_handle=handle), 0)
            tf.raw_ops.LookupTableInsertV2(
                table_handle=handle, keys=words[:room], values=rows[:room]
            )


class _Table(tf.saved_model.experimental.TrackableResource):
    """A mutable table whose content, unlike the stock one's, is never written into an export."""

    def __init__(self, width: int) -> None:
        super().__init__(device="CPU")
        self._width = width
        self._name = f"word_cache_{next(_numbers)}"
        self.resource_handle  # noqa: B018 (made here, not inside the first graph that asks)

    def _create_resource(self) -> tf.Tensor:
        return tf.raw_ops.MutableHashTableOfTensorsV2(
            key_dtype=tf.string,
            value_dtype=tf.float32,
            value_shape=[self._width],
            shared_name=self._name,
        )

    def _destroy_resource(self) -> None:
        # Only emptied, since a signature may be called after its loaded model has been freed.
        tf.raw_ops.LookupTableImportV2(
            table_handle=self.resource_handle,
            keys=tf.constant([], tf.string),
            values=tf.zeros([0, self._width]),
        )
