"""Put a trained model in the package."""

import shutil
from pathlib import Path

from absl import flags

from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import atomic_path
from bioner_tf.files.parts import model_files
from bioner_tf.files.stored import BUNDLED_MODELS, BUNDLED_NAMES, DEFAULT_MODEL, MANIFEST
from experiments.harness import script

# Of all the bundled models together.
MAX_BYTES = 60_000_000


def bundle(model: str, name: str = DEFAULT_MODEL) -> None:
    """Replace the files of the bundled model `name` by those of the folder `model`."""
    manifest, target = Path(model, MANIFEST), BUNDLED_MODELS[name]
    names = model_files(manifest.read_bytes(), manifest)
    others = [
        f for other in BUNDLED_NAMES if other != name for f in BUNDLED_MODELS[other].glob("*")
    ]
    size = sum(file.stat().st_size for file in (*others, *map(manifest.with_name, names)))
    if size > MAX_BYTES:
        raise BionerError(f"{size:,} bytes in all is too large to ship; keep fewer words", model)
    for own in names:
        with atomic_path(target / own) as draft:
            shutil.copyfile(manifest.with_name(own), draft)
    for file in list(target.iterdir()):
        if file.name not in names:  # What a later stage had learnt for the earlier weights.
            file.unlink()


if __name__ == "__main__":
    flags.DEFINE_string("model", None, "A model folder.", required=True)
    flags.DEFINE_enum("name", DEFAULT_MODEL, BUNDLED_NAMES, "The bundled model to replace.")
    script.run(bundle)
