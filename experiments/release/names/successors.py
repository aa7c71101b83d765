"""Bring the corpora's identifiers of chemicals up to date.

Since BC5CDR was annotated, MeSH has made descriptors of many drugs and retired their supplementary
records: atorvastatin was C065179, and is D000069059. A drug would otherwise count as two concepts.
"""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from bioner_tf.lexicon.candidates import exact_candidates, tried
from bioner_tf.lexicon.index import Lexicon
from bioner_tf.lexicon.known import Known
from bioner_tf.lexicon.learnt import Lessons
from bioner_tf.lexicon.near import salts
from experiments.release.names.lessons import Example

# MeSH has given out identifiers of this length since 2015.
_NEW_DESCRIPTOR = re.compile(r"mesh:D\d{9}")


def updated(taught: Sequence[Example], lexicon: Lexicon) -> list[Example]:
    """The documents, with each retired record replaced by the new descriptor of the same name.

    Args:
        taught: those that teach chemicals.
        lexicon: the standard one.
    """
    known = Known("Chemical", Lessons(), lexicon)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    mentions = {(e.text, e.ids) for each in taught for e in each.document.entities}
    for text, ids in sorted(mentions):
        if len(ids) == 1 and ids[0].startswith("mesh:C") and not known.postings(ids[0]):
            found = exact_candidates(known, text) or tried(known, salts(text))
            votes[ids[0]].update(new for (new,) in found if _NEW_DESCRIPTOR.fullmatch(new))
    successors = {old: new.most_common(1)[0][0] for old, new in votes.items() if new}

    def update(example: Example) -> Example:
        entities = tuple(
            dataclasses.replace(e, ids=tuple(successors.get(each, each) for each in e.ids))
            for e in example.document.entities
        )
        return example._replace(document=dataclasses.replace(example.document, entities=entities))

    return list(map(update, taught))
