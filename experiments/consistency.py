"""Measure what the consistency stage does to a model's F1, calibration and repeated strings.

python -m experiments.consistency [--model=pubmed] [--learn]
"""

from absl import flags

from experiments.harness import script
from experiments.release.consistency import check

flags.DEFINE_string("model", "pubmed", "One with pubmed's labels, not trained on BioRED's dev set.")
flags.DEFINE_bool("learn", False, "First rewrite bioner_tf/stages/agreement/learnt.json.")

if __name__ == "__main__":
    script.run(check)
