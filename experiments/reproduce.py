"""Run Table 2's variants and seeds, one run a core, and draw the table. Run again, it resumes."""

from absl import flags

from bioner_tf.core.config import VARIANTS
from experiments.harness import script
from experiments.paper.published import RUNS
from experiments.paper.reproduce import define_flags, main

if __name__ == "__main__":
    define_flags(RUNS, "runs/table2")
    flags.DEFINE_spaceseplist("variants", list(VARIANTS), "Rows of Table 2.", comma_compat=True)
    flags.DEFINE_string("vectors", None, "A word-vector file. Default: download glove.840B.300d.")
    script.run(main)
