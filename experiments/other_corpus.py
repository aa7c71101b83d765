"""Run `bioner train` with its defaults on another corpus, and record its test score.

python -m experiments.other_corpus --name=ncbi-disease --train=... --dev=... --test=...
"""

from absl import flags

from experiments.harness import script
from experiments.release.other_corpus import score_other_corpus

flags.DEFINE_string(
    "name", None, "Of the corpus; it names the files in runs/corpora/.", required=True
)
for _part in ("train", "dev", "test"):
    flags.DEFINE_string(_part, None, f"The corpus's {_part} file.", required=True)

if __name__ == "__main__":
    script.run(score_other_corpus)
