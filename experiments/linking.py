"""Score a model's identifiers with and without the lexicon, or first teach it the names anew.

python -m experiments.linking [--model=pubmed] [--lexicon=DIR] [--learn] [--test]
"""

from absl import flags

from experiments.harness import script
from experiments.release.names.release import release

flags.DEFINE_string("model", "pubmed", "One with pubmed's labels.")
flags.DEFINE_string("lexicon", None, "The standard one. By default, it is the one in your cache.")
flags.DEFINE_bool("learn", False, "First rewrite the model's names.json.gz.")
flags.DEFINE_bool("test", False, "Also score the test sets, and replace the committed result file.")

if __name__ == "__main__":
    script.run(release)
