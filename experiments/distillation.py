"""Several trained models label abstracts together, and one more model learns from those labels."""

import dataclasses
import heapq
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import tensorflow as tf

from bioner_tf.data.examples import to_sentences
from bioner_tf.data.tags import tags_to_spans
from bioner_tf.documents import Document, Sentence
from bioner_tf.errors import BionerError
from bioner_tf.layers import chain
from bioner_tf.layers.layouts import choose_kernel
from bioner_tf.model_folder import Model
from bioner_tf.pipeline import flatten
from bioner_tf.text.lookup import Lookup
from bioner_tf.text.tokenizer import tokenize_documents
from bioner_tf.training.corpus import Corpus

_ABSTRACTS = 8_000
# So that the annotators' labels stay about two fifths of what the student reads.
_GOLD_REPEATS = 3
_GROUP_SENTENCES = 256
_WORD = re.compile(r"[^\W_]+")


def student_corpus(
    corpus: Corpus, teachers: Sequence[Model], unlabelled: Iterable[Document]
) -> Corpus:
    """The corpus with model-labelled sentences added to its training part."""
    chosen = most_alike(list(unlabelled), corpus.unmarked_train, _ABSTRACTS)
    sentences = [s.tokens for d in tokenize_documents(chosen) for s in to_sentences(d)[0]]
    train = [*corpus.train] * _GOLD_REPEATS + label(sentences, teachers)
    return dataclasses.replace(corpus, train=train)


def most_alike(
    documents: Sequence[Document], sentences: Sequence[Sentence], count: int
) -> list[Document]:
    """The documents whose words are likeliest in `sentences`, against in all the documents."""
    wanted = Counter(word for s in sentences for word in _WORD.findall(" ".join(s.tokens)))
    usual = Counter(word for document in documents for word in _WORD.findall(document.text))
    scale = usual.total() / wanted.total()
    merit = {word: math.log1p(scale * wanted[word] / seen) for word, seen in usual.items()}

    def likeness(document: Document) -> float:
        words = _WORD.findall(document.text)
        return sum(merit[word] for word in words) / max(len(words), 1)

    return heapq.nlargest(count, documents, key=likeness)


def label(sentences: Iterable[tuple[str, ...]], teachers: Sequence[Model]) -> list[Sentence]:
    """Each sentence with the best legal path under the teachers' mean scores, shortest first."""
    vocabulary, networks = teachers[0].vocabulary, [teacher.network for teacher in teachers]
    if any(teacher.vocabulary != vocabulary for teacher in teachers):
        raise BionerError("the teachers' vocabularies differ; train them on one corpus and vectors")
    lookup, names = Lookup(vocabulary), vocabulary.tags

    def decode(tokens: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        batch = lookup.batch(tokens, lengths)
        emissions = tf.reduce_mean([n.emissions(batch, choose_kernel()) for n in networks], 0)
        transitions = tf.reduce_mean([n.tag_transitions() for n in networks], 0)
        emissions, transitions = networks[0].rules.apply(emissions, lengths, transitions)
        return chain.viterbi(emissions, lengths, transitions)

    inputs = [tf.TensorSpec([None], dtype) for dtype in (tf.string, tf.int32)]
    graph = tf.function(decode, input_signature=inputs, autograph=False)
    labelled, waiting = [], iter(sorted(sentences, key=len))
    while group := list(itertools.islice(waiting, _GROUP_SENTENCES)):
        for tokens, path in zip(group, graph(*flatten(group)).numpy(), strict=True):
            labelled.append(Sentence(tokens, tags_to_spans(names[i] for i in path[: len(tokens)])))
    return labelled
