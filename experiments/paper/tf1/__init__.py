"""The paper's model on the paper's stack: Python 3.6 and TensorFlow 1.14.

`recipe` and `driver` run in the project's own environment; the other modules run in the old one.
"""
