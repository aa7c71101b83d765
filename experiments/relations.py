"""Train a model's relation head, and measure it.

python -m experiments.relations --lexicon=DIR [--model=pubmed] [--output=DIR] [--nolearn] [--notest]
"""

from absl import flags

from experiments.harness import script
from experiments.release.relation_head import rebuild

flags.DEFINE_string("model", "pubmed", "One with pubmed's labels, not trained on BioRED's dev set.")
flags.DEFINE_string("lexicon", None, "A folder from `bioner lexicon`.", required=True)
flags.DEFINE_string("output", None, "Gets the model with its new head. By default, its own folder.")
flags.DEFINE_bool("learn", True, "Without it, the head is only calibrated anew.")
flags.DEFINE_bool("test", True, "Without it, no test set is scored and no result file written.")

if __name__ == "__main__":
    script.run(rebuild)
