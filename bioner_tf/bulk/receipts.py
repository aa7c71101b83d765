"""The files that the job keeps for one input, with the receipt that says how they were made."""

import hashlib
import json
import os
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from bioner_tf.bulk import storage
from bioner_tf.bulk.inputs import Input
from bioner_tf.data.formats.catalogue import split_name
from bioner_tf.files import migrations
from bioner_tf.files.output import refuse_read_only
from bioner_tf.files.stored import check_version

FORMAT_VERSION = 3
RECEIPTS = ".receipts"
OUTDATED = ".outdated"
# With the hash and a draft's ending, a name stays within 255 bytes.
_LONGEST_STEM_BYTES = 180


@dataclass(frozen=True)
class Receipt:
    """The record of one input's work.

    Args:
        input: the input as it was then.
        settings: all else that decided the output, such as the model's checksum.
        tagged: the number of documents in the output.
        refused: the number of lines in the input's log of refusals.
        output_bytes: the output's size, or None if the input could not be read.
        left_out: the keys of the PubMed citations that the output omits, since they are outdated.
    """

    input: Input
    settings: dict[str, Any]
    tagged: int
    refused: int
    output_bytes: int | None
    left_out: Sequence[int] = ()


@dataclass(frozen=True)
class OutputFiles:
    """The paths of one input's output, receipt and refusals.

    Args:
        folder: the job's output folder.
        name: the stem that these files share.
    """

    folder: str
    name: str

    @classmethod
    def of(cls, input_path: str, folder: str) -> Self:
        """The files in `folder` for the input at the absolute `input_path`."""
        # A leading dot would hide the file, and Beam reads the others as parts of a pattern.
        stem = re.sub(r"^\.|[*?\[\]\\\n]", "_", split_name(input_path)[0])
        stem = os.fsencode(stem)[:_LONGEST_STEM_BYTES].decode(errors="ignore")
        return cls(folder, f"{stem}-{hashlib.sha256(os.fsencode(input_path)).hexdigest()[:16]}")

    @property
    def output(self) -> str:
        """The tagged documents."""
        return f"{self.folder}/{self.name}.jsonl"

    @property
    def outdated(self) -> str:
        """Where the output is kept once its input has changed or gone."""
        return f"{self.folder}/{OUTDATED}/{self.name}.jsonl"

    @property
    def refusals(self) -> str:
        """The log of the records that were refused."""
        return f"{self.folder}/{RECEIPTS}/{self.name}.log"

    @property
    def citations(self) -> str:
        """Where the list of a PubMed file's PMIDs is kept."""
        return f"{self.folder}/{RECEIPTS}/{self.name}.pmids"

    @property
    def receipt(self) -> str:
        """The stored `Receipt`."""
        return f"{self.folder}/{RECEIPTS}/{self.name}.json"

    def write_receipt(self, receipt: Receipt) -> None:
        """Store `receipt`. One that a power cut damages only has its input tagged again."""
        result: dict[str, Any] = vars(receipt) | {"left_out": list(receipt.left_out)}
        made_from = {"input": vars(result.pop("input")), **result.pop("settings")}
        record = {"format_version": FORMAT_VERSION, "made_from": made_from, "result": result}
        with storage.atomic_file(self.receipt, is_durable=False) as file:
            file.write(json.dumps(record).encode() + b"\n")

    def read_receipt(self) -> Receipt | None:
        """The stored receipt, or None if it is missing or damaged."""
        if not storage.describe(self.receipt):
            return None
        try:
            with storage.open_file(self.receipt) as file:
                record = json.loads(file.read())
            check_version(record["format_version"], FORMAT_VERSION, self.receipt)
            record = migrations.bulk_receipt(record)
            settings = dict(record["made_from"])
            # An array, since all of PubMed's receipts together list millions.
            result = record["result"] | {"left_out": array("q", record["result"]["left_out"])}
            return Receipt(Input(**settings.pop("input")), settings, **result)
        except ValueError, KeyError, TypeError, AttributeError:
            return None

    def agree_with(self, receipt: Receipt) -> bool:
        """Whether the files that `receipt` speaks of are there, and the output has its size."""
        output = storage.describe(self.output)
        if receipt.output_bytes != (output and output.size_in_bytes):
            return False
        return not receipt.refused or storage.describe(self.refusals) is not None

    def refuse_read_only(self) -> None:
        """Stop the job if the user has protected the output, also where it was moved aside."""
        if storage.is_local(self.output):
            refuse_read_only(Path(self.output))
            refuse_read_only(Path(self.outdated))

    def discard(self) -> None:
        """Remove an earlier run's files, the output first, so that none is without a receipt."""
        if storage.describe(self.receipt) or storage.describe(self.output):
            self.refuse_read_only()
            for path in (self.output, self.receipt, self.refusals):
                storage.remove(path)
