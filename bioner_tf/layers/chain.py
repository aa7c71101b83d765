"""The mathematics of a linear-chain CRF, as stateless float32 functions.

Throughout, `emissions` is `[batch, steps, tags]`, padded on the right with any values, `lengths` is
`[batch]`, and `transitions[i, j]` scores tag j right after tag i. No loop is masked: each runs on
into the padding, and the results are read at the right step.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

# Finite, so that differences of forbidden scores are not NaN.
FORBIDDEN = -1e9
# A sum of scaled probabilities above exp(-69) = 1e-30 lost nothing that matters to underflow.
_SAFE_LOG_SUM = -69.0
# Each step needs the one before, so keeping several in flight is only overhead.
_scan = functools.partial(tf.scan, parallel_iterations=1)


class Messages(NamedTuple):
    """The forward-backward pass. Each step's scores are known only up to a constant."""

    forward: tf.Tensor  # of the paths up to and with each tag, scaled so that the best is 0
    from_left: tf.Tensor  # log(exp(forward) @ exp(transitions)) of the step before
    log_marginals: tf.Tensor
    log_partition: tf.Tensor
    is_scalable: tf.Tensor  # whether products of scaled probabilities were exact


def log_likelihood(
    emissions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor
) -> tf.Tensor:
    """log P(tags) for each row: the path's score minus log Z. An empty row gives 0."""
    emissions = _clear_padding(emissions, lengths)
    is_live = tf.sequence_mask(lengths, tf.shape(emissions)[1])
    path = tf.one_hot(tf.where(is_live, tags, -1), transitions.shape[0])
    pairs = tf.matmul(path[:, :-1], path[:, 1:], transpose_a=True)
    score = tf.reduce_sum(path * emissions, [1, 2]) + tf.reduce_sum(pairs * transitions, [1, 2])
    return score - log_partition(emissions, lengths, transitions)


