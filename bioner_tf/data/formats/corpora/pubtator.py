"""PubTator: `ID|t|title`, `ID|a|abstract`, then a line for each mention and relation."""

import dataclasses
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from bioner_tf.core.documents import Document, Relation
from bioner_tf.data.formats.common.changes import Changes
from bioner_tf.data.formats.common.json_values import probability
from bioner_tf.data.formats.common.links import evidence_offsets, evidence_text
from bioner_tf.data.formats.common.losses import no_place, unheld
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import (
    MARKS,
    Mention,
    Origin,
    Record,
    annotated,
    attempt,
    best_reading,
    one_line,
    require_utf8,
    title_passages,
    warn_unwritten,
)
from bioner_tf.data.formats.common.streams import NumberedLine, line_groups
from bioner_tf.data.formats.corpora import composites
from bioner_tf.data.formats.corpora.identifiers import (
    RelationEnds,
    read_ids,
    says_more,
    spelling_of,
)

_TITLE = re.compile(r"([^|\t]+)\|t\|(.*)", re.I)
_ABSTRACT = re.compile(r"([^|\t]+)\|a\|(.*)", re.I)
_MENTION = re.compile(r"[^\t]*\t *(\d{1,12}) *\t *(\d{1,12}) *\t([^\t]*)\t([^\t]*)\t?([^\t]*)(.*)")
_RELATION = re.compile(r"[^\t]+\t(?! *-?[\d.]+ *\t)([^\t]+)\t([^\t]+)\t([^\t]+)(.*)")
_PLAIN_ID = re.compile(r"[\w.:/-]+")
# PubTator has no scores. Ours end the optional last column, since readers allow only one such.
_SCORE = re.compile(r"(?:^|;)score=([^;\t]*)$")
_EVIDENCE = re.compile(r"(?:^|;)evidence=(\d{1,12}-\d{1,12})$")
_MARK = re.compile(rf"[\t;]({'|'.join(MARKS)})\s*$")
_NOVELTIES = ("Novel", "No")


class _Kept(NamedTuple):
    """A record's lines, each with what was read from it. New mentions go between the two."""

    head: list[tuple[str, Mention | None]]
    tail: list[tuple[str, Relation | None]]


def resembles(lines: list[str]) -> bool:
    """Whether a file's first lines look like PubTator.

    Prose can hold `|t|` too, so the id must be a plain one, or open another line as well.
    """
    ids = [found[1].strip() for line in lines[:3] if (found := _TITLE.match(line))]
    others = {re.split(r"\|[aA]\||\t", line)[0].strip() for line in lines[:4]}
    return any(_PLAIN_ID.fullmatch(each) or each in others for each in ids)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document or a fault for each record of the file called `name`."""
    groups = line_groups(stream, name, lambda _, line: _TITLE.match(line), lambda s: not s.strip())
    for lines in groups:
        yield attempt(_document, lines, name)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield each document's record."""
    for document in documents:
        changes = Changes(document, "pubtator")
        document_id = re.sub("[|\ufeff]", "_", one_line(document.id)).strip() or "_"
        head, tail = changes.kept or (_text_lines(document_id, document), [])
        lines = [
            *(line for line, mention in head if changes.keeps(mention)),
            *(_line(document_id, row) for row in _mention_rows(document, changes)),
            *(line for line, relation in tail if changes.keeps(relation)),
            *(_line(document_id, row) for row in _relation_rows(document, changes)),
        ]
        if changes.mark:
            _mark_first_mention(lines, changes.mark)
        yield "\n".join(lines) + "\n\n"


def losses(document: Document) -> Iterator[str]:
    """Say what PubTator cannot hold of a document."""
    yield from unheld(document, "pubtator", "names", "abbreviations")
    if composites.Composites(document).other_metadata:
        yield no_place("pubtator", "metadata")
    if len(document.passages) > 2:
        yield no_place("pubtator", "passages other than a title and an abstract")
    for relation in document.relations:
        others = relation.metadata.keys() - ({"novel"} if _novelty(relation) else set())
        if others or (relation.evidence and not _evidence(relation)):
            yield no_place("pubtator", "details of relations")


def _mark_first_mention(lines: list[str], mark: str) -> None:
    """PubTator has no comments, so the mark stands where a score would."""
    for index, line in enumerate(lines):
        if _MENTION.match(line) and not (_TITLE.match(line) or _ABSTRACT.match(line)):
            lines[index] += ("\t" * (6 - line.count("\t")) or ";") + mark
            return


def _text_lines(document_id: str, document: Document) -> list[tuple[str, None]]:
    # The character after the title gives way to the space that readers put back.
    end = _title_end(document)
    parts = {"t": document.text[:end], "a": document.text[end + 1 :]}
    return [(f"{document_id}|{kind}|{one_line(part)}", None) for kind, part in parts.items()]


def _title_end(document: Document) -> int:
    if len(document.passages) > 1:
        end = document.passages[0].end
        if document.text[end : end + 1].isspace():
            return end
    return len(document.text.partition("\n")[0])


def _line(document_id: str, row: list[str]) -> str:
    return "\t".join([document_id, *map(one_line, row)])


