"""Run the paper's whole recipe on JNLPBA in TensorFlow 1.14, and print its test scores.

An epoch of the full model takes about ten minutes. Run again, it goes on from the last one.
"""

from absl import flags

from bioner_tf.core.config import FULL_MODEL, VARIANTS, TrainConfig
from experiments import script
from experiments.peers import options, prepare
from experiments.tf1 import driver

FLAGS = flags.FLAGS


def main() -> None:
    splits = prepare.jnlpba_splits()
    is_pretrained = VARIANTS[FLAGS.variant].pretrained_words
    vectors = prepare.corpus_vectors(FLAGS.vectors, splits) if is_pretrained else None
    training = TrainConfig(seed=FLAGS.seed)
    number, best = driver.run_recipe(
        prepare.write_job(driver.JOBS_FOLDER, FLAGS.variant, training, splits, vectors)
    )
    print(f"Word vectors: {vectors.name if vectors else 'random'}")
    print(f"Epoch {number} has the best validation F1, {100 * best.validation.overall.f1:.2f}.")
    print(best.test.table())


if __name__ == "__main__":
    flags.DEFINE_enum("variant", FULL_MODEL, list(VARIANTS), "A row of the paper's Table 2.")
    flags.DEFINE_integer("seed", TrainConfig.seed, "Sets initial values, dropout and batches.")
    options.define_vectors()
    script.run(main)
