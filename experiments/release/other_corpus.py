"""The default recipe's test score on a corpus other than JNLPBA."""

import json
import subprocess
from pathlib import Path

from bioner_tf.core.errors import BionerError
from experiments.harness import results, script


def _bioner(*arguments: str) -> bytes:
    done = subprocess.run([*script.BIONER, *arguments], stdout=subprocess.PIPE)
    if done.returncode:
        raise BionerError(f"`bioner {arguments[0]}` failed; see above")
    return done.stdout


def score_other_corpus(name: str, train: str, dev: str, test: str) -> None:
    """The arguments are the flags of `experiments.other_corpus`."""
    commit, folder = results.current_commit(), Path("runs", "corpora", name)
    _bioner("train", f"--train={train}", f"--dev={dev}", f"--output={folder}")
    scores = json.loads(_bioner("evaluate", f"--model={folder}", test, "--json"))
    provenance = json.loads((folder / "model.json").read_bytes())["provenance"]
    result = results.describe_run(name, commit, provenance) | {"test": scores}
    results.write_result(folder.with_name(f"{name}-{result['seed']}.json"), result)
    print(f"{name}: test F1 {100 * scores['overall']['f1']:.2f}")
