"""Train the `best` recipe on JNLPBA, and score it on the corpus's tokens and on running text.

python -m experiments.best --name=no-marks --change=marks_joins=false
"""

from absl import flags

from experiments.harness import script
from experiments.release.best import train_best

flags.DEFINE_string("vectors", None, "A word-vector file. Default: the bundled model's vectors.")
flags.DEFINE_string("name", "best", "Of the run.")
flags.DEFINE_multi_string("change", [], "A setting of the recipe, as NAME=VALUE; seed is one.")
flags.DEFINE_string("output", "runs/best", "Where <name>-<seed>/ and its .json go.")
flags.DEFINE_bool("test", False, "Score the test set too. Only for the finished recipe.")

if __name__ == "__main__":
    script.run(train_best)
