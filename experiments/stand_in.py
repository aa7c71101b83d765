"""Build the stand-in vectors: the table of spaCy's en_core_web_lg, as GloVe text.

python -m experiments.stand_in --output runs/vectors/stand-in.300d.txt.gz
"""

from absl import flags

from experiments.datasets.stand_in import build
from experiments.harness import script

flags.DEFINE_string("output", None, "The file to write; .gz compresses it.", required=True)

if __name__ == "__main__":
    script.run(build)
