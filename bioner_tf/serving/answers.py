"""What the OpenAPI document says of each answer. A test holds it to what the routes give."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

type Offsets = Annotated[list[int], Field(min_length=2, max_length=2)]

_SCORE = "The probability, from 0 to 1, that this exact span has this label."
_START = "The offset of its first character in the text, in code points."
_END = "The offset after its last character."
_LABEL = "Its type: one of the model's `labels` in `GET /models`, such as `protein` or `Gene`."
_CONCEPT = "an entity's identifier, or the lower-case text of an entity that has none."


class _Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Entity(_Answer):
    """A labelled stretch of the text."""

    start: int = Field(description=_START)
    end: int = Field(description=_END)
    label: str = Field(description=_LABEL)
    text: str = Field(description="The text from `start` to `end`.")
    score: float = Field(description=_SCORE)
    ids: list[str] = Field(
        [], description="The concepts that it names, such as `ncbigene:7157`. Absent if unknown."
    )
    name: str = Field("", description="The concept's preferred name. Absent if unknown.")


class Abbreviation(_Answer):
    """A definition such as "long QT syndrome (LQTS)"."""

    short: Offsets = Field(description="The start and end of the short form.")
    long: Offsets = Field(description="The start and end of the long form.")


class Relation(_Answer):
    """What the text says of two concepts, in no direction."""

    first: str = Field(description=f"One concept: {_CONCEPT}")
    second: str = Field(description=f"The other concept: {_CONCEPT}")
    label: str = Field(description="The kind of relation, such as `Association`.")
    score: float = Field(description="The probability that the two are related with this label.")
    evidence: Offsets = Field(description="The start and end of the text that best says so.")


class TaggedDocument(_Answer):
    """A text and what was found in it."""

    id: str = Field(description="The text's given id, or else its position, from 1.")
    text: str = Field(description="The text, unchanged.")
    entities: list[Entity] = Field(description="In order of their start. They do not overlap.")
    abbreviations: list[Abbreviation] = Field(
        [], description="Those that the text defines. Absent if none was found."
    )
    relations: list[Relation] = Field(
        [], description="Between the entities' concepts. Absent if none was found."
    )


class OfferedModel(_Answer):
    """A model that `POST /tag` can use."""

    name: str = Field(description="What to send as `model`.")
    labels: list[str] = Field(description="The types of entity that it finds.")
    stages: list[str] = Field(description="What it does after finding them, in order.")


class Prediction(BaseModel):
    """The default signature's outputs for one text. Other signatures have their own."""

    count: int = Field(description="The number of entities. Each list is padded beyond it.")
    start: list[int] = Field(description=f"For each entity: {_START}")
    end: list[int] = Field(description=f"For each entity: {_END}")
    label: list[str] = Field(description=f"For each entity: {_LABEL}")
    score: list[float] = Field(description=f"For each entity: {_SCORE}")


class Predictions(_Answer):
    """What the SavedModel gives, with no later stage. It has one of these two fields."""

    predictions: list[Prediction] = Field(
        [], description="The answer to `instances`: an object for each."
    )
    outputs: dict[str, list[Any]] = Field(
        {}, description="The answer to `inputs`: each output by name, with a row for each input."
    )


class Failure(_Answer):
    """Why a request failed."""

    error: str = Field(description="The cause, and what to do about it.")
