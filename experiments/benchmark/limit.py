"""How fast matrix products alone would allow the network to go. Run it to print the FLOPS."""

import functools
import os
import timeit

import numpy as np

from bioner_tf.core.config import ModelConfig
from bioner_tf.core.runtime import start_tensorflow, usable_cores

_SIDE = 2048
_REPEATS = 16


def matrix_product_flops() -> float:
    """The best of two libraries, since either may lack kernels for this CPU's widest units."""
    os.environ["TF_NUM_INTRAOP_THREADS"] = str(usable_cores())
    start_tensorflow()
    import tensorflow as tf

    arrays = np.random.RandomState(0).rand(2, _SIDE, _SIDE).astype(np.float32)
    products = [functools.partial(tf.matmul, *tf.unstack(arrays))]
    products.append(functools.partial(np.matmul, *arrays))
    seconds = [min(timeit.repeat(product, number=1, repeat=_REPEATS)) for product in products]
    return 2 * _SIDE**3 / min(seconds)


def operations_per_token(model: ModelConfig, tag_count: int) -> dict[str, int]:
    """Count only the products that no two tokens can share.

    The character encoder can run once for each distinct word, and without dropout so can the word
    BiLSTM's input product. Training repeats each product twice for the gradients.
    """
    gates = 2 * 4 * model.word_units
    tagging = 2 * model.word_units * (gates + 2 * tag_count)
    words = 2 * gates * model.word_dim
    spellings = 2 * gates * 2 * model.char_units if model.characters else 0
    training = 3 * (tagging + spellings + words)
    return {"training": training, "tagging": tagging}


if __name__ == "__main__":
    print(matrix_product_flops())
