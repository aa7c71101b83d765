"""The folders that bioner-tf uses without being told."""

import os
from pathlib import Path

import platformdirs

DATA_VARIABLE = "BIONER_DATA"


def cache_folder() -> Path:
    """The user's folder for downloads and for the lexicon. It need not exist."""
    return platformdirs.user_cache_path("bioner-tf")


def data_folder() -> Path | None:
    """The folder of data that the user provides in place of downloads, if there is one."""
    folder = os.environ.get(DATA_VARIABLE)
    return Path(folder).expanduser() if folder else None
