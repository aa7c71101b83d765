"""The long forms that a site may have, each with the names of the features that describe it."""

import re
from collections.abc import Iterator

from bioner_tf.stages.definitions.alignment import Chain, likely_chains
from bioner_tf.stages.definitions.sites import Site
from bioner_tf.stages.definitions.words import FUNCTION_WORDS, GREEK_LETTERS, SYMBOLS
from bioner_tf.text.brackets import is_balanced
from bioner_tf.text.folding import fold

_MOST_LETTERS = 12
_MOST_WORDS = 24
# How far from its definition a use of the short form is looked for.
_REACH = 2000

_WORD = re.compile(r"([^\W\d_]+|\d+)")
_NO_LETTER = re.compile(r"[\W_]+")
_GREEK = re.compile("|".join(sorted(GREEK_LETTERS)), re.IGNORECASE)
_EARLIER_CLAUSES = re.compile(r"(?s).*(?:(?:\w{3}|[\d)])[.?!]\s+(?=[A-Z])|[;:]\s|\n\s*\n)")
_ASIDE = re.compile(r"(?<=\s)(?:\([^()]+\)|\[[^\[\]]+\])(?=[\s,-])")
_PREFIX = re.compile(r" (?:mono|bis|di(?![sfeav])|tris?|tetra|penta|hexa|poly|pre|anti)(?=\w{5})")
_NUMERAL = re.compile(r"[IVX]+[a-c]?|[ivx]+")

# For each letter that an alignment leaves over, the words between the anchors around it.
type _LeftOver = dict[int, range]


def candidates(text: str, site: Site) -> Iterator[tuple[int, list[str]]]:
    """Where the long form may start, and what speaks for or against that.

    Args:
        text: the one that the site lies in.
        site: its long form ends at `site.end`.
    """
    letters, is_plural = _letters(site.short)
    if not 0 < len(letters) <= _MOST_LETTERS:
        return
    phrase = _Phrase(text, site, letters)
    found = likely_chains(phrase.letters, phrase.words)
    if not found:
        return
    shared = _site_features(text, site, phrase)
    if is_plural:
        shared.append(f"plural {phrase.words[-1].endswith('s')}")
    for chain in found:
        features, left_over, passed = _chain_features(phrase, chain)
        for first in phrase.starts(chain, left_over):
            start = phrase.offset(first)
            long = text[start : site.end]
            if len(long) > len(site.short) and is_balanced(long):
                unused = [*range(first, chain.word), *passed]
                own = _left_over_features(phrase, first, left_over, unused)
                own += _unused_features(phrase, chain.word, unused) + _start_features(phrase, first)
                own.append(f"ratio {min(len(long) // len(site.short), 4)}")
                if len(site.short) > 1 and site.short in long:
                    own.append("holds the short form")
                yield start, shared + features + own


def _letters(short: str) -> tuple[str, bool]:
    """The letters and digits to explain, a Greek one by its initial, and without a plural's `s`."""
    letters = short if short.isascii() else fold(short)
    if len(letters) > 4:
        letters = _GREEK.sub(lambda name: name[0][0], letters)
    if not letters.isalnum():
        letters = _NO_LETTER.sub("", letters)
    is_plural = len(letters) > 2 and letters[-1] == "s" and not letters[-2].islower()
    return letters[:-1] if is_plural else letters, is_plural


