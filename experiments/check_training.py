"""Kill `bioner train` at random moments, and compare its model with an unbroken run's.

python -m experiments.check_training --train=corpus.conll
"""

from absl import flags

from experiments.checks.training import check_training
from experiments.harness import script

flags.DEFINE_string("train", None, "An annotated corpus; a small one is enough.", required=True)
flags.DEFINE_integer("epochs", 6, "Of each run.", lower_bound=1)
flags.DEFINE_integer("kills", 5, "How often the second run is killed.", lower_bound=1)
flags.DEFINE_integer("seed", 0, "Of the moments of the kills.")
flags.DEFINE_string("output", "runs/training-kills.json", "The result file.")

if __name__ == "__main__":
    script.run(check_training)
