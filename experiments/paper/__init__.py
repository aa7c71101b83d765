"""The paper's experiments: Table 2, its report, and the comparison with TensorFlow 1.14."""
