"""Score Table 2's trained models again with other decoding, and on known and unknown words apart.

python -m experiments.diagnose --models="runs/table2/FOLDER/blstm-1 ..."
"""

from absl import flags

from experiments.harness import script
from experiments.paper.diagnose import diagnose

flags.DEFINE_spaceseplist("models", None, "Model folders of `make reproduce`.", required=True)

if __name__ == "__main__":
    script.run(diagnose)