class _Phrase:
    """The last words of a site's stretch of text, beside the letters that they must explain."""

    def __init__(self, text: str, site: Site, letters: str) -> None:
        self.cased_letters = letters
        self.letters = lowered = letters.lower()[: len(letters)]
        self.kind, self.end = site.kind, site.end
        stretch = text[site.start : site.end]
        count = len(letters) + (4 if len(letters) > 1 else 2)
        if len(chunks := stretch.rsplit(None, count)) > count:
            stretch = stretch[len(chunks[0]) :]
        if earlier := _EARLIER_CLAUSES.match(stretch):
            stretch = stretch[earlier.end() :]
        self.is_shouted = stretch.isupper() and len(stretch) > 8
        if "(" in stretch or "[" in stretch:
            # In "nitric oxide (NO) synthase (NOS)", the first bracket gives no letter.
            stretch = _ASIDE.sub(lambda aside: "|" * len(aside[0]), stretch)
        self._parts = parts = _WORD.split(stretch)[-2 * _MOST_WORDS - 1 :]
        self.gaps, self.cased_words = parts[::2], parts[1::2]
        if stretch.isascii():
            words = " ".join(self.cased_words).lower().split()
        else:
            words = [(fold(word) or word).lower() for word in self.cased_words]
        if not SYMBOLS.keys().isdisjoint(words):
            words = [SYMBOLS[w] if SYMBOLS.get(w, " ") in lowered else w for w in words]
        # "inositol trisphosphate (IP3)" takes its `P` from behind a prefix.
        self.stems: set[int] = set()
        if _PREFIX.search(" " + " ".join(words)):
            for position, word in enumerate(words):
                stem = _PREFIX.sub("", f" {word}")
                if stem[0] in lowered and word[0] not in lowered:
                    words[position] = stem
                    self.stems.add(position)
        self.words = words
        self.size = min(len(letters), 5)
        self.shape = "shouted" if self.is_shouted else _shape(letters)

    def offset(self, first: int) -> int:
        """Where a long form starts whose first word this is: `[3H]thymidine` at its bracket."""
        start = self.end - len("".join(self._parts[2 * first + 1 :]))
        gap = self.gaps[first]
        if gap.endswith(("(", "[")) and self.gaps[first + 1][:1] not in " -":
            return start - 1
        return start

    def opens_chunk(self, position: int) -> bool:
        """Whether no other word is joined to this one's front, as `beta-` is to `beta-glucan`."""
        gap = self.gaps[position]
        return position == 0 or gap == " " or len(f".{gap}.".split()) > 1

    def starts(self, chain: Chain, left_over: _LeftOver) -> Iterator[int]:
        """The first anchor's word, and those before it that may belong to the long form too."""
        first = chain.word
        if self.gaps[first] or not first:
            yield first
        while not self.opens_chunk(first):
            first -= 1
            if self.opens_chunk(first) or self.gaps[first] in ("/", "--"):
                yield first
        if self.kind != "usual" and first:
            yield 0
        elif left_over:
            # "type 1 protein phosphatase (PP1)"
            wanted = {self.letters[letter] for letter in left_over}
            for earlier in range(first - 1, max(first - 4, -1), -1):
                near = self.words[earlier : min(earlier + 2, first)]
                if self.opens_chunk(earlier) and any(word[0] in wanted for word in near):
                    yield earlier

    def word_class(self, position: int) -> str:
        word, cased = self.words[position], self.cased_words[position]
        if word in FUNCTION_WORDS and (not cased.isupper() or self.is_shouted):
            return "function"
        if position in self.stems:
            return "stem"
        if word.isdigit():
            return "number"
        if len(word) == 1 or word in GREEK_LETTERS:
            return "letter"
        if cased.islower() or self.is_shouted:
            return "word"
        return "name" if cased.istitle() else "acronym"

    def letter_class(self, position: int) -> str:
        letter = self.cased_letters[position]
        return "digit" if letter.isdigit() else "small" if letter.islower() else "capital"


def _shape(letters: str) -> str:
    if letters.isupper():
        return "capitals" if letters.isalpha() else "code"
    return "small" if letters.islower() else "name" if letters.istitle() else "mixed"


def _site_features(text: str, site: Site, phrase: _Phrase) -> list[str]:
    short, shape = site.short, phrase.shape
    stem = short.removesuffix("s") or short
    end = max(site.at + len(short), site.end)
    is_reused = _occurs(text, stem, end, end + _REACH)
    features = [
        site.kind,
        f"shape {shape}",
        f"shape {shape} {site.kind}",
        f"shape {shape} {phrase.size}",
        f"reused {is_reused}",
        f"reused {is_reused} {shape}",
        f"reused {is_reused} {phrase.size}",
    ]
    if site.goes_on:
        features.append(f"goes on {site.kind}")
        if any(map(str.isdigit, text[end : end + 5])):
            features.append("goes on with a figure")
    if short.endswith("."):
        features.append(f"dotted {short.lower() in ('e.g.', 'i.e.')}")
    if site.kind == "usual" and text[site.end] in "([":
        features += "no space", f"no space {shape}"
    if " " in short:
        features.append(f"spaced {shape}")
    if _NUMERAL.fullmatch(short):
        features.append("numeral")
    if phrase.gaps[-1]:
        features.append(f"ends with {phrase.gaps[-1][-1]}")
    features.append(f"last {phrase.word_class(len(phrase.words) - 1)}")
    return features


def _occurs(text: str, token: str, start: int, end: int) -> bool:
    while (start := text.find(token, start, end)) >= 0:
        after = text[start + len(token) : start + len(token) + 2].removeprefix("s")
        if not (text[start - 1].isalpha() or after[:1].isalpha()):
            return True
        start += 1
    return False


