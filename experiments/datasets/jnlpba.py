"""The files of the JNLPBA 2004 shared task."""

import hashlib
from pathlib import Path
from typing import Literal

from bioner_tf.core.config import recipe
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs
from bioner_tf.files.stored import file_sha256
from bioner_tf.training.sampling import hold_out
from experiments.datasets import downloads
from experiments.datasets.downloads import DATA_VARIABLE, Download

_PUBLISHER = "http://www.nactem.ac.uk/GENIA/current/Shared-tasks/JNLPBA"
# The checksums are those of the copies in github.com/wolfe-pack/wolfe.
TRAIN_ARCHIVE = Download(
    f"{_PUBLISHER}/Train/Genia4ERtraining.tar.gz",
    "425689a68128b4ebc4f6a968eb0d3123f54481945de14ff139265beee65119e9",
)
TEST_ARCHIVE = Download(
    f"{_PUBLISHER}/Evaluation/Genia4ERtest.tar.gz",
    "f85c3dad6890300ff312fab5e66253767cb2040bd780959b3bb830f03a4b6a12",
)

_TEXT_COMMIT = "4455122de861c6e448e2e8c7f19ef8f49dbc32b2"
# GitHub does not promise the same archive twice, so the unpacked files are checked instead.
TEXT_ARCHIVE = Download(f"https://github.com/spyysalo/jnlpba/archive/{_TEXT_COMMIT}.tar.gz", None)
TEXT_SHA256 = {
    "train": "35de65e32677a5934709898733f9a08883b09314a426f3d65af10aaa2282177f",
    "test": "53218d3401512209841a8330428e3409d7dff458761017e616579e5c2fcb5058",
}


def train_file() -> Path:
    """The 2,000 training abstracts in IOB2, with a line that opens each abstract."""
    return _member(TRAIN_ARCHIVE, "Genia4ERtask2.iob2")


def test_file() -> Path:
    """The 404 test abstracts, in the same form."""
    return _member(TEST_ARCHIVE, "Genia4EReval2.iob2")


def official_scorer() -> Path | None:
    """The task's Perl scorer, which comes with the training set, if it is on disk."""
    data = downloads.data_folder()
    script = (data / "jnlpba" if data else downloads.unpacked_folder(TRAIN_ARCHIVE)) / "evalIOB2.pl"
    return script if script.is_file() else None


def text_folder(part: Literal["train", "test"]) -> Path:
    """The same abstracts as running text, in a folder of brat files."""
    place = f"jnlpba-text/{part}.tar.gz"
    advice = f"pack the folder standoff/{part} of {TEXT_ARCHIVE.url} as ${DATA_VARIABLE}/{place}"
    archive = downloads.provided(place, advice)
    if archive is None:
        return _downloaded_text(part, advice)
    # Named by content, so that a replaced archive is unpacked anew.
    unpacked = downloads.cache_folder() / f"jnlpba-text-{file_sha256(archive)[:16]}"
    downloads.unpack(archive, unpacked)
    if not (unpacked / part).is_dir():
        raise BionerError(f"the archive has no folder {part} at its top; {advice}", archive)
    return unpacked / part


def token_split() -> tuple[list[Document], list[Document]]:
    """The abstracts to train on and to validate on, as the `best` recipe divides them."""
    return hold_out(in_order(), recipe("best")[1].validation_share)


def text_split() -> tuple[list[Document], list[Document]]:
    """The same abstracts as `token_split` gives, as running text."""
    return hold_out(list(read_inputs(text_folder("train"))), recipe("best")[1].validation_share)


def in_order() -> list[Document]:
    """The training abstracts in the order of the running text's files, so that both split alike."""
    return sorted(read_inputs(train_file()), key=lambda document: document.id)


def _downloaded_text(part: str, advice: str) -> Path:
    unpacked = downloads.download_folder(TEXT_ARCHIVE, advice)
    folder = unpacked / f"jnlpba-{_TEXT_COMMIT}" / "standoff" / part
    digest = hashlib.sha256()
    for file in sorted(folder.glob("[!.]*")):
        digest.update(file.name.encode() + b"\0" + file.read_bytes() + b"\0")
    if digest.hexdigest() != TEXT_SHA256[part]:
        message = f"the files of standoff/{part} differ from the published ones"
        raise BionerError(f"{message}; delete this folder and try again", unpacked)
    return folder


def _member(archive: Download, name: str) -> Path:
    advice = f"unpack {archive.url} into ${DATA_VARIABLE}/jnlpba"
    return (
        downloads.provided(f"jnlpba/{name}", advice)
        or downloads.download_folder(archive, advice) / name
    )
