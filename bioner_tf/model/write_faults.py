"""Turn a fault of TensorFlow's own file code into a message for the user."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import tensorflow as tf

from bioner_tf.core.errors import unwritable


@contextlib.contextmanager
def tensorflow_writing(folder: Path) -> Iterator[None]:
    """Report in one line that the block could not write into `folder`.

    TensorFlow's own file code raises no OSError, and buries the cause in a long message.
    """
    try:
        yield
    except tf.errors.OpError as error:
        words = re.sub(r"{{.*?}} | \[Op:.*", "", error.message.partition("\n")[0])
        raise unwritable(folder, words.rpartition("; ")[2]) from None
