"""One input's work: the names of its files, and the receipt that says it is done."""

import dataclasses
import hashlib
import json
import os
import re
from dataclasses import dataclass
from typing import Any

from bioner_tf.bulk import storage
from bioner_tf.bulk.inputs import Input
from bioner_tf.bulk.model import StoredModel
from bioner_tf.data.formats.catalogue import split_name
from bioner_tf.files.stored import check_version

FORMAT_VERSION = 1
RECEIPTS = ".receipts"
# With the hash and a draft's ending, a name stays within 255 bytes.
_LONGEST_STEM_BYTES = 180


@dataclass(frozen=True)
class Receipt:
    tagged: int
    refused: int
    output_bytes: int | None  # None where the input could not be read, and has no output


@dataclass(frozen=True)
class Task:
    input: Input
    folder: str
    model: StoredModel
    format: str | None
    min_score: float

    @property
    def name(self) -> str:
        # A leading dot would hide the file, and Beam reads the others as parts of a pattern.
        stem = re.sub(r"^\.|[*?\[\]\\\n]", "_", split_name(self.input.path)[0])
        stem = os.fsencode(stem)[:_LONGEST_STEM_BYTES].decode(errors="ignore")
        return f"{stem}-{hashlib.sha256(os.fsencode(self.input.path)).hexdigest()[:16]}"

    @property
    def output_path(self) -> str:
        return f"{self.folder}/{self.name}.jsonl"

    @property
    def errors_path(self) -> str:
        return f"{self.folder}/{RECEIPTS}/{self.name}.log"

    @property
    def _receipt_path(self) -> str:
        return f"{self.folder}/{RECEIPTS}/{self.name}.json"

    @property
    def _made_from(self) -> dict[str, Any]:
        """All that decides the output."""
        return {
            "input": dataclasses.asdict(self.input),
            "model_sha256": self.model.sha256,
            "format": self.format,
            "min_score": self.min_score,
        }

    def write_receipt(self, receipt: Receipt) -> None:
        record = {
            "format_version": FORMAT_VERSION,
            "made_from": self._made_from,
            "result": dataclasses.asdict(receipt),
        }
        with storage.atomic_file(self._receipt_path) as file:
            file.write(json.dumps(record, indent=1).encode() + b"\n")

    def read_receipt(self) -> Receipt | None:
        """The receipt, if it is for this very work and the files that it speaks of are there."""
        if not storage.describe(self._receipt_path):
            return None
        try:
            with storage.open_file(self._receipt_path) as file:
                record = json.loads(file.read())
            check_version(record["format_version"], FORMAT_VERSION, self._receipt_path)
            if record["made_from"] != self._made_from:
                return None
            receipt = Receipt(**record["result"])
        except ValueError, KeyError, TypeError:  # Doing the file again mends it.
            return None
        output = storage.describe(self.output_path)
        if receipt.output_bytes != (output and output.size_in_bytes):
            return None
        return None if receipt.refused and not storage.describe(self.errors_path) else receipt

    def is_finished(self) -> bool:
        receipt = self.read_receipt()
        return receipt is not None and receipt.output_bytes is not None

    def discard(self) -> None:
        """Remove what an earlier run made, the output first: it never stands without a receipt."""
        for path in (self.output_path, self._receipt_path, self.errors_path):
            storage.remove(path)
