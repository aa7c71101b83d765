"""The names of the stages that can follow the entities. `stages/chain.py` builds them."""

import reprlib
from collections.abc import Iterable

from bioner_tf.core.errors import BionerError

ABBREVIATIONS, CONSISTENCY, LINK, RELATE = STAGES = (
    "abbreviations",
    "consistency",
    "link",
    "relate",
)


def in_order(names: str | Iterable[str]) -> tuple[str, ...]:
    """Stages in the order in which they run, each once. An unknown one is refused.

    Args:
        names: several names, or one string with commas between them, in any letter case.
    """
    listed = names.split(",") if isinstance(names, str) else names
    given = {str(name).strip().lower() for name in listed} - {""}
    if unknown := given.difference(STAGES):
        raise BionerError(
            f"no stage is named {reprlib.repr(min(unknown))}; choose from {', '.join(STAGES)}"
        )
    return tuple(name for name in STAGES if name in given)
