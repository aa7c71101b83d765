import json
import shutil

import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from bioner_tf import BionerError
from bioner_tf.export.loading import Export


@pytest.fixture
def copy(export_folder, tmp_path):
    return shutil.copytree(export_folder, tmp_path / "1")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("saved_model.pb", b"\xff" * 9, "saved_model.pb: the file is damaged"),
        ("saved_model.pb", b"", "saved_model.pb: the file is damaged"),
        ("variables/variables.index", b"", "damaged.*bioner export"),
        ("assets.extra/bioner.json", b'{"format_version": 3}', "newer than this release"),
    ],
)
def test_damage_is_one_line_with_a_remedy(copy, name, content, message):
    (copy / name).write_bytes(content)
    with pytest.raises(BionerError, match=message):
        Export(copy)


@pytest.mark.parametrize(
    ("op", "body"),
    [
        ("WriteFile", lambda path: tf.io.write_file(path, "x")),
        ("ReadFile", tf.io.read_file),
        ("PyFunc", lambda path: tf.numpy_function(len, [path], tf.int64)),
    ],
)
def test_a_graph_that_reaches_files_or_python_is_refused(copy, op, body):
    module = tf.Module()
    spec = [tf.TensorSpec([], tf.string)]
    module.find = tf.function(
        lambda path: (body(path), path)[1], input_signature=spec, autograph=False
    )
    tf.saved_model.save(module, str(copy))
    with pytest.raises(BionerError, match=f"does not need.*{op}"):
        Export(copy)


@pytest.mark.parametrize("fault", ["checkpoints", "TensorFlow 1"])
def test_so_is_one_that_would_run_its_own_checkpoint_ops(copy, fault):
    saved = SavedModel.FromString((copy / "saved_model.pb").read_bytes())
    graph = saved.meta_graphs[0]
    if fault == "checkpoints":
        functions = graph.graph_def.library.function
        saver = next(f for f in functions if any(node.op == "SaveV2" for node in f.node_def))
        nodes = (node for f in functions for node in f.node_def)
        call = next(node for node in nodes if node.op == "StatefulPartitionedCall")
        call.attr["f"].func.name = saver.signature.name
    else:
        graph.ClearField("object_graph_def")
    (copy / "saved_model.pb").write_bytes(saved.SerializeToString())
    with pytest.raises(BionerError, match=fault):
        Export(copy)


def test_a_path_that_tensorflow_takes_for_a_pattern_is_named(export_folder, tmp_path):
    (tmp_path / "run[1]").symlink_to(export_folder)
    with pytest.raises(BionerError, match="cannot load from a path with"):
        Export(tmp_path / "run[1]")


def test_an_export_of_version_1_has_no_later_stages(copy, export):
    manifest = {"format_version": 1, "labels": export.labels}
    (copy / "assets.extra/bioner.json").write_text(json.dumps(manifest))
    earlier = Export(copy)
    assert (earlier.labels, earlier.stages, earlier.parts) == (export.labels, (), {})
