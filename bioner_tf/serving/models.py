"""The models that `POST /tag` offers."""

import dataclasses
import logging
import reprlib
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

from fastapi import HTTPException

from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import tagging_threads
from bioner_tf.export.loading import Export
from bioner_tf.files.outline import read_outline
from bioner_tf.files.stored import BUNDLED_MODELS
from bioner_tf.model.folder import load_model
from bioner_tf.serving.batcher import Batcher
from bioner_tf.stages.chain import Chain, as_planned
from bioner_tf.stages.entities import EntityStage
from bioner_tf.stages.plan import LexiconChoice, Names, Plan, planned_stages
from bioner_tf.tagger import Tagger

logger = logging.getLogger(__name__)

# The arguments of `Chain.after`.
type _Opened = tuple[EntityStage, Mapping[str, bytes], Plan]


@dataclass(frozen=True)
class Offer:
    """A model that a request may name.

    Args:
        name: what a request calls it.
        labels: the types of entity that it finds.
        stages: those that it runs after the entities.
        open: gives its first stage, its parts and its plan. It may take seconds.
    """

    name: str
    labels: tuple[str, ...]
    stages: tuple[str, ...]
    open: Callable[[], _Opened]

    @classmethod
    def of_export(cls, name: str, export: Export, plan: Plan) -> Self:
        """An `export` under a `name`, followed by the stages of a `plan`."""
        return cls(name, export.labels, plan.stages, lambda: (export.entities, export.parts, plan))

    @classmethod
    def of_bundled(cls, name: str, skip: Names, lexicon: LexiconChoice) -> Self:
        """The bundled model of this `name`. `skip` and `lexicon` are as for `Tagger.load`."""
        labels, defaults = read_outline(BUNDLED_MODELS[name])

        def open_model() -> _Opened:
            plan = Plan.of(defaults, skip, lexicon)
            model = as_planned(load_model(BUNDLED_MODELS[name]), plan)
            return EntityStage.of(model), model.parts, plan

        return cls(name, labels, planned_stages(defaults, skip, lexicon), open_model)


class Models:
    """Opens the default model at once, and any other when a request first names it.

    Args:
        offers: the default comes first.

    Attributes:
        offers: each by its name.
        entities: the default model's first stage, which joins concurrent calls.
    """

    def __init__(self, offers: Sequence[Offer]) -> None:
        self.offers = {offer.name: offer for offer in offers}
        self._default = offers[0].name
        self._workers = tagging_threads()
        self._pool = ThreadPoolExecutor(self._workers)
        self._opening = threading.Lock()
        self.entities, tagger = self._open(offers[0])
        self._taggers = {self._default: tagger}

    def tagger(self, name: str | None = None) -> Tagger:
        """The tagger of the model of this `name`, or else of the default one."""
        name = self._default if name is None else name
        if name not in self.offers:
            raise BionerError(
                f"this server has no model {reprlib.repr(name)}; "
                f"choose from {', '.join(self.offers)}"
            )
        if name not in self._taggers:
            with self._opening:
                self._open_once(name)
        return self._taggers[name]

    def _open_once(self, name: str) -> None:
        try:
            self._taggers[name] = self._taggers.get(name) or self._open(self.offers[name])[1]
        except BionerError as error:  # It is not the request's fault, and it may name our paths.
            logger.error("%s", error)
            raise HTTPException(500, f"{name} does not open; see the server's log") from None

    def _open(self, offer: Offer) -> tuple[EntityStage, Tagger]:
        entities, parts, plan = offer.open()
        find, read = entities.find_in_texts, entities.read_texts
        entities = dataclasses.replace(
            entities,
            find_in_texts=Batcher(find, self._pool, self._workers).find,
            read_texts=read and Batcher(read, self._pool, self._workers).find,
        )
        return entities, Tagger(Chain.after(entities, parts, plan))
