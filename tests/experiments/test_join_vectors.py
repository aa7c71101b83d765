import numpy as np

from bioner_tf.vectors.tables import WordVectors
from experiments.release.join_vectors import join


def test_the_general_half_is_the_leading_components_in_the_right_rows():
    first = np.array([[1], [2], [3], [4], [5]], np.float32)
    general = np.array([[9, 1], [9, -1], [-9, 1], [-9, -1]], np.float32)
    table = join(
        WordVectors(tuple("abcde"), first, "", ""), WordVectors(tuple("eacb"), general, "", "")
    )
    np.testing.assert_array_equal(table[:, :1], first)
    expected = np.array([1, -1, -1, 0, 1]) * first.std()
    np.testing.assert_allclose(table[:, 1] * np.sign(table[0, 1]), expected, atol=1e-5)
