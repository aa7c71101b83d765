"""The LSTM recurrence over packed sequences, with a hand-written gradient.

Sequences are sorted longest first and stored time-major without padding, so step t works on the
first `sizes[t]` of them. Gates are in Keras's order: input, forget, candidate, output.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf


class _Step(NamedTuple):
    """One step's values, a row for each live sequence."""

    hidden: Any
    cell: Any
    input_gate: Any
    forget_gate: Any
    candidate: Any
    output_gate: Any
    squashed_cell: Any
    previous_cell: Any
    previous_hidden: Any


def recur(
    projected: tf.Tensor,
    rows: tf.Tensor | None,
    kernel: tf.Tensor,
    sizes: tf.Tensor,
    readout: tf.Tensor | None = None,
) -> tf.Tensor:
    """Return the hidden state of each slot, or its product with `readout`.

    Args:
        projected: `[inputs, 4 * units]`, already multiplied by the input kernel, with the bias.
        rows: the row of `projected` for each slot, or None where it has one row a slot.
        kernel: the recurrent kernel, `[units, 4 * units]`.
        sizes: the number of live sequences at each step; there is at least one step.
        readout: `[units, outputs]`. Applied at each step, it spares storing the states.
    """

    def keep(step: _Step) -> dict[str, tf.Tensor]:
        return {"output": step.hidden if readout is None else tf.matmul(step.hidden, readout)}

    return _forward(projected, rows, kernel, sizes, keep)["output"].concat()


