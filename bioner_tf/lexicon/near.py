"""Keys that are near a name's own: with a word dropped, swapped or added, or a letter changed."""

import re
from collections.abc import Iterator

from bioner_tf.lexicon.known import Known
from bioner_tf.lexicon.spelling import bag, squeeze, stem_of, tokens, words

# How it was made, the stems that were dropped, the one that was put in, and how many were kept.
type Change = tuple[str, list[str], str, int]
type Attempts = Iterator[tuple[str, Change]]

_MOST_WORDS = 10
_LETTERS_OF_A_LONG_WORD = range(8, 30)
_SHORTEST_ROOT = 6
BRACKETS = re.compile(r"([^(]*[^( ]) ?\(([^()]+)\)(.*)")
_REWRITES = {
    "Gene": {
        # The species, the phosphorylated form or the reagent, as in hTERT, p-Akt or siEGFR.
        "without its prefix": (r"^(?:(?:rh|si|sh|hu|[hmrpdxzc])-?(?=[A-Z])|(?:hsa|mmu|rno)-)", ""),
        "without its arm": (r"-[35]p$", ""),
        "without its last letter": (r"(?<=\d)[a-z]$|(?<=[A-Z]{3})[a-z]$", ""),
    },
    "Chemical": {
        "without its isomer or isotope": (
            r"^(?:(?:[DLdlRS]|[Dd][Ll]|cis|trans|\([RS+\-/±]+\)|[\[(]+\d+\)?[A-Z]\]?)-)+",
            "",
        ),
        "as an acid": (r"ate$", "ic acid"),
        "as an ion": (r"ic acid$", "ate"),
        "as a class of agents": (r"(?: drugs?| medications?|(?<=ic)s?|(?<=ant)s?)$", " agents"),
    },
    "Disease": {"as a deficiency": (r"[- ](?:deficient|null)$", " deficiency")},
}
_PATTERNS = {
    label: [(how, re.compile(pattern), other) for how, (pattern, other) in rewrites.items()]
    for label, rewrites in _REWRITES.items()
}
# MeSH heads many a drug's record with the salt in which it is sold.
_SALTS = (
    "hydrochloride",
    "sulfate",
    "sodium",
    "calcium",
    "mesylate",
    "citrate",
    "fumarate",
    "acetate",
    "chloride",
    "tartrate",
    "maleate",
    "bromide",
)
_DISEASE, _SYNDROME = map(stem_of("Disease"), ("disease", "syndrome"))


def rounds(known: Known, name: str) -> Iterator[Attempts]:
    """Yield the keys to try, in rounds. A later round strays further.

    Args:
        known: the names of its type.
        name: a mention.
    """
    yield _rewritten(name, known.label)
    all_parts = tokens(name)
    stem = stem_of(known.label)
    parts = [part for part in all_parts if stem(part)]
    stems = list(map(stem, parts))
    if not 0 < len(stems) <= _MOST_WORDS:
        return
    if known.lessons.names:  # Otherwise nothing has taught which words may go.
        yield _one_word_changed(known, parts, stems)
    if len(parts) == 1 and len(parts[0]) in _LETTERS_OF_A_LONG_WORD:
        yield _one_letter_changed(known, parts[0])
    if known.lessons.names:
        yield _shortened(known, parts, stems)


def salts(name: str) -> Attempts:
    """The keys of a drug's usual salts."""
    if name.isalpha() and len(name) > _SHORTEST_ROOT:
        yield from ((name.lower() + salt, ("as a salt", [], "", 1)) for salt in _SALTS)


def describe(change: Change) -> list[str]:
    """The clues that a change gives."""
    how, dropped, added, kept = change
    clues = ["near", f"near: {how}"]
    if dropped:
        clues.append(f"near: kept {min(kept, 4)}, dropped {min(len(dropped), 3)}")
    for word in dropped:
        shape = "a number" if word.isdigit() else "a letter" if len(word) == 1 else word
        clues.append(f"near: dropped {shape}")
    if added:
        clues.append(f"near: added {added}")
        if dropped:
            clues.append(f"near: {added} for {dropped[-1]}")
    return clues


