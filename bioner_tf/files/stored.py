"""The files that bioner-tf stores: their names, their versions, and damage to them."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable

DEFAULT_MODEL = "jnlpba"
BUNDLED = Path(__file__).parents[1] / "bundled" / DEFAULT_MODEL
BUNDLED_NAMES = (DEFAULT_MODEL, "pubmed")
BUNDLED_MODELS = {name: BUNDLED.with_name(name) for name in BUNDLED_NAMES} | {"bundled": BUNDLED}
MANIFEST, VOCABULARY, WEIGHTS = MODEL_FILES = ("model.json", "vocabulary.json", "weights.npz")
RELATIONS = "relations.npz"  # A part, which only a model that finds relations has.
NOT_A_MODEL = "name a folder that `bioner train` has finished writing, not an export"


def model_folder(model: str | os.PathLike[str] | None) -> Path:
    """The folder that a model's name or path stands for.

    Args:
        model: a folder, a bundled model's name, or None for the default model. A user's own model
            in a folder of such a name comes first.
    """
    if model is None:
        return BUNDLED
    if isinstance(model, str) and not Path(model, MANIFEST).is_file():
        return BUNDLED_MODELS.get(model, Path(model))
    return Path(model)


def bundled_name(folder: Path) -> str | None:
    """The name of the bundled model in `folder`, or None for any other folder."""
    return next((name for name, own in BUNDLED_MODELS.items() if own == folder), None)


def file_sha256(path: str | os.PathLike[str]) -> str:
    """The SHA-256 checksum of the file at `path`, in hexadecimal."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_version(found: int, known: int, path: Path | str) -> None:
    """Refuse the file at `path` if the version `found` in it is above the highest `known`."""
    if found > known:
        raise BionerError(
            f"its format, {found}, is newer than this release; upgrade bioner-tf", path
        )


@contextlib.contextmanager
def reading(path: Path, remedy: str = "copy the model again, or retrain it") -> Iterator[Path]:
    """Report whatever goes wrong in the `with` block as damage to a stored file.

    Args:
        path: the file that the block reads. It is also what the block gets.
        remedy: what the message tells the user to do.
    """
    try:
        yield path
    except FileNotFoundError:
        raise BionerError(f"the file is missing; {remedy}", path) from None
    except BionerError, PermissionError, MemoryError:
        raise
    except Exception as error:  # One wrong byte can make a parser raise almost anything.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        cause = printable(cause.partition("\n")[0][:200])
        raise BionerError(f"the file is damaged ({cause}); {remedy}", path) from None
