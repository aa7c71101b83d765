"""File formats, tag schemes and scores. Nothing here imports TensorFlow."""