def _rewritten(name: str, label: str) -> Attempts:
    texts = [(how, pattern.sub(other, name, 1)) for how, pattern, other in _PATTERNS.get(label, ())]
    if "(" in name and (found := BRACKETS.fullmatch(name)):
        texts += (
            ("without the brackets", found[1] + found[3]),
            ("from the brackets on", found[2] + found[3]),
        )
    if name.endswith("s"):
        texts.append(("singular", name[:-1]))
    if label == "Chemical":
        yield from salts(name)
    for how, text in texts:
        if text != name:
            parts = tokens(text)
            yield squeeze(parts), (how, [], "", 0)
            yield bag(words(parts, label)), (how, [], "", 0)


def _one_word_changed(known: Known, parts: list[str], stems: list[str]) -> Attempts:
    label, count = known.label, len(stems)
    yield squeeze(stems), ("stems run together", [], "", count)
    for at, stem in enumerate(stems):
        place = "last" if at == count - 1 else "inner" if at else "first"
        for swap in known.lessons.swaps.get(stem, ()):
            swapped = [*stems[:at], swap, *stems[at + 1 :]]
            yield bag(swapped), (f"swapped {place}", [stem], swap, count - 1)
        if _says_something(rest := stems[:at] + stems[at + 1 :]):
            change = f"dropped {place}", [stem], "", count - 1
            yield bag(rest), change
            if count > 2 and label != "Disease":
                yield squeeze(parts[:at] + parts[at + 1 :]), change
    for addition in known.lessons.additions:
        yield bag([*stems, addition]), ("added", [], addition, count)
        if label == "Gene":
            yield squeeze([*parts, addition]), ("appended", [], addition, count)


def _one_letter_changed(known: Known, word: str) -> Attempts:
    change: Change = "misspelt", [], "", 1
    for at in range(2, len(word) - 1):
        yield word[:at] + word[at + 1 :], change
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :], change
        yield word[: at + 1] + word[at:], change
        if word[at] in "aeiou":
            yield from ((word[:at] + vowel + word[at + 1 :], change) for vowel in "aeio")
    if known.label == "Disease":  # A myeloneuropathy is a neuropathy.
        stem = stem_of(known.label)(word)
        for start in range(3, len(stem) - _SHORTEST_ROOT + 1):
            yield stem[start:], ("kept the end of a word", [stem[:start]], "", 1)


def _shortened(known: Known, parts: list[str], stems: list[str]) -> Attempts:
    count, is_disease = len(stems), known.label == "Disease"
    for kept in range(count - 2, 0, -1):
        for start in range(count - kept, -1, -1):
            end = start + kept
            if _says_something(rest := stems[start:end]):
                place = "end" if end == count else "middle" if start else "start"
                change = f"kept the {place}", stems[:start] + stems[end:], "", kept
                yield bag(rest), change
                if kept > 1 and not is_disease:
                    yield squeeze(parts[start:end]), change
    if is_disease and count > 1:
        heads = dict.fromkeys((stems[-1], _DISEASE, *known.lessons.swaps.get(stems[-1], ())[:2]))
        for at, stem in enumerate(stems[:-1]):
            dropped = stems[:at] + stems[at + 1 :]
            for head in heads:
                if head == stems[-1]:
                    yield bag([stem, head]), ("kept a word and the last", dropped[:-1], "", 2)
                else:
                    yield bag([stem, head]), ("kept a word, swapped the last", dropped, head, 1)


def _says_something(stems: list[str]) -> bool:
    """A lone letter, number or "disease" names some concept, but not what a longer name means."""
    if len(stems) != 1:
        return bool(stems)
    return len(stems[0]) > 2 and not stems[0].isdigit() and stems[0] not in (_DISEASE, _SYNDROME)
