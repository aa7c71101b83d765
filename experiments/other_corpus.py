"""Run `bioner train` with its defaults on another corpus, and record its test score.

python -m experiments.other_corpus --name=ncbi-disease --train=... --dev=... --test=...
"""

import json
import subprocess
from pathlib import Path

from absl import flags

from bioner_tf.core.errors import BionerError
from experiments import results, script

FLAGS = flags.FLAGS
flags.DEFINE_string(
    "name", None, "Of the corpus; it names the files in runs/corpora/.", required=True
)
for _part in ("train", "dev", "test"):
    flags.DEFINE_string(_part, None, f"The corpus's {_part} file.", required=True)


def _bioner(*arguments: str) -> bytes:
    done = subprocess.run([*script.BIONER, *arguments], stdout=subprocess.PIPE)
    if done.returncode:
        raise BionerError(f"`bioner {arguments[0]}` failed; see above")
    return done.stdout


def main() -> None:
    commit, folder = results.current_commit(), Path("runs", "corpora", FLAGS.name)
    _bioner("train", f"--train={FLAGS.train}", f"--dev={FLAGS.dev}", f"--output={folder}")
    test = json.loads(_bioner("evaluate", f"--model={folder}", FLAGS.test, "--json"))
    provenance = json.loads((folder / "model.json").read_bytes())["provenance"]
    result = results.describe_run(FLAGS.name, commit, provenance) | {"test": test}
    results.write_result(folder.with_name(f"{FLAGS.name}-{result['seed']}.json"), result)
    print(f"{FLAGS.name}: test F1 {100 * test['overall']['f1']:.2f}")


if __name__ == "__main__":
    script.run(main)
