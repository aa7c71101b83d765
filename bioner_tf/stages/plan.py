"""Which stages a job runs, and with which lexicon. It needs no TensorFlow.

A plan is settled once, where the job starts. Other processes are sent it, so that they all do the
same whatever their own caches hold, and so that only one of them says that there is no lexicon.
"""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from bioner_tf.core.errors import BionerError
from bioner_tf.core.stage_names import LINK, in_order

if TYPE_CHECKING:
    from bioner_tf.stages.linking import LinkStage

type Names = str | Iterable[str]
type LexiconChoice = str | os.PathLike[str] | Literal[False] | None

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """What follows the entities.

    Args:
        stages: their names, in order.
        lexicon: the absolute folder of the lexicon that `link` reads, if it reads one.
        lexicon_version: that lexicon's digest, once a process has opened it.
    """

    stages: tuple[str, ...] = ()
    lexicon: Path | None = None
    lexicon_version: str | None = None

    @classmethod
    def of(cls, defaults: Iterable[str], skip: Names = (), lexicon: LexiconChoice = None) -> Self:
        """A model's stages as a user's options change them.

        Args:
            defaults: the model's own stages.
            skip: those to leave out. The model need not have them.
            lexicon: a folder, which also turns `link` on. None takes the lexicon in the user's
                cache, if there is one, and False takes none.
        """
        stages = planned_stages(defaults, skip, lexicon)
        if LINK not in stages or lexicon is False:
            return cls(stages)
        from bioner_tf.lexicon import NO_LEXICON, locate

        if not (folder := locate(lexicon)):
            logger.warning(NO_LEXICON)
        return cls(stages, folder.absolute() if folder else None)

    def open_link(self, learnt: bytes | None, labels: Sequence[str]) -> LinkStage:
        """The stage `link`. On a machine that lacks the lexicon's folder, the cache's may do.

        Args:
            learnt: the names that the model learnt, if it has any.
            labels: the model's.
        """
        from bioner_tf.stages.linking import LinkStage

        is_elsewhere = self.lexicon and self.lexicon_version and not self.lexicon.exists()
        stage = LinkStage.of(learnt, None if is_elsewhere else self.lexicon or False)
        if self.lexicon_version not in (None, stage.lexicon_version):
            raise BionerError(
                "a worker does not find the lexicon that the job started with; give every "
                "machine the same one, at this path or in its cache, and start again",
                self.lexicon,
            )
        is_first = self.lexicon and not self.lexicon_version  # A worker's job has warned already.
        if is_first and not any(map(stage.linker.label_of, labels)):
            logger.warning(
                "the lexicon has no names for the model's labels (%.200s), so nothing is linked; "
                "build one with `bioner lexicon LABEL=FILE`",
                ", ".join(labels),
            )
        return stage


def planned_stages(defaults: Iterable[str], skip: Names, lexicon: LexiconChoice) -> tuple[str, ...]:
    """The stages of `Plan.of(defaults, skip, lexicon)`, without looking for the lexicon."""
    skipped, is_named = in_order(skip), lexicon not in (None, False)
    if is_named and LINK in skipped:
        raise BionerError(f"only the stage {LINK} reads a lexicon; name none, or do not skip it")
    wanted = in_order([*defaults, LINK] if is_named else defaults)
    return tuple(name for name in wanted if name not in skipped)
