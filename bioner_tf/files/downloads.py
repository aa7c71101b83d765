"""Fetch a file over HTTP, with progress, going on where an earlier try broke off."""

import contextlib
import os
from email.utils import formatdate, parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path

import filelock
import requests
import urllib3

from bioner_tf.core.errors import BionerError
from bioner_tf.core.progress import progress_bars
from bioner_tf.files.drafts import flush_to_disk, writing
from bioner_tf.files.output import make_folder
from bioner_tf.files.stored import file_sha256

_CONNECT_SECONDS, _READ_SECONDS = 5, 30
_CHUNK = 1 << 16
# A connection that breaks is taken up again this often, as long as it brought something new.
_TRIES = 5


class DownloadError(BionerError):
    """A download failed.

    Args:
        cause: why, in a few words.
        url: the address.
        status: the server's answer, if it refused.
    """

    def __init__(self, cause: str, url: str, status: int | None = None) -> None:
        super().__init__(f"{cause}; try again", url)
        self.cause, self.status = cause, status


def download(url: str, path: Path, sha256: str | None = None, refresh: bool = False) -> Path:
    """Fetch a file, which gets its name only once it is whole.

    Args:
        url: its address.
        path: where it goes. Until then, it is kept in a hidden folder beside this.
        sha256: its checksum, if that is known.
        refresh: where the file is already there, ask the server whether it has a newer one.
    """
    unfinished = path.parent / ".unfinished"
    make_folder(unfinished)
    with filelock.FileLock(unfinished / f"{path.name}.lock"):
        if path.exists() and not refresh:
            return path
        part = unfinished / path.name
        with writing(part, known_as=path):
            if not _fetch_with_retries(url, part, path):
                return path
        if sha256 and file_sha256(part) != sha256:
            part.unlink()
            raise DownloadError(f"the download does not have the SHA-256 checksum {sha256}", url)
        part.replace(path)
    return path


def _fetch_with_retries(url: str, part: Path, path: Path) -> bool:
    for _ in range(_TRIES):
        before = _size(part)
        try:
            return _fetch(url, part, path)
        except urllib3.exceptions.HTTPError:
            if _size(part) <= before:
                break
        except requests.RequestException:
            raise DownloadError("the server cannot be reached", url) from None
    raise DownloadError("the download was cut off", url)


def _fetch(url: str, part: Path, path: Path) -> bool:
    """Complete `part`. False means that `path` is still the newest."""
    # The server's name for the edition that `part` is the start of.
    edition = part.with_name(f"{part.name}.edition")
    headers = {"Accept-Encoding": "identity"}
    if _size(part) and _size(edition):
        headers |= {"Range": f"bytes={_size(part)}-", "If-Range": edition.read_text()}
    elif path.exists():
        headers["If-Modified-Since"] = formatdate(path.stat().st_mtime, usegmt=True)
    timeout = _CONNECT_SECONDS, _READ_SECONDS
    with requests.get(url, headers=headers, stream=True, timeout=timeout) as answer:
        status = answer.status_code
        if status == HTTPStatus.NOT_MODIFIED and path.exists():
            return False
        goes_on = answer.headers.get("Content-Range", "").startswith(f"bytes {_size(part)}-")
        is_partial = status in (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.RANGE_NOT_SATISFIABLE)
        if is_partial and not goes_on and "Range" in headers:
            part.unlink()
            return _fetch(url, part, path)
        if status != HTTPStatus.OK and not goes_on:
            raise DownloadError(f"the server answered with {status} {answer.reason}", url, status)
        modified, tag = answer.headers.get("Last-Modified", ""), answer.headers.get("ETag", "")
        with part.open("ab" if goes_on else "wb") as file, progress_bars() as bars:
            edition.write_text(tag if tag.startswith('"') else modified)
            length = answer.headers.get("Content-Length", "")
            total = file.tell() + int(length) if length.isdecimal() else None
            task = bars.add_task(f"downloading {path.name}", total=total, completed=file.tell())
            # Where the connection breaks, `read1` has handed over all that arrived.
            while chunk := answer.raw.read1(_CHUNK, decode_content=False):
                file.write(chunk)
                bars.advance(task, len(chunk))
            flush_to_disk(file)
    edition.unlink()
    with contextlib.suppress(ValueError):
        os.utime(part, (parsedate_to_datetime(modified).timestamp(),) * 2)
    return True


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
