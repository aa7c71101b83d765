"""Check an export against `Tagger`, and its XLA signatures against the packed path.

python -m experiments.check_export --abstracts=one.jsonl,two.jsonl
"""

import sys

from absl import flags

from experiments.checks.export import check_export
from experiments.harness import script

flags.DEFINE_string("model", None, "A model folder. Default: the bundled model.")
flags.DEFINE_list("abstracts", None, "Files to take non-ASCII abstracts from.", required=True)
flags.DEFINE_integer("non_ascii", 2000, "How many of those.", lower_bound=1)
flags.DEFINE_integer("test", None, "Only so many of the JNLPBA test abstracts.", lower_bound=1)
flags.DEFINE_string("python", sys.executable, "The interpreter that loads the export.")
flags.DEFINE_string("output", "runs/export.json", "The result file.")

if __name__ == "__main__":
    script.run(check_export)
