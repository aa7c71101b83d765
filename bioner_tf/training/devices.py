"""The devices to train on."""

from typing import Any

from bioner_tf.core.errors import BionerError

STRATEGIES = ("mirrored", "tpu")


def make_strategy(name: str | None) -> Any:
    """The `tf.distribute` strategy of that name, or None for a single device."""
    import tensorflow as tf

    if name not in (None, *STRATEGIES):
        raise BionerError(f"no strategy is named {name!r}; choose from {', '.join(STRATEGIES)}")
    if name != "tpu":
        return tf.distribute.MirroredStrategy() if name else None
    if not tf.config.list_physical_devices("TPU"):
        raise BionerError("TensorFlow sees no TPU; run on a TPU VM, or leave out --strategy")
    # "local" is a TPU VM's own chips; without it the resolver would ask the cloud for one.
    resolver = tf.distribute.cluster_resolver.TPUClusterResolver("local")
    tf.config.experimental_connect_to_cluster(resolver)
    tf.tpu.experimental.initialize_tpu_system(resolver)
    return tf.distribute.TPUStrategy(resolver)
