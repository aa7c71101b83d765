"""Choose among each name's options, with what the rest of its document says."""

import functools
import threading
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bioner_tf.core.documents import Document, Entity, Offsets
from bioner_tf.core.labels import pubmed_label
from bioner_tf.core.markup_syntax import plain_text
from bioner_tf.lexicon import relatives, short_forms, variants
from bioner_tf.lexicon.index import Lexicon
from bioner_tf.lexicon.known import Known
from bioner_tf.lexicon.learnt import Ids, Learnt, Lessons
from bioner_tf.lexicon.ranking import NONE, Option, Ranker, Ranking, choose
from bioner_tf.lexicon.species_context import Mention, SpeciesContext

# No name is longer, and so no mention can fill the caches or cost much time.
_LONGEST_NAME = 300
_TAXON_PREFIX = "ncbitaxon:"

type _ByText = dict[str, list[Entity]]


class Question(NamedTuple):
    """One name of a document, or one part of a coordinated name.

    Args:
        label: its type, as the model or the lexicon calls it.
        entities: its mentions.
        options: the possible answers.
        context: for each option, the clues that the document adds.
        answer: the option that was chosen, if any.
    """

    label: str
    entities: list[Entity]
    options: tuple[Option, ...]
    context: list[tuple[str, ...]]
    answer: Option | None


class Linker:
    """Gives identifiers to a document's entities. Any number of threads may use it.

    Args:
        learnt: what the model learnt.
        lexicon: the user's, if there is one.
        explains: keep the clues, to learn their weights from.

    Attributes:
        labels: the types that it can link.
        label_of: gives the one of those that an entity's label stands for, or None.
    """

    def __init__(self, learnt: Learnt, lexicon: Lexicon | None, explains: bool = False) -> None:
        self._learnt, self._lexicon, self._explains = learnt, lexicon, explains
        self.labels = tuple(
            dict.fromkeys([*learnt, *(lexicon.labels if lexicon else ()), "Variant"])
        )
        self.label_of = functools.lru_cache(1024)(self._label_of)
        self._rankers: dict[str, Ranker] = {}
        self._lock = threading.Lock()

    def link(self, document: Document, long_forms: Mapping[str, Offsets]) -> tuple[Entity, ...]:
        """The entities with their identifiers and names. Those of other types stay as they are.

        Args:
            document: with its entities.
            long_forms: where the long form of each of its short forms stands.
        """
        by_label = self._by_label(document)
        # By the identity of each entity, since hashing one costs as much as linking it.
        answers: dict[int, tuple[Ids, str | None]] = {}
        for _, entities, _, _, answer in self._questions(document, by_label, long_forms):
            if answer:
                for entity in entities:
                    if not (earlier := answers.get(id(entity))):
                        answers[id(entity)] = answer.ids, answer.name
                    elif new := tuple(each for each in answer.ids if each not in earlier[0]):
                        answers[id(entity)] = earlier[0] + new, f"{earlier[1]}; {answer.name}"
        if mentions := by_label.get("Variant"):
            for text, (curie, name) in variants.identify(document.text, mentions).items():
                for entity in mentions[text]:
                    answers.setdefault(id(entity), ((curie,), name))
        return tuple(
            [
                Entity(e.start, e.end, e.label, e.text, e.score, e.fragments, *given)
                if (given := answers.get(id(e), ())) or (e.ids and self.label_of(e.label))
                else e
                for e in document.entities
            ]
        )

    def questions(self, document: Document, long_forms: Mapping[str, Offsets]) -> list[Question]:
        """Each decision that `link` takes, with its grounds.

        Args:
            document: with its entities.
            long_forms: where the long form of each of its short forms stands.
        """
        return list(self._questions(document, self._by_label(document), long_forms))

    def _label_of(self, label: str) -> str | None:
        if label in self.labels:
            return label
        plain = pubmed_label(label).casefold()
        return next((each for each in self.labels if each.casefold() == plain), None)

    def _ranker(self, label: str) -> Ranker:
        """Made at its first use, since a short job meets few types."""
        with self._lock:
            if label not in self._rankers:
                known = Known(label, self._learnt.get(label, Lessons()), self._lexicon)
                self._rankers[label] = Ranker(known, self._explains)
            return self._rankers[label]

    def _by_label(self, document: Document) -> dict[str, _ByText]:
        by_label: dict[str, _ByText] = {}
        for entity in document.entities:
            label = self.label_of(entity.label)
            if label and len(entity.text) <= _LONGEST_NAME and (text := plain_text(entity.text)):
                by_label.setdefault(label, {}).setdefault(text, []).append(entity)
        return by_label

    def _questions(
        self, document: Document, by_label: dict[str, _ByText], long_forms: Mapping[str, Offsets]
    ) -> Iterator[Question]:
        definitions = {
            plain_text(short): long
            for short, (start, end) in long_forms.items()
            if end - start <= _LONGEST_NAME and (long := plain_text(document.text[start:end]))
        }
        defined = short_forms.defined_forms(definitions)
        species: list[Mention] = []
        cell_lines: list[int] = []
        for label in sorted(by_label, key="Gene".__eq__):  # Genes wait for the species.
            ranker, mentions = self._ranker(label), by_label[label]
            if not (ranker.known.lexicon or ranker.known.lessons.names):
                continue
            names: dict[tuple[str, str, str], list[Entity]] = {}
            for text, entities in mentions.items():
                forms = defined.get(text) or short_forms.forms_of(
                    text, label, mentions, definitions
                )
                names[forms] = names[forms] + entities if forms in names else entities
            parts = [(own, each) for forms, own in names.items() for each in ranker.rank(*forms)]
            if label == "Gene":
                spelled = [taxon for _, each in parts for taxon in each.spelled]
                context = SpeciesContext(document, sorted(species), mentions, cell_lines, spelled)
                yield from _gene_questions(ranker, parts, context)
                continue
            for question in _plain_questions(ranker, parts):
                yield question
                if label == "CellLine":
                    taxon = question.answer.taxon if question.answer else 0
                    cell_lines += [taxon] * len(question.entities)
                elif question.answer and label == "Species" and "Gene" in by_label:
                    number = question.answer.ids[0].removeprefix(_TAXON_PREFIX)
                    if number.isdecimal():
                        species += [Mention(e.start, e.end, int(number)) for e in question.entities]


