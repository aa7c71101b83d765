"""Tag schemes: between a tag for each token and labelled spans."""

import functools
from collections.abc import Iterable, Sequence
from typing import Literal

from bioner_tf.core.documents import Span

OUTSIDE = "O"
# BILOU is IOBES under other letters.
_ROLES = {"B": "B", "I": "I", "E": "E", "S": "S", "L": "E", "U": "S"}


@functools.lru_cache(maxsize=4096)
def parse_tag(tag: str) -> tuple[str, str]:
    """Return a tag's IOBES letter and its label, which is empty for `O`."""
    letter, _, label = tag.partition("-")
    if tag.upper() == OUTSIDE:
        return OUTSIDE, ""
    if letter.upper() not in _ROLES or not label:
        raise ValueError(
            f"{tag!r:.80} is not a tag; write O, or B-, I-, E-, S-, L- or U- and a label"
        )
    return _ROLES[letter.upper()], label


def continues(previous: str, tag: str) -> bool:
    """Whether `tag` extends the entity of `previous`. Any other entity tag opens a new one."""
    previous_role, previous_label = parse_tag(previous)
    role, label = parse_tag(tag)
    return previous_role in "BI" and role in "IE" and label == previous_label


def may_follow(previous: str, tag: str) -> bool:
    """Whether the pair is legal IOBES. A sentence's borders behave like `O`."""
    is_open = parse_tag(previous)[0] in "BI"
    return continues(previous, tag) if is_open else parse_tag(tag)[0] not in "IE"


def tags_to_spans(tags: Iterable[str]) -> tuple[Span, ...]:
    """Read IOB1, IOB2, IOBES or BILOU, well formed or not, by conlleval's rule."""
    spans: list[Span] = []
    previous = OUTSIDE
    for position, tag in enumerate(tags):
        if label := parse_tag(tag)[1]:
            start = spans.pop().start if continues(previous, tag) else position
            spans.append(Span(start, position + 1, label))
        previous = tag
    return tuple(spans)


def to_iob2(tag: str) -> str:
    """One tag without its neighbours: `S-` becomes `B-`, and `E-` becomes `I-`."""
    role, label = parse_tag(tag)
    return f"{'B' if role in 'BS' else 'I'}-{label}" if label else OUTSIDE


def spans_to_tags(
    spans: Iterable[Span], length: int, scheme: Literal["iob2", "iobes"]
) -> list[str]:
    """Write well-formed tags for spans that do not overlap."""
    tags = [OUTSIDE] * length
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
        if scheme == "iobes":
            tags[end - 1] = f"S-{label}" if end - start == 1 else f"E-{label}"
    return tags


def iobes_tags(labels: Sequence[str]) -> tuple[str, ...]:
    """The tag set of a model, in the order of its scores."""
    return (OUTSIDE, *(f"{role}-{label}" for label in labels for role in "BIES"))
