"""The one error that users are meant to see."""

import os


class BionerError(Exception):
    """A fault that the user can mend. Its message is one line: where, what, and the remedy."""

    def __init__(
        self, message: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = [str(part) for part in (path, line) if part is not None]
        super().__init__(f"{':'.join(place)}: {message}" if place else message)


def unwritable(path: str | os.PathLike[str], cause: str | None) -> BionerError:
    return BionerError(f"cannot write here ({cause}); mend that, or choose another place", path)
