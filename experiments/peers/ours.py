"""Our own model for a job."""

from collections.abc import Sequence

from bioner_tf.core.config import ModelConfig
from bioner_tf.core.documents import Sentence
from bioner_tf.data.tags import parse_tag, tags_to_spans
from bioner_tf.model.folder import Model
from bioner_tf.model.network import Network
from bioner_tf.text.lookup import Vocabulary
from experiments.peers.job import Example, Job


def build_model(job: Job, **changes: object) -> Model:
    """An untrained model with the job's ids, and its settings but for `changes`."""
    labels = tuple(dict.fromkeys(parse_tag(tag)[1] for tag in job.tags[1:]))
    vocabulary = Vocabulary(tuple(job.words), "".join(job.characters), labels)
    network = Network(ModelConfig(**vars(job.model) | changes), vocabulary)
    if job.model.pretrained_words:
        network.word_table.assign(job.vectors)
    return Model(network, vocabulary)


def to_sentences(examples: Sequence[Example], job: Job) -> list[Sentence]:
    return [
        Sentence(tuple(tokens), tags_to_spans(job.tags[tag] for tag in tags))
        for tokens, tags in examples
    ]
