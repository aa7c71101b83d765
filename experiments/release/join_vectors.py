"""Give each biomedical word vector a second half: the same word's general vector, shortened."""

from pathlib import Path

import numpy as np
from absl import flags

from bioner_tf.vectors.tables import WordVectors, format_values, read_vectors, write_vectors
from experiments.harness import script

_ALL_ROWS = 10**9


def join(biomedical: WordVectors, general: WordVectors) -> np.ndarray:
    """The halves have one width and one spread. A word that `general` lacks gets zeros there."""
    directions = general.table - general.table.mean(axis=0)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    _, axes = np.linalg.eigh(directions.T @ directions)
    shortened = directions @ axes[:, ::-1][:, : biomedical.table.shape[1]]
    rows = {word: row for row, word in enumerate(biomedical.words)}
    second = np.zeros_like(biomedical.table)
    second[[rows[word] for word in general.words]] = (
        shortened * biomedical.table.std() / shortened.std()
    )
    return np.hstack([biomedical.table, second])


def main(biomedical: str, general: str, output: str) -> None:
    first = read_vectors(biomedical, (), _ALL_ROWS)
    table = join(first, read_vectors(general, first.words))
    write_vectors(Path(output), zip(first.words, map(format_values, table), strict=True))


if __name__ == "__main__":
    flags.DEFINE_string("biomedical", None, "Its words are the output's.", required=True)
    flags.DEFINE_string("general", None, "A table of general English.", required=True)
    flags.DEFINE_string("output", None, "The vector file to write.", required=True)
    script.run(main)
