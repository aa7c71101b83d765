"""Run Table 2's variants and seeds, one run a core, and draw the table. Run again, it resumes."""

from absl import flags

from bioner_tf.core.config import VARIANTS
from experiments.harness import script
from experiments.paper.queue import Options
from experiments.paper.reproduce import reproduce
from experiments.peers.options import define_vectors

Options.define("runs/table2")
define_vectors()
flags.DEFINE_spaceseplist("variants", list(VARIANTS), "Rows of Table 2.", comma_compat=True)

if __name__ == "__main__":
    script.run(lambda variants, vectors: reproduce(Options.from_flags(), variants, vectors))
