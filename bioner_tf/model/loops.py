"""Loops inside a graph that work on a part of the input at a time, and join the results."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf


def by_length(
    lengths: tf.Tensor,
    size: int,
    function: Callable[[tf.Tensor], list[tf.Tensor]],
    outputs: list[tf.TensorSpec],
) -> tuple[tf.Tensor, list[tf.Tensor]]:
    """Work on sequences of like length together, longest first.

    Args:
        lengths: of the sequences.
        size: the most sequences in a group.
        function: takes the indices of a group's sequences.
        outputs: what `function` returns.

    Returns:
        The indices in the order that they were taken, and each output joined over the groups.
    """
    order = tf.math.top_k(lengths, tf.size(lengths)).indices
    groups = tf.maximum((tf.size(lengths) + size - 1) // size, 1)
    return order, concat_over(
        groups, lambda index: function(order[index * size : (index + 1) * size]), outputs, at_once=2
    )


def concat_over(
    count: tf.Tensor,
    function: Callable[[tf.Tensor], list[tf.Tensor]],
    outputs: list[tf.TensorSpec],
    at_once: int,
) -> list[tf.Tensor]:
    """Call a function in a loop, and join each of its outputs over all the calls.

    Args:
        count: the number of calls.
        function: takes a call's number, from 0.
        outputs: what `function` returns.
        at_once: the most calls to run at the same time.
    """

    def step(index: tf.Tensor, arrays: list[tf.TensorArray]) -> tuple[Any, ...]:
        values = function(index)
        return index + 1, [a.write(index, v) for a, v in zip(arrays, values, strict=True)]

    empty = [
        tf.TensorArray(spec.dtype, count, element_shape=spec.shape, infer_shape=False)
        for spec in outputs
    ]
    _, arrays = tf.while_loop(
        lambda index, _: index < count, step, (0, empty), parallel_iterations=at_once
    )
    return [array.concat() for array in arrays]
