"""A web page of a tagger's scores and mistakes, with the most frequent mistakes first."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import NamedTuple

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.highlight import Palette, html_text
from bioner_tf.data.evaluation import Evaluation, Table, evaluate
from bioner_tf.data.formats.common.records import unmatched
from bioner_tf.data.label_matching import entity_labels
from bioner_tf.data.mistakes import KINDS, Mistake, find_mistakes
from bioner_tf.data.page import Column, figures, heading, html_page, table, type_chip

__all__ = ["KINDS", "Mistake", "error_page", "find_mistakes"]

_CONTEXT_CHARACTERS = 45
_LONGEST_NAME = 80
# A section opens with so many groups, each with one example. The rest are a click away.
_OPEN_GROUPS = 10
_SECTIONS = {
    "Confused types": ("wrong type", "wrong type and boundary"),
    "Missed": ("missed",),
    "Spurious": ("spurious",),
    "Wrong boundary": ("wrong boundary",),
}
_STYLE = """
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.2rem }
.scores { overflow-x: auto }
.scores table { display: table; font-size: .9rem }
.scores thead:not(:has(button)) { display: table-header-group }
.scores tbody { display: table-row-group }
.scores tr { display: table-row }
.scores :is(th, td) { padding: .3rem .3rem; border-bottom: 1px solid var(--line) }
.scores td.number::before, .scores thead tr::before { content: none }
.group h3 { display: inline; font-weight: 400 }
.group h3 b { margin-right: .5em; font-variant-numeric: tabular-nums }
.group summary { color: var(--accent) }
.example { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 0 .7rem;
  align-items: baseline; margin: .6rem 0 .3rem; padding-top: .4rem;
  border-top: 1px solid var(--line) }
