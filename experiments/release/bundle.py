"""Put a trained model in the package."""

import shutil
from pathlib import Path

from absl import flags

from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import atomic_path
from bioner_tf.files.stored import BUNDLED, MODEL_FILES
from experiments.harness import script

_MAX_BYTES = 40_000_000


def bundle(model: str) -> None:
    """Replace the bundled model's files by those of the folder `model`."""
    files = [Path(model, name) for name in MODEL_FILES]
    if (size := sum(file.stat().st_size for file in files)) > _MAX_BYTES:
        raise BionerError(f"{size:,} bytes is too large to ship; keep fewer words", model)
    for file in files:
        with atomic_path(BUNDLED / file.name) as draft:
            shutil.copyfile(file, draft)


if __name__ == "__main__":
    flags.DEFINE_string("model", None, "A model folder.", required=True)
    script.run(bundle)
