"""Result files: one JSON object for each finished run."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import write_text

FORMAT_VERSION = 2
ROOT = Path(__file__).resolve().parents[2]
COMMITTED = ROOT / "experiments" / "results"

Result = dict[str, Any]


def describe_run(variant: str, commit: str, provenance: Mapping[str, Any]) -> Result:
    """What every training run's result file says, from its model's provenance."""
    return {
        "variant": variant,
        "seed": provenance["train"]["seed"],
        "vectors": provenance["vectors"],
        "commit": commit,
        "config": {key: provenance[key] for key in ("model", "train")},
        "best_epoch": provenance["best_epoch"],
        "epochs": provenance["epochs"],
    }


def write_result(path: Path, result: Result) -> None:
    """A key a line, so that the long lists stay out of the way."""
    fields = {"format_version": FORMAT_VERSION, **result}
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items())
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def conclude_check(path: str, result: Result, failed: Sequence[str]) -> None:
    """Write and print a check's result, and then fail if any part of it did."""
    result = result | {"passed": not failed}
    write_result(Path(path), result)
    print(json.dumps(result, indent=1))
    if failed:
        raise BionerError(f"the check failed on {', '.join(failed)}", path)


def read_result(path: Path) -> Result:
    try:
        result = json.loads(path.read_bytes())
        version = result["format_version"]
    except ValueError, KeyError, TypeError:
        raise BionerError("this is not a whole result file; delete it and rerun", path) from None
    if version > FORMAT_VERSION:
        raise BionerError(f"its format, {version}, is newer than this checkout; update it", path)
    return result


def current_commit() -> str:
    """The commit that is checked out, marked `-dirty` where tracked files differ from it."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    described = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    return described.stdout.strip() or "unknown"