def _last_column(content: str, score: float | None) -> list[str]:
    column = ";".join(filter(None, [content, "" if score is None else f"score={score}"]))
    return [column] if column else []


def _mention_rows(document: Document, changes: Changes) -> Iterator[list[str]]:
    broken = [entity for entity in changes.entities if entity.fragments]
    warn_unwritten(document, broken, "PubTator has no discontinuous spans")
    size = len(document.text)
    if not changes.kept and _title_end(document) == size - 1:
        size -= 1  # With no abstract after it, the title's line break is not read back.
    whole = [entity for entity in changes.entities if not entity.fragments]
    cut_off = [entity for entity in whole if entity.end > size]
    warn_unwritten(document, cut_off, "PubTator has no line break after a lone title")
    spelling, parts = spelling_of(document), composites.Composites(document)
    for entity in whole:
        if entity.end <= size:
            ids, texts = parts.columns(entity, spelling)
            place = [str(entity.start), str(entity.end)]
            yield [*place, entity.text, entity.label, ids, *_last_column(texts, entity.score)]


def _relation_rows(document: Document, changes: Changes) -> Iterator[list[str]]:
    if changes.relations:
        spelling = spelling_of(document)
        ends = RelationEnds((each.label, each.ids) for each in changes.all_entities())
        for each in changes.relations:
            pair = [ends.spell(end, spelling) for end in (each.first, each.second)]
            details = ";".join(filter(None, [_novelty(each), _evidence(each)]))
            yield [each.label, *pair, *_last_column(details, each.score)]


def _evidence(relation: Relation) -> str:
    """Only a prediction's is written, so a corpus keeps the columns that other tools expect."""
    is_written = relation.evidence and relation.score is not None
    return f"evidence={evidence_text(relation)}" if is_written else ""


def _novelty(relation: Relation) -> str:
    novelty = relation.metadata.get("novel")
    return str(novelty) if novelty in _NOVELTIES else ""


def _without_score(column: str) -> tuple[str, float | None]:
    column = column.strip()
    if (found := _SCORE.search(column)) and (score := probability(found[1])) is not None:
        return column[: found.start()], score
    return column, None


def _document(lines: list[NumberedLine], name: str) -> Document:
    origin = Origin(name, lines[0][0])
    if not (title := _TITLE.match(lines[0][1])):
        raise origin.error("a PubTator record starts with ID|t|title; mend or remove this line")
    document_id, abstract = title[1].strip(), ""
    kept = _Kept([(lines[0][1], None)], [])
    columns: list[tuple[Mention, str, str]] = []
    others: list[NumberedLine] = []
    for number, line in lines[1:]:
        require_utf8(line, name, number)
        if found := _ABSTRACT.match(line):
            if number != lines[1][0] or found[1].strip() != document_id:
                raise Origin(name, number).error("this abstract lacks its ID|t|title line; add it")
            abstract = found[2]
            kept.head.append((line, None))
        elif found := _MENTION.match(line):
            label, ids, last = found[4].strip(), found[5].strip(), found[6]
            if mark := _MARK.search(last):
                origin = origin._replace(mark=mark[1])
                line, last = line.removesuffix(mark[0]), last.removesuffix(mark[0])
            texts, score = _without_score(last)
            offsets = [(int(found[1]), int(found[2]))]
            mention = Mention(offsets, label, found[3], number, score, read_ids(ids, label))
            columns.append((mention, ids, texts))
            kept.head.append((line, mention))
        else:
            others.append((number, line))
    mentions = [mention for mention, _, _ in columns]
    has_extras = _read_relations(others, mentions, kept, name) or any(
        says_more(ids) or (texts and not composites.is_composite(ids, texts))
        for _, ids, texts in columns
    )
    # An editor may have left spaces after the title, which the offsets do not count.
    rest = f" {abstract}" if abstract else ""
    text = best_reading([title[2] + rest, title[2].rstrip() + rest], mentions, origin)
    document = Document(
        document_id,
        text,
        passages=title_passages(text.removesuffix(rest), abstract),
        relations=tuple(relation for _, relation in kept.tail if relation),
        metadata=composites.as_metadata(columns),
    )
    origin = origin._replace(format="pubtator", kept=kept, has_extras=has_extras)
    return annotated(document, mentions, origin)


def _read_relations(
    lines: list[NumberedLine], mentions: list[Mention], kept: _Kept, name: str
) -> bool:
    """Fill the tail of `kept`, and return whether the lines hold more than the relations do."""
    ends = RelationEnds((each.label, each.ids) for each in mentions)
    has_extras = False
    for number, line in lines:
        relation, rest = None, line
        if found := _RELATION.match(line):
            rest, score = _without_score(found[4])
            relation = Relation(ends.read(found[2]), ends.read(found[3]), found[1].strip(), score)
            if evidence := _EVIDENCE.search(rest):
                relation = dataclasses.replace(relation, evidence=evidence_offsets(evidence[1]))
                rest = rest[: evidence.start()]
            if rest in _NOVELTIES:
                relation, rest = dataclasses.replace(relation, metadata={"novel": rest}), ""
        else:
            Origin(name, number).warn("not a mention or a relation with tabs between its columns")
        kept.tail.append((line, relation))
        has_extras = has_extras or bool(rest)
    return has_extras
