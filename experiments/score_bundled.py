"""Score the bundled model on JNLPBA's raw test abstracts: F1, Greek spellings and calibration."""

from experiments.harness import script
from experiments.release.score_bundled import score_bundled

if __name__ == "__main__":
    script.run(score_bundled)