def recur_for_training(
    projected: tf.Tensor, rows: tf.Tensor | None, kernel: tf.Tensor, sizes: tf.Tensor
) -> tf.Tensor:
    """As `recur`, with the same arguments, but with a quicker gradient.

    The backward loop carries only the state. The kernel's gradient is one large product after it.
    """

    @tf.custom_gradient
    def run(projected: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, Callable[..., Any]]:
        steps = _forward(projected, rows, kernel, sizes, _Step._asdict)

        def gradient(d_hidden: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            d_gates = _backward(tf.convert_to_tensor(d_hidden), steps, kernel, sizes)
            d_kernel = tf.matmul(steps["previous_hidden"].concat(), d_gates, transpose_a=True)
            if rows is None:
                return d_gates, d_kernel
            return tf.math.unsorted_segment_sum(d_gates, rows, tf.shape(projected)[0]), d_kernel

        return steps["hidden"].concat(), gradient

    return run(projected, kernel)


def _forward(
    projected: tf.Tensor,
    rows: tf.Tensor | None,
    kernel: tf.Tensor,
    sizes: tf.Tensor,
    keep: Callable[[_Step], dict[str, tf.Tensor]],
) -> dict[str, tf.TensorArray]:
    units = kernel.shape[0]
    count = tf.size(sizes)

    # On a short sentence a step costs as much in ops as in arithmetic, so the loop looks up what
    # it can: a slice by a ready extent is one op, and Python's slice syntax is six.
    extents = tf.stack([sizes, -tf.ones_like(sizes)], axis=1)
    if rows is None:
        begins = tf.pad(tf.cumsum(sizes, exclusive=True)[:, None], [[0, 0], [0, 1]])
    else:
        step_rows = tf.TensorArray(tf.int32, count, infer_shape=False).split(rows, sizes)

    def inputs(index: tf.Tensor, extent: tf.Tensor) -> tf.Tensor:
        if rows is None:
            return _rows(projected, tf.gather(begins, index), extent)
        own = step_rows.read(index)
        own.set_shape([None])
        return tf.gather(projected, own)

    def advance(index: Any, hidden: Any, cell: Any, kept: Any) -> tuple[Any, ...]:
        extent = tf.gather(extents, index)
        hidden, cell = _rows(hidden, (0, 0), extent), _rows(cell, (0, 0), extent)
        step = _cell(tf.matmul(hidden, kernel) + inputs(index, extent), hidden, cell)
        kept = {name: kept[name].write(index, value) for name, value in keep(step).items()}
        return index + 1, step.hidden, step.cell, kept

    # The first step starts from zeros, so it needs no product.
    zeros = tf.zeros([sizes[0], units], projected.dtype)
    first = _cell(inputs(0, extents[0]), zeros, zeros)
    kept = {
        name: _steps(count, value.shape[1], value.dtype).write(0, value)
        for name, value in keep(first).items()
    }
    scalar, state = tf.TensorShape([]), tf.TensorShape([None, units])
    return tf.while_loop(
        lambda index, *_: index < count,
        advance,
        (1, first.hidden, first.cell, kept),
        shape_invariants=(scalar, state, state, dict.fromkeys(kept, tf.TensorShape(None))),
        parallel_iterations=1,
    )[-1]


def _rows(values: tf.Tensor, begin: Any, extent: tf.Tensor) -> tf.Tensor:
    rows = tf.slice(values, begin, extent)
    rows.set_shape([None, values.shape[1]])
    return rows


def _cell(gates: tf.Tensor, previous_hidden: tf.Tensor, previous_cell: tf.Tensor) -> _Step:
    i, f, g, o = tf.split(gates, 4, axis=1)
    i, f, g, o = tf.sigmoid(i), tf.sigmoid(f), tf.tanh(g), tf.sigmoid(o)
    cell = f * previous_cell + i * g
    squashed = tf.tanh(cell)
    return _Step(o * squashed, cell, i, f, g, o, squashed, previous_cell, previous_hidden)


def _backward(
    d_outputs: tf.Tensor, steps: dict[str, tf.TensorArray], kernel: tf.Tensor, sizes: tf.Tensor
) -> tf.Tensor:
    """Return the gradient of every slot's gates, before their activations."""
    units = kernel.shape[0]
    # A small product against a transposed operand is several times slower than a plain one, and
    # the graph optimiser would fold a bare transpose back into it.
    transposed = tf.reshape(tf.transpose(kernel[None], [0, 2, 1]), [4 * units, units])
    sigmoid_grad, tanh_grad = tf.raw_ops.SigmoidGrad, tf.raw_ops.TanhGrad

    def retreat(index: Any, end: Any, d_next_gates: Any, d_cell: Any, kept: Any) -> tuple[Any, ...]:
        i, f, g, o, squashed, previous_cell = (
            steps[name].read(index) for name in _Step._fields[2:-1]
        )
        start = end - sizes[index]
        ended_here = [[0, sizes[index] - tf.shape(d_cell)[0]], [0, 0]]
        d_hidden = tf.pad(tf.matmul(d_next_gates, transposed), ended_here) + d_outputs[start:end]
        d_cell = tf.pad(d_cell, ended_here) + tanh_grad(y=squashed, dy=d_hidden * o)
        d_gates = tf.concat(
            [
                sigmoid_grad(y=i, dy=d_cell * g),
                sigmoid_grad(y=f, dy=d_cell * previous_cell),
                tanh_grad(y=g, dy=d_cell * i),
                sigmoid_grad(y=o, dy=d_hidden * squashed),
            ],
            axis=1,
        )
        return index - 1, start, d_gates, d_cell * f, kept.write(index, d_gates)

    count, dtype = tf.size(sizes), d_outputs.dtype
    scalar = tf.TensorShape([])
    return tf.while_loop(
        lambda index, *_: index >= 0,
        retreat,
        (
            count - 1,
            tf.shape(d_outputs)[0],
            tf.zeros([0, 4 * units], dtype),
            tf.zeros([0, units], dtype),
            _steps(count, 4 * units, dtype),
        ),
        shape_invariants=(
            scalar,
            scalar,
            tf.TensorShape([None, 4 * units]),
            tf.TensorShape([None, units]),
            tf.TensorShape(None),
        ),
    )[-1].concat()


def _steps(count: tf.Tensor, width: int, dtype: tf.DType) -> tf.TensorArray:
    return tf.TensorArray(
        dtype, count, element_shape=[None, width], infer_shape=False, clear_after_read=False
    )
