"""The whole recipe in TensorFlow 1.14."""

from bioner_tf.core.config import VARIANTS, TrainConfig
from experiments.paper.tf1 import driver
from experiments.peers import prepare


def print_scores(variant: str, seed: int, vectors: str | None) -> None:
    """The arguments are the flags of `experiments.tf1`."""
    splits = prepare.jnlpba_splits()
    is_pretrained = VARIANTS[variant].pretrained_words
    table = prepare.corpus_vectors(vectors, splits) if is_pretrained else None
    training = TrainConfig(seed=seed)
    number, best = driver.run_recipe(
        prepare.write_job(driver.JOBS_FOLDER, variant, training, splits, table)
    )
    print(f"Word vectors: {table.name if table else 'random'}")
    print(f"Epoch {number} has the best validation F1, {100 * best.validation.overall.f1:.2f}.")
    print(best.test.table())
