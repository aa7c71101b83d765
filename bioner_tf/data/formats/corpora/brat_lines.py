"""The lines of a brat `.ann` file, to and from values.

`T` lines are entities, `N` lines their identifiers, and `R` lines relations. A prediction's score
is in a note, which brat shows without any configuration. So are a relation's evidence and ends,
where its two mentions do not imply them.
"""

import dataclasses
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bioner_tf.core.documents import Document, Entity, Offsets, Relation
from bioner_tf.data.formats.common.changes import Changes, free_ids
from bioner_tf.data.formats.common.json_values import probability
from bioner_tf.data.formats.common.links import (
    evidence_offsets,
    evidence_text,
    mention_pairs,
    relation_between,
)
from bioner_tf.data.formats.common.records import (
    MARKS,
    Mention,
    Origin,
    annotated,
    best_reading,
    fitting,
    one_line,
    require_utf8,
    without_spaces,
)
from bioner_tf.data.formats.common.streams import NumberedLine
from bioner_tf.data.formats.corpora.identifiers import read_id

_OFFSETS = r"\d{1,12} +\d{1,12}\b"
_SPAN = re.compile(rf"T\S*\s+(\S+)\s+({_OFFSETS}(?: *; *{_OFFSETS})*)(?:\s(.*))?$")
_CURIE = r"[^\s:]+:\S+"
_REFERENCE = re.compile(rf"N\S*\s+\S+\s+(T\S*)\s+({_CURIE})\s*(.*)")
_RELATION = re.compile(r"R\S*\s+(\S+)\s+[^\s:]+:(\S+)\s+[^\s:]+:(\S+)$")
_DETAILS = re.compile(
    r"#\S*\s+AnnotatorNotes\s+(\S+)((?:\s+(?:score|evidence|first|second)=\S+)+)$"
)
_MARK = re.compile(rf"#\S*\s+AnnotatorNotes\s+\S+\s+({'|'.join(MARKS)})$")
_OTHER_LINE = re.compile(r"(?:[REAMN#]\S*|\*)\s")
_WITHIN_LINE = re.compile(r"[^\n\r]+")


class _Line(NamedTuple):
    content: str
    # The id of the entity or relation that the line states or describes, if it was understood.
    subject: str = ""


class _Kept(NamedTuple):
    lines: list[_Line]
    values: list[tuple[str, Mention | Relation]]


def to_document(
    document_id: str, texts: list[str], lines: list[NumberedLine], name: str
) -> Document:
    """Read an `.ann` file.

    Args:
        document_id: the id to give.
        texts: the forms of the text that its offsets may refer to, the likeliest first.
        lines: its lines that are not blank.
        name: its name, for messages.
    """
    marks = {number: found[1] for number, line in lines if (found := _MARK.match(line.strip()))}
    lines = [(number, line) for number, line in lines if number not in marks]
    origin = Origin(name, mark=next(iter(marks.values()), ""))
    kept = _Kept([_Line(line, _subject(line, Origin(name, number))) for number, line in lines], [])
    bare = [line.strip() for _, line in lines]
    details = {
        found[1]: dict(each.split("=", 1) for each in found[2].split())
        for found in filter(None, map(_DETAILS.match, bare))
    }
    scores = {key: probability(own.get("score")) for key, own in details.items()}
    spans = list(_mentions(lines, scores))
    mentions = [mention for _, mention in spans]
    text = best_reading(texts, mentions, origin)
    fits = fitting(mentions, text, origin)
    spans = [
        (key, _across_lines(each, text) if fit else each)
        for (key, each), fit in zip(spans, fits, strict=True)
    ]
    entities = {key: each.entity(text) for key, each in itertools.compress(spans, fits)}
    relations = []
    for found in filter(None, map(_RELATION.match, bare)):
        if (first := entities.get(found[2])) and (second := entities.get(found[3])):
            key = found[0].split()[0]
            implied = relation_between(first, second, found[1], scores.get(key))
            relations.append((key, _with_details(implied, details.get(key, {}))))
    kept.values.extend([*spans, *relations])
    understood = {key for key, _ in kept.values}
    has_extras = any(line.subject not in understood for line in kept.lines)
    document = Document(document_id, text, relations=tuple(each for _, each in relations))
    return annotated(
        document,
        [each for _, each in spans],
        origin._replace(format="brat", kept=kept, has_extras=has_extras),
    )


def _with_details(relation: Relation, details: Mapping[str, str]) -> Relation:
    return dataclasses.replace(
        relation,
        first=details.get("first", relation.first),
        second=details.get("second", relation.second),
        evidence=evidence_offsets(details.get("evidence", "")) or relation.evidence,
    )


def _details(relation: Relation, first: Entity, second: Entity) -> dict[str, object]:
    """What a relation's note must say, beyond what is read from its two mentions."""
    as_read = (dataclasses.replace(each, ids=tuple(references(each))) for each in (first, second))
    implied = relation_between(next(as_read), next(as_read), relation.label)
    details: dict[str, object] = {"score": relation.score}
    if relation.evidence not in (None, implied.evidence):
        details["evidence"] = evidence_text(relation)
    for name in ("first", "second"):
        if (end := getattr(relation, name)) != getattr(implied, name) and end.split() == [end]:
            details[name] = end
    return details


