"""Count what the corpora teach: names, genes' species, and the words that vary between names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from bioner_tf.core.documents import Document
from bioner_tf.lexicon import spelling
from bioner_tf.lexicon.learnt import Lessons
from bioner_tf.lexicon.species_context import HUMAN, usual_species
from bioner_tf.stages.abbreviations import find_abbreviations
from experiments.datasets import annotated

# The corpora that teach each type. Of two with the same abstract, the first counts.
TEACHERS = {
    "Species": ("biored", "linnaeus", "species-800"),
    "CellLine": ("biored", "bioid-cellline"),
    "Disease": ("biored", "bc5cdr", "ncbi-disease"),
    "Chemical": ("biored", "bc5cdr"),
    "Gene": ("biored", "nlm-gene", "gnormplus"),
}
_PREFIXES = {
    "Species": ("ncbitaxon:",),
    "CellLine": ("cellosaurus:",),
    "Disease": ("mesh:", "omim:"),
    "Chemical": ("mesh:",),
    "Gene": ("ncbigene:",),
}
# Where the corpora disagree, `pubmed` follows BioRED, as it does with the borders of entities.
_BIORED_WEIGHT = 2
_LEAST_CONCEPTS_OF_A_SWAP, _SWAPS_OF_A_WORD, _ADDITIONS = 2, 5, 6


class Example(NamedTuple):
    """An annotated document, with its abbreviations, and how much it counts."""

    document: Document
    corpus: str

    @property
    def weight(self) -> int:
        return _BIORED_WEIGHT if self.corpus == "biored" else 1


def examples(label: str) -> list[Example]:
    """The training documents that teach `label`. None is held out."""
    found: dict[str, Example] = {}
    for corpus in TEACHERS[label]:
        for document in find_abbreviations(annotated.training(corpus)):
            found.setdefault(document.id, Example(document, corpus))
    return list(found.values())


def proper_ids(ids: Iterable[str], label: str) -> tuple[str, ...]:
    """Those of a mention's identifiers that come from its type's vocabulary."""
    return tuple(sorted(each for each in ids if each.startswith(_PREFIXES[label])))


def count(label: str, taught: Sequence[Example], synonyms: Mapping[str, set[str]]) -> Lessons:
    """The lessons about one type, so far without weights.

    Args:
        label: the type.
        taught: the documents.
        synonyms: the vocabularies' names of each concept, which mentions are compared with.
    """
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for example in taught:
        entities = [each for each in example.document.entities if each.label == label]
        for text, ids in dict.fromkeys((e.text, proper_ids(e.ids, label)) for e in entities):
            # The other corpora of genes give a family no identifier, where BioRED lists its genes.
            if ids or label != "Gene":
                names[text][" ".join(ids)] += example.weight
    swaps, additions = _varying_words(label, names, synonyms)
    taxa = _taxa(taught) if label == "Gene" else {}
    pointers = _pointers(label, names) if label == "Disease" else {}
    counts = {text: dict(each) for text, each in names.items()}
    return Lessons(counts, taxa, swaps, additions, pointers)


def _pointers(label: str, names: Mapping[str, Counter[str]]) -> dict[str, dict[str, int]]:
    """Whatever else they say, most names with "tubular" stand for Kidney Diseases."""
    bags: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for text, counts in names.items():
        bags[tuple(sorted(set(spelling.words(spelling.tokens(text), label))))].update(counts)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for stems, counts in bags.items():
        for stem in stems:
            votes[stem][counts.most_common(1)[0][0]] += 1
    pointers: dict[str, dict[str, int]] = defaultdict(dict)
    for stem, counts in votes.items():
        for ids, times in counts.most_common(2):
            share = 5 * times // (counts.total() + 1)
            if share and len(stem) > 2 and len(ids.split()) == 1:
                pointers[stem][ids] = share
    return dict(pointers)


def _taxa(taught: Sequence[Example]) -> dict[str, list[int]]:
    """No corpus states a gene's species, so its documents vote with the species that they name."""
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for document, _ in taught:
        named = Counter(mention.taxon for mention in usual_species(document.text))
        named[HUMAN] += 0.4
        for curie in {
            each for entity in document.entities for each in proper_ids(entity.ids, "Gene")
        }:
            votes[curie].update({taxon: times / named.total() for taxon, times in named.items()})
    return {curie: [taxon for taxon, _ in each.most_common(3)] for curie, each in votes.items()}


def _varying_words(
    label: str, names: Mapping[str, Counter[str]], synonyms: Mapping[str, set[str]]
) -> tuple[dict[str, list[str]], list[str]]:
    """The words in which a mention differs from another name of its concept, if in only one."""

    def stems(name: str) -> frozenset[str]:
        return frozenset(spelling.words(spelling.tokens(name), label))

    mentions: dict[str, set[frozenset[str]]] = defaultdict(set)
    for text, counts in names.items():
        for ids in counts:
            mentions[ids].add(stems(text))
    changes: Counter[tuple[str, str]] = Counter()
    for curie, own in mentions.items():
        listed = set(map(stems, synonyms.get(curie, ())))
        seen = set()
        for mention in own - listed if curie else ():
            for other in own | listed:
                dropped, added = mention - other, other - mention
                if len(added) == 1 and len(dropped) <= 1 and mention & other:
                    seen.add((min(dropped, default=""), min(added)))
        changes.update(seen)
    swaps: dict[str, list[str]] = defaultdict(list)
    for (word, other), concepts in sorted(changes.items(), key=lambda each: (-each[1], each[0])):
        if concepts >= _LEAST_CONCEPTS_OF_A_SWAP and not word.isdigit():
            swaps[word].append(other)
    additions = swaps.pop("", [])[:_ADDITIONS]
    return {word: others[:_SWAPS_OF_A_WORD] for word, others in swaps.items()}, additions