def _plain_questions(
    ranker: Ranker, parts: list[tuple[list[Entity], Ranking]]
) -> Iterator[Question]:
    agreement = relatives.agreement([ranking for _, ranking in parts])
    for (entities, (options, answer, *_)), clues in zip(parts, agreement, strict=True):
        if any(clues):
            answer = _choice(ranker, options, clues)
        yield Question(ranker.known.label, entities, options, clues, answer)


def _gene_questions(
    ranker: Ranker, parts: list[tuple[list[Entity], Ranking]], context: SpeciesContext
) -> list[Question]:
    lexicon = ranker.known.lexicon
    is_covered = lexicon is not None and context.focus in lexicon.taxa
    without_focus = (f"{NONE}: no gene of the focus{', though it is covered' * is_covered}",)
    agreement = relatives.agreement([ranking for _, ranking in parts])
    questions, rankings = [], []
    for (entities, ranking), agreed in zip(parts, agreement, strict=True):
        options = ranking.options
        has_focus = context.focus in [each.taxon for each in options]
        for mentions, nearby in context.groups(entities):
            clues = [
                own + context.clues(each.taxon) + nearby.get(each.taxon, ())
                if each.ids
                else without_focus * (not has_focus)
                for each, own in zip(options, agreed, strict=True)
            ]
            answer = _choice(ranker, options, clues)
            questions.append(Question("Gene", mentions, options, clues, answer))
            rankings.append(ranking)
    answers = relatives.with_families(rankings, [each.answer for each in questions])
    return [
        each if answer is each.answer else each._replace(answer=answer)
        for each, answer in zip(questions, answers, strict=True)
    ]


def _choice(
    ranker: Ranker, options: tuple[Option, ...], clues: list[tuple[str, ...]]
) -> Option | None:
    weights = map(ranker.weigh_context, clues)
    return choose(options, [each.score + more for each, more in zip(options, weights, strict=True)])
