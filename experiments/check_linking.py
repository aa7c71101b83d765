"""Time the later stages against tagging alone, and the lexicon's build, opening and memory.

python -m experiments.check_linking --abstracts=FILE,... [--lexicon=DIR]
"""

from absl import flags

from experiments.checks.linking import check_linking
from experiments.harness import script

flags.DEFINE_string("model", "pubmed", "One that has learnt names.")
flags.DEFINE_list("abstracts", None, "Files of texts that it has not learnt from.", required=True)
flags.DEFINE_integer("count", 10_000, "How many of them are tagged.", lower_bound=1)
flags.DEFINE_string("lexicon", None, "Use this one, instead of timing a build of the standard one.")
flags.DEFINE_string("output", "runs/linking.json", "The result file.")

if __name__ == "__main__":
    script.run(check_linking)