def log_partition(emissions: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """log Z for each row. Its gradient is the marginals, so no loop is differentiated."""

    @tf.custom_gradient
    def run(emissions: tf.Tensor, transitions: tf.Tensor) -> tuple[tf.Tensor, Callable[..., Any]]:
        passed = messages(emissions, lengths, transitions)

        def gradient(d_rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            weighted = _clear_padding(tf.exp(passed.log_marginals), lengths) * d_rows[:, None, None]
            return weighted, _sum_pair_marginals(passed, weighted, transitions)

        return passed.log_partition, gradient

    return run(emissions, transitions)


def messages(emissions: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor) -> Messages:
    """Run the forward-backward algorithm."""
    emissions = _clear_padding(emissions, lengths)
    # The backward pass is the forward pass of the reversed chain, so one loop does both.
    chains = tf.stack([emissions, _reverse(emissions, lengths)])
    both_ways = tf.stack([transitions, tf.transpose(transitions)])
    top = tf.reduce_max(transitions)
    factors = tf.exp(both_ways - top)

    def by_product(scores: tf.Tensor) -> tf.Tensor:
        return tf.math.log(tf.matmul(tf.exp(scores), factors)) + top

    def by_logsumexp(scores: tf.Tensor) -> tf.Tensor:
        return tf.reduce_logsumexp(scores[..., None] + both_ways[:, None], axis=2)

    # The padding must not count: after a constrained last step, some tags have no way in.
    is_live = tf.sequence_mask(lengths, tf.shape(emissions)[1])[:, :, None]
    quick = tf.where(is_live, _incoming(chains, by_product), top)
    is_scalable = tf.reduce_all(quick[:, :, 1:] > top + _SAFE_LOG_SUM)
    incoming = tf.cond(is_scalable, lambda: quick, lambda: _incoming(chains, by_logsumexp))
    from_left, from_right = incoming[0], _reverse(incoming[1], lengths)

    scores = from_left + emissions
    scales = tf.reduce_max(scores, axis=-1, keepdims=True)
    forward = scores - scales
    is_last = tf.one_hot(lengths - 1, tf.shape(emissions)[1])
    log_z = tf.reduce_sum(_clear_padding(scales, lengths), [1, 2])
    log_z += tf.math.log(
        tf.maximum(tf.reduce_sum(tf.exp(forward) * is_last[:, :, None], [1, 2]), 1.0)
    )
    return Messages(forward, from_left, tf.nn.log_softmax(forward + from_right), log_z, is_scalable)


def stretch_terms(
    passed: Messages, tags: tf.Tensor, transitions: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """For each step, log P(its tag) and log P(the tag before | its tag), both `[batch, steps]`.

    The log-probability that steps a to b have these tags is the first at b plus the second summed
    over a + 1 to b.

    Args:
        passed: what `messages` gave.
        tags: ids, `[batch, steps]`.
        transitions: those that `messages` was given.
    """

    def of_tags(scores: tf.Tensor) -> tf.Tensor:
        return tf.gather(scores, tags, batch_dims=2)

    moves = tf.gather(
        tf.reshape(transitions, [-1]), tags[:, :-1] * transitions.shape[0] + tags[:, 1:]
    )
    links = of_tags(passed.forward)[:, :-1] + moves - of_tags(passed.from_left)[:, 1:]
    return of_tags(passed.log_marginals), tf.pad(links, [[0, 0], [1, 0]])


def viterbi(emissions: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """The best path of each row, `[batch, steps]`, with 0 in the padding."""
    batch, width = tf.shape(emissions)[0], tf.shape(emissions)[1]
    # With the batch innermost, the maximum over previous tags is vectorised.
    by_step = tf.transpose(_clear_padding(emissions, lengths), [1, 2, 0])
    moves = transitions[:, :, None]
    best = _scan(
        lambda best, scores: tf.reduce_max(tf.expand_dims(best, 1) + moves, 0) + scores, by_step
    )
    # Only the chosen tag's predecessor is ever needed, so it is found on the way back. One more
    # tag, with no transition scores, fills the padding and so ends each path.
    end = transitions.shape[0]
    into = tf.pad(tf.transpose(transitions), [[0, 1], [0, 1]])
    is_live = tf.range(width)[:, None] < lengths
    end_scores = tf.where(is_live, -tf.float32.max, tf.float32.max)
    best = tf.concat([tf.transpose(best, [0, 2, 1]), end_scores[:, :, None]], axis=2)
    path = _scan(
        lambda following, scores: tf.argmax(scores + tf.gather(into, following), 1, tf.int32),
        best,
        tf.fill([batch], end),
        reverse=True,
    )
    return tf.transpose(tf.where(is_live, path, 0))


def _incoming(chains: tf.Tensor, combine: Callable[[tf.Tensor], tf.Tensor]) -> tf.Tensor:
    """What reaches each step of `[2, batch, steps, tags]` from the steps before it."""

    def advance(incoming: tf.Tensor, emitted: tf.Tensor) -> tf.Tensor:
        scores = incoming + emitted
        return combine(scores - tf.reduce_max(scores, axis=-1, keepdims=True))

    by_step = tf.transpose(chains, [2, 0, 1, 3])
    nothing = tf.zeros_like(by_step[:1])
    outgoing = _scan(advance, by_step, nothing[0])
    return tf.transpose(tf.concat([nothing, outgoing[:-1]], axis=0), [1, 2, 0, 3])


def _sum_pair_marginals(passed: Messages, weighted: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """Sum P(i at the step before | j here) times `weighted[j]` over all rows and steps."""
    count = transitions.shape[0]
    before = tf.reshape(passed.forward[:, :-1], [-1, count])
    from_left = tf.reshape(passed.from_left[:, 1:], [-1, count])
    weighted = tf.reshape(weighted[:, 1:], [-1, count])
    top = tf.reduce_max(transitions)

    def by_product() -> tf.Tensor:
        shares = weighted * tf.exp(top - from_left)
        return tf.matmul(tf.exp(before), shares, transpose_a=True) * tf.exp(transitions - top)

    def by_softmax() -> tf.Tensor:
        given = tf.nn.softmax(before[:, None, :] + tf.transpose(transitions))
        return tf.transpose(tf.reduce_sum(given * weighted[:, :, None], axis=0))

    return tf.cond(passed.is_scalable, by_product, by_softmax)


def _clear_padding(values: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    return tf.where(tf.sequence_mask(lengths, tf.shape(values)[1])[:, :, None], values, 0.0)


def _reverse(values: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    return tf.reverse_sequence(values, lengths, seq_axis=1, batch_axis=0)
