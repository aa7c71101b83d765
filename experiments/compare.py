"""Run the comparisons with TensorFlow 1.14 and tensorflow-addons; fail if one does not hold.

Each stage keeps its result under runs/compare/. Once all three are there and hold, they replace
the committed results and docs/comparison.md.
"""

from absl import flags

from experiments.harness import script
from experiments.paper.compare.stages import STAGES, compare
from experiments.peers import options

options.define_vectors()
options.define_choices("stages", list(STAGES))
flags.DEFINE_integer(
    "sentences",
    None,
    "Try only `function`, on so many test sentences; keep nothing.",
    lower_bound=1,
)

if __name__ == "__main__":
    script.run(compare)
