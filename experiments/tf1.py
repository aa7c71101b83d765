"""Run the paper's whole recipe on JNLPBA in TensorFlow 1.14, and print its test scores.

An epoch of the full model takes about ten minutes. Run again, it goes on from the last one.
"""

from absl import flags

from bioner_tf.core.config import FULL_MODEL, VARIANTS, TrainConfig
from experiments.harness import script
from experiments.paper.tf1.recipe import print_scores
from experiments.peers import options

flags.DEFINE_enum("variant", FULL_MODEL, list(VARIANTS), "A row of the paper's Table 2.")
flags.DEFINE_integer("seed", TrainConfig.seed, "Sets initial values, dropout and batches.")
options.define_vectors()

if __name__ == "__main__":
    script.run(print_scores)