.example > p { grid-column: 1 / -1; margin: 0 }
main .example .bioner-text { overflow-wrap: break-word; line-height: 1.7 }
@media (width < 40rem) {
  .example { display: block }
  .scores :is(table, th) { font-size: .8rem }
  .scores tr > :nth-child(3) { display: none } /* The count of predictions makes room for F1. */
}
"""


class _Case(NamedTuple):
    """A mistake in its document. An annotation that does not match the text has no place there."""

    mistake: Mistake
    gold: Document
    predicted: Document
    has_place: bool = True


def error_page(
    pairs: Iterable[tuple[Document, Document]],
    scores: Evaluation | None = None,
    *,
    model: str = "",
    corpus: str = "",
) -> str:
    """A self-contained page with the scores, and each mistake in its context.

    Args:
        pairs: each gold document, and the same text with predictions.
        scores: those of the pairs, if more than their entities was scored.
        model: what made the predictions.
        corpus: where the gold documents are from.
    """
    pairs = list(pairs)
    cases: list[_Case] = []
    for pair in pairs:
        gold, predicted = pair
        cases += (_Case(each, *pair) for each in find_mistakes(gold.entities, predicted.entities))
        cases += (_Case(Mistake("missed", each, None), *pair, False) for each in unmatched([gold]))
    palette = Palette(entity_labels([document for pair in pairs for document in pair]))
    size = f"{len(pairs):,} document{'s' * (len(pairs) != 1)}"
    about = filter(None, [model and f"Model: {model}", corpus and f"Corpus: {corpus}", size])
    sections = {
        title: [case for case in cases if case.mistake.kind in kinds]
        for title, kinds in _SECTIONS.items()
    }
    body = [
        heading("Tagging errors", " · ".join(about)),
        *_summary(scores or evaluate(pairs), sections),
        *(part for title, own in sections.items() for part in _section(title, own, palette)),
    ]
    return "".join(html_page("Tagging errors", body, style=_STYLE))


def _summary(scores: Evaluation, sections: dict[str, list[_Case]]) -> Iterator[str]:
    overall = scores.entities.overall
    rates = {"F1 of entities": overall.f1, "precision": overall.precision, "recall": overall.recall}
    if overall.gold:
        percentages = {name: f"{100 * rate:.2f}" for name, rate in rates.items()}
        yield figures({**percentages, "mistakes": sum(map(len, sections.values()))})
    links = (
        f'<a href="#{_anchor(name)}">{name} ({len(own):,})</a>' for name, own in sections.items()
    )
    yield f"<nav>{' '.join(links)}</nav>\n"
    for note in scores.notes:
        yield f'<p class="note">{escape(note)}</p>\n'
    for number, each in enumerate(scores.tables()):
        yield f'<details class="card"{" open" * (not number)}>{_score_table(each)}</details>\n'


def _score_table(scores: Table) -> str:
    columns = [Column(name, numeric=bool(place)) for place, name in enumerate(scores.columns)]
    cells = "".join(table(columns, ([*map(escape, row)] for row in scores.rows)))
    return f'<summary>{scores.title}</summary><div class="scores">{cells}</div>'


def _anchor(title: str) -> str:
    return title.lower().replace(" ", "-")


def _section(title: str, cases: Sequence[_Case], palette: Palette) -> Iterator[str]:
    yield f'<h2 id="{_anchor(title)}">{title} ({len(cases):,})</h2>\n'
    for kind in _SECTIONS[title]:
        count = sum(case.mistake.kind == kind for case in cases)
        share = f" ({count:,})" * (len(_SECTIONS[title]) > 1)
        yield f'<div class="note">{KINDS[kind].removesuffix(".")}{share}.</div>\n'
    groups = defaultdict(list)
    for case in cases:
        labels = tuple(dict.fromkeys(entity.label for entity in case.mistake.entities))
        groups[labels, _description(case).lower() if len(labels) == 1 else ""].append(case)
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    for place, ((labels, _), own) in enumerate(ranked):
        if place == _OPEN_GROUPS:
            yield f"<details><summary>{len(ranked) - place:,} less frequent ones</summary>\n"
        yield _group(labels, own, palette)
    if len(ranked) > _OPEN_GROUPS:
        yield "</details>\n"


def _description(case: _Case) -> str:
    """The words that a mistake is about. For a wrong boundary, those that make the difference."""
    kind, gold, predicted = case.mistake
    if not (kind == "wrong boundary" and gold and predicted):
        return _quoted(case.mistake.entities[0].text)
    text = case.gold.text
    differences = {
        "lacks {} at the start": text[gold.start : predicted.start],
        "adds {} at the start": text[predicted.start : gold.start],
        "lacks {} at the end": text[predicted.end : gold.end],
        "adds {} at the end": text[gold.end : predicted.end],
    }
    phrases = [form.format(_quoted(words)) for form, words in differences.items() if words]
    return " and ".join(phrases) or f"has other gaps in {_quoted(gold.text)}"


def _quoted(words: str) -> str:
    words = " ".join(words.split())
    return f"“{words[:_LONGEST_NAME]}{'…' * (len(words) > _LONGEST_NAME)}”"


def _group(labels: Sequence[str], cases: Sequence[_Case], palette: Palette) -> str:
    """Mistakes of one string, or all confusions of two types with their commonest strings."""
    chips = " tagged as ".join(type_chip(label, palette) for label in labels)
    strings = Counter(map(_description, cases))
    if len(labels) == 1:
        title, below = f"{escape(strings.most_common(1)[0][0])} {chips}", ""
    else:
        commonest = ", ".join(f"{words} ×{count:,}" for words, count in strings.most_common(5))
        title, below = chips, f'<div class="note">{escape(commonest)}</div>'
    ranks = {words: rank for rank, (words, _) in enumerate(strings.most_common())}
    cases = sorted(cases, key=lambda case: ranks[_description(case)])
    first, *others = (_example(case, palette) for case in cases)
    if others:
        first += f"<details><summary>{len(others):,} more</summary>{''.join(others)}</details>"
    return f'<div class="card group"><h3><b>{len(cases):,}×</b> {title}</h3>{below}{first}</div>\n'


def _example(case: _Case, palette: Palette) -> str:
    mistake, gold, predicted, has_place = case
    first = min(entity.start for entity in mistake.entities)
    last = max(entity.end for entity in mistake.entities)
    place = f"{escape(gold.id)} at {first}"
    if not has_place:
        return f'<p class="note">{place}: the annotation does not match the text there</p>'
    start, end = _context(gold.text, first, last)
    before, after = "…" * (start > 0), "…" * (end < len(gold.text))
    excerpt = before + gold.text[start:end].replace("\n", " ") + after
    lines = [f'<p class="note">{place}</p>']
    sides = ("gold", gold, mistake.gold), ("predicted", predicted, mistake.predicted)
    for name, document, own in sides:
        # The side that lacks the entity shows what it has there instead, if anything.
        shown = [own] if own else _overlapping(document.entities, first, last)
        inside = (each for each in shown if start <= each.start and each.end <= end)
        if marks := [_moved(each, len(before) - start) for each in inside]:
            lines.append(f'<span class="note">{name}</span>{html_text(excerpt, marks, palette)}')
    return f'<div class="example">{"".join(lines)}</div>\n'


def _context(text: str, first: int, last: int) -> tuple[int, int]:
    """The offsets of a stretch with some whole words on either side."""
    start, end = max(0, first - _CONTEXT_CHARACTERS), last + _CONTEXT_CHARACTERS
    if start:
        start = max(start, text.find(" ", start, first) + 1)
    if end < len(text) and (space := text.rfind(" ", last, end)) >= 0:
        end = space
    return start, end


def _overlapping(entities: Sequence[Entity], start: int, end: int) -> list[Entity]:
    low, high = (
        bisect.bisect_left(entities, place, key=lambda entity: entity.start)
        for place in (start - _CONTEXT_CHARACTERS, end)
    )
    return [entity for entity in entities[low:high] if entity.end > start]


def _moved(entity: Entity, step: int) -> Entity:
    fragments = tuple((start + step, end + step) for start, end in entity.fragments)
    return replace(entity, start=entity.start + step, end=entity.end + step, fragments=fragments)
