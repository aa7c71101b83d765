"""Learn the names of every type, and the weights with and without a lexicon."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection

from bioner_tf.lexicon.index import Lexicon
from bioner_tf.lexicon.learnt import Lessons
from bioner_tf.lexicon.lending import lent
from bioner_tf.lexicon.linker import Linker
from bioner_tf.lexicon.publishers import standard_sources
from bioner_tf.lexicon.sources.reading import read_source
from experiments.release.names import lessons, successors, weights


def learn(lexicon: Lexicon) -> dict[str, Lessons]:
    """The content of the model's part.

    The weights come from names that were looked up without their own document's lessons. They
    would otherwise learn that a name which was seen is never wrong.

    Args:
        lexicon: the standard one.
    """
    examples = {label: lessons.examples(label) for label in lessons.TEACHERS}
    examples["Chemical"] = successors.updated(examples["Chemical"], lexicon)
    entities = (e for own in examples.values() for each in own for e in each.document.entities)
    synonyms = _synonyms({curie for entity in entities for curie in entity.ids})
    learnt: dict[str, Lessons] = {}
    for label, taught in examples.items():  # Species come first, since genes need them.
        with_lexicon: list[weights.Case] = []
        alone: list[weights.Case] = []
        for fold in range(weights.FOLDS):
            others = [each for each in taught if weights.fold_of(each) != fold]
            known = {label: lessons.count(label, others, synonyms[label])}
            if label == "Gene":
                known |= {each: learnt[each] for each in ("Species", "CellLine")}
            for cases, used in ((with_lexicon, lexicon), (alone, None)):
                linker = Linker(known, used, explains=True)
                for example in taught:
                    if weights.fold_of(example) == fold:
                        cases += weights.cases(linker, label, example)
        learnt[label] = dataclasses.replace(
            lessons.count(label, taught, synonyms[label]),
            weights=weights.fit(with_lexicon),
            weights_alone=weights.fit(alone),
        )
    return learnt


def _synonyms(ids: Collection[str]) -> dict[str, dict[str, set[str]]]:
    """The vocabularies' names of these concepts, by label. None of them goes into the part."""
    names: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for source in standard_sources():
        if source.label in ("Species", "CellLine"):  # Their names do not vary word by word.
            continue
        for entry in read_source(source):
            for each in lent(entry) if entry.lends else [entry]:
                if each.id in ids:
                    names[each.label][each.id] |= {each.name, *each.synonyms, *each.loose}
    return names
