"""Write a model as the next version of an export."""

import json
from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from bioner_tf.core.errors import BionerError
from bioner_tf.export import layout
from bioner_tf.export.accelerator import AcceleratorSignatures
from bioner_tf.export.signatures import CpuSignatures
from bioner_tf.files.output import atomic_path, make_folder, write_text
from bioner_tf.files.parts import write_parts
from bioner_tf.layers.layouts import Packed
from bioner_tf.model.graph import Graph
from bioner_tf.model.model import Model
from bioner_tf.model.relations.part import readouts_of
from bioner_tf.model.write_faults import tensorflow_writing

TPU_ALIAS = "tpu_func"
_WARM_UP_INPUTS: dict[str, dict[str, object]] = {
    "serving_default": {"text": ["IL-2 gene expression requires NF-κB. T cells make it."]},
    "tokens": {"tokens": [["IL-2", "activates", "T", "cells"]], "lengths": [4]},
}


def export_model(model: Model, base: Path) -> Path:
    """Write a SavedModel, whole or not at all, and return its folder.

    Args:
        model: the one to export.
        base: the folder of numbered versions, which gets the next one.
    """
    if (base / layout.GRAPH).exists():
        raise BionerError("this is one version of an export; name the folder above it", base)
    make_folder(base)
    folder = base / str(max(layout.versions(base), default=0) + 1)
    # Renaming fails on a folder that has files, so a version written meanwhile is safe too.
    with atomic_path(folder) as draft, tensorflow_writing(base):
        draft.mkdir()
        _save_graph(model, draft)
        manifest = {
            "format_version": layout.FORMAT_VERSION,
            "labels": model.vocabulary.labels,
            "tags": model.vocabulary.tags,
            **write_parts(model.stages, model.parts, (draft / layout.MANIFEST).parent),
        }
        write_text(draft / layout.MANIFEST, json.dumps(manifest, indent=1) + "\n")
        _write_warm_up(draft / layout.WARM_UP)
    return folder


def _save_graph(model: Model, folder: Path) -> None:
    readouts = readouts_of(model)
    graph = Graph(model, Packed, is_final=True, readouts=readouts)
    cpu = CpuSignatures(graph, model.vocabulary)
    accelerator = AcceleratorSignatures(graph, model)
    # Only what the graphs read: saving the Keras layers or `Graph` would trace them again.
    root = tf.Module()
    root.weights = [weight.value for weight in model.network.named_weights().values()]
    root.lookup, root.cache = graph.lookup, graph.cache
    root.find, root.pad = cpu.find, cpu.pad
    if readouts:  # It is no signature: only the stage `relate`, in Python, can use its answer.
        root.read = cpu.read()
    options = tf.saved_model.SaveOptions(
        namespace_whitelist=[],
        function_aliases={TPU_ALIAS: accelerator.compiled},
        experimental_custom_gradients=False,
    )
    tf.saved_model.save(root, str(folder), cpu.by_name | accelerator.by_name, options)


def _write_warm_up(path: Path) -> None:
    with tf.io.TFRecordWriter(str(path)) as writer:
        for signature, inputs in _WARM_UP_INPUTS.items():
            log = PredictionLog()
            request = log.predict_log.request
            request.model_spec.signature_name = signature
            for name, values in inputs.items():
                request.inputs[name].CopyFrom(tf.make_tensor_proto(values))
            writer.write(log.SerializeToString())
