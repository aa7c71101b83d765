"""Every size and rate of the teaching. They were chosen on the dev sets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LanguageModelSettings:
    """Two LSTMs deep in each direction, trained on windows of `rows` by `width` tokens."""

    words: int = 110_000
    features: int = 512
    units: int = 1024
    rows: int = 192
    width: int = 96
    steps: int = 8_000
    learning_rate: float = 0.003


@dataclass(frozen=True)
class TeacherSettings:
    """A tagger of whole documents. `main_weight` weights the first corpus of its task."""

    units: int = 256
    layers: int = 2
    dropout: float = 0.3
    reads_document: bool = True
    reads_matches: bool = True
    main_weight: float = 3.0
    documents: int = 32
    steps: int = 1_800
    learning_rate: float = 0.002


@dataclass(frozen=True)
class StudentSettings:
    """The network that is shipped, and what it learns from.

    Args:
        word_dim: of a table that is trained, from the language model's vectors.
        char_dim: as in `ModelConfig`.
        char_units: likewise.
        word_units: likewise.
        vectors_of: a model folder whose vocabulary and frozen table it takes instead.
        dropout: before and after the word BiLSTM.
        densest: the share of the unlabelled abstracts to use: those with the most entities.
        annotated_copies: how often an epoch has the corpora's text, as the teachers label it.
        gold_copies: how often it has that text with its gold tags and its join marks.
        swaps_names: it also has a sentence for each of the material's names.
        capitals: the share of sentences that are put in capitals.
        small_letters: the share that are put in lower case.
        batch_tokens: the most in one update.
        steps: the number of updates.
        learning_rate: the highest.
    """

    word_dim: int = 96
    char_dim: int = 32
    char_units: int = 80
    word_units: int = 200
    vectors_of: str | None = None
    dropout: float = 0.1
    densest: float = 1.0
    annotated_copies: int = 2
    gold_copies: int = 0
    swaps_names: bool = True
    capitals: float = 0.06
    small_letters: float = 0.04
    batch_tokens: int = 24_000
    steps: int = 8_000
    learning_rate: float = 0.006


# Teachers that differ make different mistakes, which their average drops.
TEACHERS = {
    "pubmed": [
        TeacherSettings(),
        TeacherSettings(units=384, dropout=0.45, main_weight=2),
        TeacherSettings(layers=3, dropout=0.2),
    ],
    "jnlpba": [
        TeacherSettings(steps=700, dropout=0.4),
        TeacherSettings(steps=700, units=384, dropout=0.5),
        TeacherSettings(steps=700, layers=3, reads_matches=False),
    ],
}
STUDENTS = {
    "pubmed": StudentSettings(),
    # Runs of `bioner train` start from this model's table, and resume only if it stays the same.
    "jnlpba": StudentSettings(
        char_units=50,
        vectors_of="bioner_tf/bundled/jnlpba",
        dropout=0.2,
        densest=0.35,
        annotated_copies=1,
        gold_copies=2,
        swaps_names=False,
        capitals=0.02,
        small_letters=0.02,
        steps=3_000,
    ),
}