def _subject(line: str, origin: Origin) -> str:
    require_utf8(line, origin.name, origin.line)
    line = line.strip()
    if _SPAN.match(line) or _RELATION.match(line):
        return line.split()[0]
    if found := _REFERENCE.match(line) or _DETAILS.match(line):
        return found[1]
    if re.match(r"T\d", line):
        raise origin.error("write an entity as T1, tab, Type start end, tab, text")
    if not _OTHER_LINE.match(line):
        origin.warn("not a brat annotation")
    return ""


def _mentions(
    lines: list[NumberedLine], scores: dict[str, float | None]
) -> Iterator[tuple[str, Mention]]:
    concepts = defaultdict(list)
    for _, line in lines:
        if found := _REFERENCE.match(line.strip()):
            concepts[found[1]].append((read_id(found[2]), found[3]))
    for number, line in lines:
        if span := _SPAN.match(line.strip()):
            key, words = line.split()[0], span[3]
            borders = [int(border) for border in re.findall(r"\d+", span[2])]
            fragments = list(zip(borders[::2], borders[1::2], strict=True))
            own = concepts.pop(key, [])
            ids = tuple(dict.fromkeys(curie for curie, _ in own))
            # Tools that know no name for the concept repeat the mention's words.
            name = (
                own[0][1]
                if own and without_spaces(own[0][1]) != without_spaces(words or "")
                else ""
            )
            yield (
                key,
                Mention(fragments, span[1], words, number, scores.get(key), ids, name or None),
            )


def from_document(document: Document) -> str:
    """The content of a document's `.ann` file."""
    changes = Changes(document, "brat")
    kept: _Kept = changes.kept or _Kept([], [])
    relinked = changes.relinked(kept.values)
    changes.leave_in_place(each for _, each in kept.values if isinstance(each, Relation))
    stale = {key for key, value in kept.values if not changes.keeps(value)}
    stale.difference_update(renamed := set(relinked.values()))
    # What a remaining line refers to has to stay, such as a prediction that someone commented on.
    for line in kept.lines:
        if line.subject not in stale:
            stale.difference_update(re.split(r"[\s:]", "".join(line.content.split("\t")[1:2])))
    lines = [
        content
        for content, subject in kept.lines
        if subject not in stale and not (subject in renamed and _REFERENCE.match(content.strip()))
    ]
    taken = {line.split()[0] for line in lines}
    ids = {prefix: free_ids(prefix, taken) for prefix in "TNR#"}

    def add(prefix: str, content: str, **details: object) -> str:
        lines.append(f"{(key := next(ids[prefix]))}\t{content}")
        if note := " ".join(f"{name}={each}" for name, each in details.items() if each is not None):
            add("#", f"AnnotatorNotes {key}\t{note}")
        return key

    keys = {
        value.entity(document.text): key
        for key, value in (kept.values if changes.relations else ())
        if isinstance(value, Mention) and key not in stale and key not in renamed
    }
    for entity in changes.entities:
        pieces = _within_lines(entity, document.text)
        offsets = ";".join(f"{start} {end}" for start, end in pieces)
        words = one_line(" ".join(document.text[start:end] for start, end in pieces))
        span = f"{as_word(entity.label)} {offsets}\t{words}"
        keys[entity] = relinked.pop(entity, "") or add("T", span, score=entity.score)
        for curie in references(entity):
            add("N", f"Reference {keys[entity]} {curie}\t{one_line(entity.name or words)}")
    for relation, first, second in mention_pairs(document, changes.relations, keys):
        link = f"{as_word(relation.label)} Arg1:{keys[first]} Arg2:{keys[second]}"
        add("R", link, **_details(relation, first, second))
    if changes.mark and (span := next(filter(_SPAN.match, map(str.strip, lines)), "")):
        add("#", f"AnnotatorNotes {span.split()[0]}\t{changes.mark}")  # A note needs a subject.
    return "".join(f"{line}\n" for line in lines)


def as_word(label: str) -> str:
    """A label without white space."""
    return "_".join(one_line(label).split()) or "_"


def references(entity: Entity) -> list[str]:
    """The identifiers of an entity that brat can hold: those with a prefix."""
    return [each for each in entity.ids if re.fullmatch(_CURIE, one_line(each))]


def _within_lines(entity: Entity, text: str) -> list[Offsets]:
    """brat rejects a fragment that holds a line break."""
    pieces = [
        found.span() for piece in entity.pieces for found in _WITHIN_LINE.finditer(text, *piece)
    ]
    return pieces or list(entity.pieces)


def _across_lines(mention: Mention, text: str) -> Mention:
    """Undo `_within_lines`: fragments with only line breaks between them are one."""
    first, *others = sorted(mention.fragments)
    joined = [first]
    for start, end in others:
        gap = text[joined[-1][1] : start]
        joined.append((joined.pop()[0] if gap and not gap.strip("\r\n") else start, end))
    # The stated words have been checked already, and may have marks for the gaps.
    return mention if len(joined) > len(others) else mention._replace(fragments=joined, text=None)
