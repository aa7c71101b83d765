"""Where an export's files lie: TensorFlow Serving's folder of numbered versions."""

from pathlib import Path

FORMAT_VERSION = 2
GRAPH = "saved_model.pb"
MANIFEST = "assets.extra/bioner.json"
WARM_UP = "assets.extra/tf_serving_warmup_requests"


def version_number(path: Path) -> int | None:
    """The number that is the name of `path`, or None if its name is no number."""
    return int(path.name) if path.name.isascii() and path.name.isdigit() else None


def versions(base: Path) -> dict[int, Path]:
    """The numbered folders in `base`, by their numbers."""
    children = base.iterdir() if base.is_dir() else ()
    return {number: path for path in children if (number := version_number(path)) is not None}


def find_export(folder: Path) -> Path | None:
    """`folder` itself if it is one version of an export, or else its highest version, if any."""
    numbered = versions(folder)
    candidates = [folder, *(numbered[number] for number in sorted(numbered, reverse=True))]
    return next((path for path in candidates if (path / GRAPH).is_file()), None)
