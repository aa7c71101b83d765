"""Where published data comes from: the folder that BIONER_DATA names, or one download."""

import tarfile
import zlib
from pathlib import Path
from typing import NamedTuple

from bioner_tf.core.errors import BionerError
from bioner_tf.files import downloads
from bioner_tf.files.output import atomic_path
from bioner_tf.files.places import DATA_VARIABLE, cache_folder, data_folder


class Download(NamedTuple):
    url: str
    sha256: str | None

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


# torchtext records this checksum for this address. The mirrors' bytes may differ.
GLOVE = Download(
    "https://nlp.stanford.edu/data/glove.840B.300d.zip",
    "c06db255e65095393609f19a4cfca20bf3a71e20cc53e892aafa490347e3849f",
)


def glove_file() -> Path:
    """Stanford's glove.840B.300d.zip, which is 2 GB."""
    place = f"vectors/{GLOVE.name}"
    advice = f"save {GLOVE.url} as ${DATA_VARIABLE}/{place}"
    return provided(place, advice) or download(GLOVE, advice)


def provided(place: str, advice: str) -> Path | None:
    """The file at `place` in the user's data folder. Whoever names one gets no downloads."""
    folder = data_folder()
    if folder is None:
        return None
    if not (folder / place).is_file():
        message = f"no such file; {advice}, or unset {DATA_VARIABLE} to have it downloaded"
        raise BionerError(message, folder / place)
    return folder / place


def download(source: Download, advice: str) -> Path:
    """The file in the cache. It gets its name there only once it is whole and checked."""
    try:
        return downloads.download(source.url, cache_folder() / source.name, source.sha256)
    except downloads.DownloadError as error:
        message = f"{error.cause}; try again, or set {DATA_VARIABLE} to a folder and {advice}"
        raise BionerError(message, source.name) from None


def unpacked_folder(source: Download) -> Path:
    return cache_folder() / source.name.removesuffix(".tar.gz")


def download_folder(source: Download, advice: str) -> Path:
    """The contents of a .tar.gz file, in the cache."""
    folder = unpacked_folder(source)
    if not folder.is_dir():
        unpack(download(source, advice), folder)
    return folder


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a .tar.gz file as `folder`, once. The folder appears whole or not at all."""
    if folder.is_dir():
        return
    try:
        with atomic_path(folder) as draft, tarfile.open(archive) as members:
            members.extractall(draft, filter="data")
    except tarfile.TarError, EOFError, zlib.error:
        message = "the archive is cut off or damaged; delete it and get it again"
        raise BionerError(message, archive) from None
    except BionerError:
        if not folder.is_dir():  # Otherwise another process was quicker.
            raise
