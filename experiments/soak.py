"""Load a server with many clients, a tenth of their requests bad, and check every answer.

python -m experiments.soak --seconds=120 --clients=32
"""

from absl import flags

from experiments.checks.soak import soak
from experiments.harness import script

flags.DEFINE_string("model", None, "A model folder or an export. Default: the bundled model.")
flags.DEFINE_list("inputs", None, "Files of texts. Default: the JNLPBA test abstracts.")
flags.DEFINE_integer("texts", 200, "How many of those texts to draw from.", lower_bound=2)
flags.DEFINE_integer("clients", 32, "Each has one request open.", lower_bound=1, upper_bound=256)
flags.DEFINE_integer("seconds", 120, "How long they go on.", lower_bound=1)
flags.DEFINE_integer("requests", 10_000, "The most that one client sends.", lower_bound=1)
flags.DEFINE_string("output", "runs/soak.json", "The result file.")

if __name__ == "__main__":
    script.run(soak)
