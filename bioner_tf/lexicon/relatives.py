"""What a document's other names say about a name that is vague by itself."""

import re
from collections.abc import Iterator, Sequence

from bioner_tf.lexicon.learnt import Ids
from bioner_tf.lexicon.ranking import AGREES, Option, Ranking

_NUMBERED = re.compile(r"(\D.+?)\d[\d.]*(?:[a-z]\d*)?")


def agreement(rankings: Sequence[Ranking]) -> Iterator[list[tuple[str, ...]]]:
    """Yield for each name a clue for each of its options that is the best one of another name.

    Args:
        rankings: of a document's names of one type.
    """
    best: dict[Ids, int] = {}
    for options, *_ in rankings:
        best[options[0].ids] = best.get(options[0].ids, 0) + 1
    best.pop((), None)
    for options, *_ in rankings:
        first = options[0]
        yield [(AGREES,) if best.get(each.ids, 0) > (each is first) else () for each in options]


def with_families(
    rankings: Sequence[Ranking], answers: Sequence[Option | None]
) -> Iterator[Option | None]:
    """Yield the answers, with a family's name standing for its members in the same document.

    "MMPs" means MMP2 and MMP9 in a text about those two.

    Args:
        rankings: of a document's names of genes.
        answers: the gene that each stands for by itself.
    """
    by_root: dict[str, dict[str, Option]] = {}
    for ranking, answer in zip(rankings, answers, strict=True):
        if answer and len(answer.ids) == 1:
            for key in (*ranking.keys, answer.name.lower()):
                if found := _NUMBERED.fullmatch(key):
                    by_root.setdefault(found[1], {})[answer.ids[0]] = answer
    for ranking, answer in zip(rankings, answers, strict=True):
        genes: dict[str, Option] = {}
        # CAT stays catalase beside CAT1, since it is a symbol itself.
        for key in () if answer and answer.name.lower() in ranking.keys else ranking.keys:
            genes |= by_root.get(key) or by_root.get(key.removesuffix("s"), {})
        if ids := tuple(sorted(genes)):
            yield Option(0.0, ids, "; ".join(genes[each].name for each in ids), genes[ids[0]].taxon)
        else:
            yield answer
