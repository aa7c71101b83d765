"""Make a model folder of each student, score them all, and bundle the best one on the dev set."""

import dataclasses
import hashlib
import importlib.metadata
import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from absl import flags

from bioner_tf.core.config import recipe
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.core.stage_names import ABBREVIATIONS, CONSISTENCY
from bioner_tf.files.arrays import read_arrays
from bioner_tf.files.stored import BUNDLED_NAMES
from experiments.datasets import annotated, jnlpba
from experiments.harness import results, script
from experiments.release import score_bundled
from experiments.release.bundle import bundle
from experiments.release.pubmed import figures as score_pubmed
from experiments.release.scores import scores_of, tagged

if TYPE_CHECKING:
    from bioner_tf.model.model import Model

logger = logging.getLogger("bioner_tf.teaching")

_STAGES = {"pubmed": (ABBREVIATIONS, CONSISTENCY)}
_TEST_FIGURES = {"jnlpba": score_bundled.figures, "pubmed": score_pubmed.figures}


def student_model(path: Path, dev: list[Document]) -> Model:
    """The student in the file at `path`, calibrated on the `dev` documents."""
    from bioner_tf.model.folder import assign_weights, load_model
    from bioner_tf.model.model import Model
    from bioner_tf.model.network import Network
    from bioner_tf.text.lookup import Vocabulary
    from bioner_tf.training.calibration import calibrate
    from bioner_tf.training.sentences import cut_documents

    weights = read_arrays(path)
    notes = json.loads(weights["notes"].tobytes())
    names, settings = notes["vocabulary"], notes["teaching"]["settings"]
    shape, config = recipe("best")
    sizes = {name: settings[name] for name in ("char_dim", "char_units", "word_units")}
    network = Network(
        dataclasses.replace(shape, word_dim=weights["word_table"].shape[1], **sizes),
        vocabulary := Vocabulary(
            *(tuple(names["words"]), names["characters"], tuple(names["labels"])),
            lower_case=True,
            marks_joins=settings["gold_copies"] > 0,
        ),
    )
    assign_weights(network, weights)
    if source := settings["vectors_of"]:
        vectors = load_model(results.ROOT / source).provenance["vectors"]
    else:
        digest = hashlib.sha256(weights["word_table"].tobytes()).hexdigest()
        vectors = {"name": f"{path.stem.partition('-')[0]}'s own", "sha256": digest}
    provenance = {
        "release": importlib.metadata.version("bioner-tf"),
        "vectors": vectors,
        "teaching": notes["teaching"],
    }
    model = Model(network, vocabulary, provenance=provenance)
    sentences = [s for cut in cut_documents(dev, config, True) for s in cut.sentences]
    return dataclasses.replace(model, calibration=calibrate(model, sentences))


def adopt(model: str, folder: str, test: bool) -> None:
    """The arguments are this script's flags."""
    if not (students := sorted(Path(folder).glob(f"{model}-[0-9]*.npz"))):
        raise BionerError(f"no student of {model} is here; run `make teach`", folder)
    dev = annotated.read("biored", "dev") if model == "pubmed" else jnlpba.text_split()[1]
    start_tensorflow()
    from bioner_tf.model.folder import save_model
    from bioner_tf.tagger import Tagger

    dev_f1 = {}
    for path in students:
        student = dataclasses.replace(student_model(path, dev), stages=_STAGES.get(model, ()))
        save_model(student, own := path.with_suffix(""))
        tagger = Tagger(student)
        result = {"commit": results.current_commit(), **student.provenance}
        result["dev"] = scores_of(tagged(tagger, dev))
        dev_f1[own] = result["dev"]["overall"]["f1"]
        logger.info("%s: dev F1 %.2f", own, 100 * dev_f1[own])
        if test:
            result |= _TEST_FIGURES[model](tagger)
            results.write_result(results.COMMITTED / "taught" / f"{path.stem}.json", result)
    if test:
        bundle(str(max(dev_f1, key=dev_f1.__getitem__)), model)


if __name__ == "__main__":
    flags.DEFINE_enum("model", None, BUNDLED_NAMES, "Whose students.", required=True)
    flags.DEFINE_string("folder", "runs/teaching", "Has the students, and gets their folders.")
    flags.DEFINE_bool("test", True, "Without it, only the dev set is scored and nothing bundled.")
    script.run(adopt)
