"""The one error that users are meant to see."""

import os


class BionerError(Exception):
    """A fault that the user can mend. Its message is one line: where, what, and the remedy.

    Args:
        message: what is wrong, and the remedy.
        path: the file or folder at fault, if there is one.
        line: the number of the line at fault in that file.
    """

    def __init__(
        self, message: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = [str(part) for part in (path, line) if part is not None]
        super().__init__(f"{':'.join(place)}: {message}" if place else message)


def unwritable(path: str | os.PathLike[str], cause: str | None) -> BionerError:
    """The error for a `path` that cannot be written. `cause` is the system's own words."""
    return BionerError(f"cannot write here ({cause}); mend that, or choose another place", path)
