"""Score the abbreviation stage on the Ab3P corpus, or learn its weights anew.

python -m experiments.abbreviations [--learn]
"""

from absl import flags

from experiments.harness import script
from experiments.release import abbreviation_examples, abbreviation_weights

flags.DEFINE_bool("learn", False, "Rewrite bioner_tf/stages/definitions/learnt.json instead.")


def main(learn: bool) -> None:
    if learn:
        abbreviation_weights.learn(abbreviation_examples.unlabelled_texts())
    else:
        abbreviation_weights.score_ab3p()


if __name__ == "__main__":
    script.run(main)