def _chain_features(phrase: _Phrase, chain: Chain) -> tuple[list[str], _LeftOver, list[int]]:
    """The features of an alignment, its left-over letters, and the words that it passes over."""
    features: list[str] = []
    passed: list[int] = []
    left_over = dict.fromkeys(range(chain.letter), range(chain.word))
    anchors = 0
    while following := chain.following:
        word, kind, at = phrase.words[chain.word], phrase.word_class(chain.word), 0
        between = range(chain.word + 1, following.word)
        features.append(f"initial {phrase.letter_class(chain.letter)} of {kind}")
        for position in range(chain.letter + 1, following.letter):
            letter = phrase.letters[position]
            if (place := word.find(letter, at + 1)) < 0:
                left_over[position] = between
                continue
            how = "next" if place == at + 1 else "vowel" if letter in "aeiou" else "later"
            host = kind if kind == "acronym" else _length_class(word)
            features += f"inner {how} {phrase.letter_class(position)}", f"inner {how} in {host}"
            at = place
        passed += between
        anchors, chain = anchors + 1, following
    features += f"anchors {min(anchors, 5)} of {phrase.size}", f"trailing {min(len(between), 3)}"
    if between:
        features += f"trailing of {phrase.size}", f'trailing "{phrase.words[-1]}"'
        if any(phrase.words[position] in FUNCTION_WORDS for position in between):
            features.append("trailing phrase")
    return features, left_over, passed


def _left_over_features(
    phrase: _Phrase, first: int, left_over: _LeftOver, unused: list[int]
) -> list[str]:
    """Whether each left-over letter is an initial out of order, is hidden in a word, or is missing.

    The words that turn out to give a letter are taken out of `unused`.
    """
    if not left_over:
        return [f"explained in {phrase.size}", f"explained {phrase.shape}"]
    words, last = phrase.words, len(phrase.letters) - 1
    features: list[str] = []
    missing, hosts = 0, set()
    for position, between in left_over.items():
        letter, kind = phrase.letters[position], phrase.letter_class(position)
        where = "first" if not position else "last" if position == last else "mid"
        if moved := [at for at in unused if words[at][0] == letter]:
            unused.remove(moved[0])
            features += f"moved {kind}", f"moved {where}"
        elif hidden := [at for at in unused if letter in words[at]]:
            host = next((at for at in hidden if at in between), hidden[0])
            features += f"hidden {kind}", f"hidden {where}", f"hidden in order {host in between}"
            features.append(f"hidden in {_length_class(words[host])}")
            if between.start and host in between:
                hosts.add(host)
        else:
            missing += kind != "digit"
            is_near = letter in "".join(words[first:])
            features += f"missing {kind} {where}", f"missing {is_near} {kind}"
            if kind != "capital" and where != "mid":
                features.append(f"missing {letter} {where}")
    unused[:] = [at for at in unused if at not in hosts]
    return [*features, f"missing {min(missing, 3)} of {phrase.size}"]


def _unused_features(phrase: _Phrase, anchor: int, unused: list[int]) -> list[str]:
    """Describe the words that give no letter, before the first `anchor`'s word and after it."""
    features: list[str] = []
    count = 0
    for position in unused:
        word, kind = phrase.words[position], phrase.word_class(position)
        if position < anchor:
            features += f"leading {kind}", f'leading "{word}"'
        else:
            features += f"passed {kind} {not phrase.opens_chunk(position)}", f'passed "{word}"'
            count += kind in ("word", "name", "acronym")
    return [*features, f"passed {min(count, 3)} of {phrase.size}"]


def _start_features(phrase: _Phrase, first: int) -> list[str]:
    """Describe the long form's first word, what comes before it, and the punctuation after it."""
    kind = phrase.word_class(first)
    features = [f"first {kind}"]
    if kind == "function":
        features.append(f'first "{phrase.words[first]}"')
    if not first:
        features.append(f"opens {phrase.kind}")
    else:
        before = phrase.word_class(first - 1)
        gap = phrase.gaps[first].strip()[-1:] or " "
        features += f"after {gap} {before}", f"after {before} {phrase.kind}"
        if gap == " ":
            features += f"after {before} comes {kind}", f'after "{phrase.words[first - 1]}"'
        elif not phrase.opens_chunk(first):
            features.append("inside a chunk")
    signs = {gap.strip()[:1] for gap in phrase.gaps[first + 1 : -1] if len(gap) > 1}
    return features + [f"crosses {sign}" for sign in sorted(signs) if sign]


def _length_class(word: str) -> int:
    return min(len(word) // 4, 3)
