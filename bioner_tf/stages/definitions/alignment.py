"""Lines up a short form's letters with the words before it.

An anchor is a letter that is the initial of a word. An alignment is a chain of anchors in order.
The letters between two anchors lie inside the first one's word, or are left over, and the words
between them are passed over. `HDAC` anchors at `histone` and `deacetylase`, which also holds `AC`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from bioner_tf.stages.definitions.words import FUNCTION_WORDS

# These only choose among alignments with the same first anchor. The learnt weights do the rest.
_INNER_COST, _LEFT_OVER_COST, _WORD_COST, _SMALL_WORD_COST = 2, 7, 5, 1
_MOST_PASSED_OVER = 3 * _WORD_COST + 2 * _SMALL_WORD_COST


class Chain(NamedTuple):
    """An anchor, and the cheapest way on from it to the end.

    Args:
        word: the position of its word.
        letter: the position of its letter.
        cost: of the whole chain.
        following: the next anchor. The chain ends with one past the last word and letter.
    """

    word: int
    letter: int
    cost: int
    following: Chain | None


def chains(letters: str, words: Sequence[str]) -> list[Chain]:
    """The cheapest chain from each anchor that has one.

    Args:
        letters: those of the short form, in lower case.
        words: in lower case. Every chain runs to the end of them.
    """
    found = [Chain(len(words), len(letters), 0, None)]
    # The cost of passing over all the words from each position on.
    passing = [0] * (len(words) + 1)
    for position in range(len(words) - 1, -1, -1):
        word, after = words[position], passing[position + 1]
        is_small = len(word) < 3 or word in FUNCTION_WORDS
        passing[position] = after + (_SMALL_WORD_COST if is_small else _WORD_COST)
        letter = letters.find(word[0])
        while letter >= 0:
            best, least = None, 1000
            for chain in found:
                next_word, next_letter, cost, _ = chain
                if next_letter > letter and next_word > position:
                    passed = after - passing[next_word]
                    cost += passed
                    if cost >= least or passed > _MOST_PASSED_OVER:
                        continue
                    at = 0
                    for inner in letters[letter + 1 : next_letter]:
                        if (place := word.find(inner, at + 1)) > 0:
                            at, cost = place, cost + _INNER_COST
                        else:
                            cost += _LEFT_OVER_COST
                    if cost < least:
                        best, least = chain, cost
            if best:
                found.append(Chain(position, letter, least + 2 * is_small, best))
            letter = letters.find(word[0], letter + 1)
    return found[1:]


def likely_chains(letters: str, words: Sequence[str]) -> list[Chain]:
    """The chains that are not far worse than the best, if that explains enough of the letters.

    Args:
        letters: as for `chains`.
        words: as for `chains`.
    """
    found = chains(letters, words)
    costs = [chain.cost + _LEFT_OVER_COST * chain.letter for chain in found]
    limit = min(min(costs, default=0) + 10, 11 + 3 * len(letters))
    return [c for c, cost in zip(found, costs, strict=True) if cost <= limit and c.letter < 3]
