"""Entity scores by the rules of the JNLPBA shared task: exact, left and right matches."""

import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from bioner_tf.core.config import TagRule
from bioner_tf.core.documents import Entity, Span
from bioner_tf.data.tags import parse_tag, tags_to_spans, to_iob2

Mentions = Sequence[Span] | Sequence[Entity]

_MATCHES = ("exact", "left", "right")
# What could match: a label, one of _MATCHES, and a place.
type _Keys = Counter[tuple[str, str, object]]


@dataclass(frozen=True)
class Counts:
    """How many entities there are, and how many predictions match one with the same label.

    Args:
        gold: the gold entities.
        predicted: the predictions.
        exact: the predictions with both borders right.
        left: those with the right start.
        right: those with the right end.
    """

    gold: int = 0
    predicted: int = 0
    exact: int = 0
    left: int = 0
    right: int = 0

    @property
    def precision(self) -> float:
        return self.rates(self.exact)[0]

    @property
    def recall(self) -> float:
        return self.rates(self.exact)[1]

    @property
    def f1(self) -> float:
        return self.rates(self.exact)[2]

    def rates(self, matched: int) -> tuple[float, float, float]:
        """Precision, recall and F1 for one of the three match counts."""
        return match_rates(self.gold, self.predicted, matched)

    def as_json(self) -> dict[str, float]:
        rates = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return dataclasses.asdict(self) | rates

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        return cls(*(record[field.name] for field in dataclasses.fields(cls)))


@dataclass(frozen=True)
class Scores:
    """The counts of a whole corpus.

    Args:
        overall: summed over the labels.
        labels: by label, in alphabetical order.
    """

    overall: Counts
    labels: Mapping[str, Counts]

    def as_json(self) -> dict[str, Any]:
        labels = {label: counts.as_json() for label, counts in self.labels.items()}
        return {"overall": self.overall.as_json(), "labels": labels}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        labels = {label: Counts.from_json(counts) for label, counts in record["labels"].items()}
        return cls(Counts.from_json(record["overall"]), labels)

    def table(self) -> str:
        """Percentages for each label and overall, as plain text."""
        rows = [*self.labels.items(), ("overall", self.overall)]
        width = max(len(label) for label, _ in rows)
        lines = [
            " " * (width + 18) + "".join(f"{match:^23}" for match in _MATCHES).rstrip(),
            f"{'label':<{width}}{'gold':>8}{'predicted':>10}" + f"{'P':>9}{'R':>7}{'F1':>7}" * 3,
        ]
        for label, counts in rows:
            line = f"{label:<{width}}{counts.gold:>8}{counts.predicted:>10}"
            for match in _MATCHES:
                rates = counts.rates(getattr(counts, match))
                line += "  " + "".join(f"{100 * rate:7.2f}" for rate in rates)
            lines.append(line)
        return "\n".join(lines)


def match_rates(gold: int, predicted: int, matched: int) -> tuple[float, float, float]:
    """Precision, recall and F1. All are 0 where a count is.

    Args:
        gold: the number of right answers.
        predicted: the number of predictions.
        matched: the number of predictions that are right.
    """
    if not (matched and gold and predicted):
        return 0.0, 0.0, 0.0
    return matched / predicted, matched / gold, 2 * matched / (gold + predicted)


def score(pairs: Iterable[tuple[Mentions, Mentions]]) -> Scores:
    """Count matches over (gold, predicted) pairs, each of one sentence or document.

    An entity matches at most once, so nested or repeated ones cannot inflate a count.

    Args:
        pairs: the entities or spans of both sides. Add `(entities, [])` for gold entities that
            nothing can match.
    """
    return _count((_keys(gold), _keys(predicted)) for gold, predicted in pairs)


def score_tags(
    pairs: Iterable[tuple[Sequence[str], Sequence[str]]], rule: TagRule, missed: Mentions = ()
) -> Scores:
    """As `score`, for tags that need not be well formed.

    Args:
        pairs: the gold and the predicted tags of each sentence, in IOB2, IOBES or BILOU.
        rule: "conlleval" lets any tag open an entity, "strict" only `B-`, and "official" counts
            as JNLPBA's script does.
        missed: gold entities that no tags can hold. They count against recall.
    """
    read = {"conlleval": _repaired_keys, "strict": _strict_keys, "official": _official_keys}[rule]
    keys = ((read(gold), read(predicted)) for gold, predicted in pairs)
    return _count(itertools.chain(keys, [(_keys(missed), Counter())]))


def _count(pairs: Iterable[tuple[_Keys, _Keys]]) -> Scores:
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for gold, predicted in pairs:
        for side, keys in (("gold", gold), ("predicted", predicted)):
            for (label, match, _), count in keys.items():
                if match == "left":  # Under every rule, an entity has one of these.
                    tallies[label][side] += count
        for (label, match, _), count in (gold & predicted).items():
            tallies[label][match] += count
    labels = {label: Counts(**tallies[label]) for label in sorted(tallies)}
    return Scores(Counts(**sum(tallies.values(), Counter())), labels)


def _repaired_keys(tags: Sequence[str]) -> _Keys:
    return _keys(tags_to_spans(tags))


def _strict_keys(tags: Sequence[str]) -> _Keys:
    tags = list(map(to_iob2, tags))
    return _keys([span for span in tags_to_spans(tags) if tags[span.start].startswith("B")])


def _official_keys(tags: Sequence[str]) -> _Keys:
    """An entity is a `B-` with all the `I-` after it, whatever their labels.

    A run of `I-` alone is no entity, and yet the script counts its end as a right border.
    """
    parsed = [parse_tag(to_iob2(tag)) for tag in tags]
    borders = [place for place, (role, _) in enumerate(parsed) if role != "I"]
    keys: _Keys = Counter()
    for start, end in itertools.pairwise(sorted({0, *borders, len(parsed)})):
        role, label = parsed[start]
        if role == "B":
            keys[label, "left", start] += 1
            keys[label, "exact", (start, *parsed[start:end])] += 1
        if last_label := parsed[end - 1][1]:
            keys[last_label, "right", end] += 1
    return keys


def _keys(mentions: Mentions) -> _Keys:
    keys: list[tuple[str, str, object]] = []
    for mention in mentions:
        fragments = mention.fragments if isinstance(mention, Entity) else ()
        places = ((mention.start, mention.end, fragments), mention.start, mention.end)
        keys += [(mention.label, *pair) for pair in zip(_MATCHES, places, strict=True)]
    return Counter(keys)
