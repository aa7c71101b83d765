"""Fuzz the readers and the tokeniser, and fail on any finding.

python -m experiments.fuzz --seconds=5 --targets=jsonl,conll

A target stops at its first finding, whose smallest input is saved under runs/fuzz/.
"""

from absl import flags

from experiments.checks.fuzz.campaign import fuzz
from experiments.checks.fuzz.targets import NAMES
from experiments.harness import script

flags.DEFINE_float("seconds", 30, "CPU time for each target.", lower_bound=0)
flags.DEFINE_list("targets", list(NAMES), "What to fuzz.")
flags.DEFINE_integer("seed", 0, "Another seed gives other inputs.")
flags.DEFINE_string("samples", None, "More files to mutate, in a subfolder for each target.")
flags.DEFINE_string("output", "runs/fuzz.json", "The result file.")
flags.register_validator("targets", lambda names: set(names) <= set(NAMES), f"choose from {NAMES}")

if __name__ == "__main__":
    script.run(fuzz)
