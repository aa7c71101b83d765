"""Open one version of an export, and call it with NumPy arrays."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf.message import DecodeError
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from bioner_tf.core.errors import BionerError
from bioner_tf.export import layout
from bioner_tf.export.screening import screen
from bioner_tf.files import migrations
from bioner_tf.files.parts import read_parts
from bioner_tf.files.stored import RELATIONS, check_version, reading
from bioner_tf.model.graph import Found, Reading
from bioner_tf.model.readouts import TokenStates
from bioner_tf.stages.entities import EntityStage
from bioner_tf.text.batching import encode_texts

Arrays = Mapping[str, np.ndarray]

_REMEDY = "run `bioner export` again"
_FAILED_CHECK = re.compile(r"assertion failed: \[(.*?)\]")


class Export:
    """A SavedModel that `bioner export` wrote. Many threads may call it at once.

    Args:
        folder: one version of an export. It is read whole, so it may be deleted afterwards.

    Attributes:
        labels: the types of entity that it finds.
        stages: as in `Model`. They are Python, and no part of the graph.
        parts: as in `Model`.
        entities: the graph as the first stage of a chain.
    """

    def __init__(self, folder: Path) -> None:
        if "[" in str(folder):  # TensorFlow would take the path for a glob pattern.
            raise BionerError("TensorFlow cannot load from a path with a [; move it", folder)
        self.version = layout.version_number(folder.resolve()) or 1
        with reading(folder / layout.MANIFEST, _REMEDY) as path:
            manifest = json.loads(path.read_bytes())
            check_version(manifest["format_version"], layout.FORMAT_VERSION, path)
            self.labels: tuple[str, ...] = tuple(map(str, manifest["labels"]))
        self.stages, self.parts = read_parts(migrations.export_manifest(manifest), path)
        has_states = RELATIONS in self.parts
        with reading(folder / layout.GRAPH, _REMEDY) as path:
            try:
                (meta_graph,) = SavedModel.FromString(path.read_bytes()).meta_graphs
            except DecodeError as error:
                raise ValueError(error) from None
        screen(meta_graph, path)
        self.signature_defs = meta_graph.signature_def
        with reading(folder, _REMEDY):
            try:
                self._model = tf.saved_model.load(str(folder))
                self._find = self._model.find.concrete_functions[0]
                self._pad = self._model.pad.concrete_functions[0]
                if has_states:
                    self._read = self._model.read.concrete_functions[0]
                self.pad(self.find(["The first call is slow."]), 1)
            except (tf.errors.OpError, AttributeError, IndexError, RuntimeError) as error:
                raise ValueError(error) from None
        self.inputs: dict[str, dict[str, tf.TensorSpec]] = {
            name: function.structured_input_signature[1]
            for name, function in self._model.signatures.items()
        }
        self.entities = EntityStage(
            self.labels, self.find, read_texts=self.read if has_states else None
        )

    def find(self, texts: Sequence[str]) -> Found:
        """The entities of all the texts, as flat arrays with a value for each entity.

        The default signature is `find` and then `pad`. They are stored apart so that a server can
        run several requests through one `find`, and then pad each request's answer by itself.

        Args:
            texts: running text.
        """
        return Found(*(column.numpy() for column in self._find(encode_texts(texts))))

    def read(self, texts: Sequence[str]) -> Reading:
        """As `find`, and also the tokens' states. Only a model that relates has this function.

        Args:
            texts: running text.
        """
        columns = [column.numpy() for column in self._read(encode_texts(texts))]
        found = len(Found._fields)
        return Reading(Found(*columns[:found]), TokenStates(*columns[found:]))

    def pad(self, found: Found, batch: int) -> Arrays:
        """Arrange entities as the default signature's outputs, with a row for each text.

        Args:
            found: what `find` gave.
            batch: how many texts it was given, since the last ones may have no entity.
        """
        return _run(lambda: self._pad(list(map(tf.constant, found)), tf.constant(batch)))

    def call(self, signature: str, inputs: Mapping[str, Any]) -> Arrays:
        """Run any signature. An input that the graph refuses raises `BionerError`.

        Args:
            signature: its name, a key of `inputs`.
            inputs: an array or nested list for each of its arguments.
        """
        specs = self.inputs[signature]
        tensors = {name: tf.constant(values, specs[name].dtype) for name, values in inputs.items()}
        return _run(lambda: self._model.signatures[signature](**tensors))


def _run(call: Callable[[], Mapping[str, Any]]) -> Arrays:
    try:
        return {name: tensor.numpy() for name, tensor in call().items()}
    except tf.errors.InvalidArgumentError as error:
        if failed := _FAILED_CHECK.search(error.message):
            raise BionerError(failed[1]) from None
        raise
