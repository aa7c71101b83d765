"""Measure `bioner bulk` beside `bioner tag`: speed, entities, memory, and resuming after kills.

python -m experiments.check_bulk --inputs=abstracts/
"""

from absl import flags

from experiments.checks.bulk import check_bulk
from experiments.harness import script

flags.DEFINE_list("inputs", None, "Files or folders of abstracts.", required=True)
flags.DEFINE_integer("workers", 2, "Of `bioner bulk`.", lower_bound=1)
flags.DEFINE_integer("repeats", 3, "Timed runs of each command; the best counts.", lower_bound=1)
# Fewer would not fill the batches in flight, and memory would grow for that reason alone.
flags.DEFINE_integer("documents", 3000, "In each file of the smaller memory run.", lower_bound=1)
flags.DEFINE_integer("kills", 5, "How often the last job is killed.", lower_bound=1)
flags.DEFINE_integer("seed", 0, "Of the moments of the kills.")
flags.DEFINE_string("output", "runs/bulk.json", "The result file.")

if __name__ == "__main__":
    script.run(check_bulk)
