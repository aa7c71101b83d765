import gc

import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from bioner_tf import BionerError
from bioner_tf.export import writing
from bioner_tf.export.layout import find_export
from bioner_tf.model.folder import load_model

LENGTHS = (32, 64, 128, 256)


@pytest.fixture(scope="module")
def meta_graph(export_folder):
    return SavedModel.FromString((export_folder / "saved_model.pb").read_bytes()).meta_graphs[0]


def functions_of(meta_graph, signature):
    """Every function that a signature runs, as TensorFlow Serving would find them."""
    output = next(iter(meta_graph.signature_def[signature].outputs.values())).name.split(":")[0]
    return called_by(
        meta_graph, [node for node in meta_graph.graph_def.node if node.name == output]
    )


def called_by(meta_graph, nodes):
    library = {f.signature.name: f for f in meta_graph.graph_def.library.function}
    nodes, reached = list(nodes), {}
    while nodes:
        for value in nodes.pop().attr.values():
            if value.func.name and value.func.name not in reached:
                reached[value.func.name] = library[value.func.name]
                nodes += library[value.func.name].node_def
    assert reached
    return reached


def needs_xla(function):
    holders = [function, *function.node_def]
    return any(
        "_XlaMustCompile" in each.attr and each.attr["_XlaMustCompile"].b for each in holders
    )


@pytest.mark.parametrize("length", LENGTHS)
def test_accelerator_signatures_take_any_rows_and_are_numeric_compiled_and_aliased(
    meta_graph, length
):
    signature = meta_graph.signature_def[f"accelerator_{length}"]
    for tensor in (*signature.inputs.values(), *signature.outputs.values()):
        shape = tf.TensorShape(tensor.tensor_shape)
        assert shape[0] is None and shape[1:].is_fully_defined()
    functions = functions_of(meta_graph, f"accelerator_{length}")
    aliases = meta_graph.meta_info_def.function_aliases
    (aliased,) = (name for name in functions if aliases.get(name) == "tpu_func")
    assert needs_xla(functions[aliased])
    rows = [s.dim[0].size for s in functions[aliased].attr["_input_shapes"].list.shape[:4]]
    assert rows == [32] * 4
    on_device = [functions[aliased], *called_by(meta_graph, functions[aliased].node_def).values()]
    for node in (node for function in on_device for node in function.node_def):
        assert not any(word in node.op for word in ("Cudnn", "Table", "String", "Ragged"))
        assert all(value.type != tf.string.as_datatype_enum for value in node.attr.values())


@pytest.mark.parametrize("signature", ["serving_default", "tokens", "tokenize", "ids_32"])
def test_the_other_signatures_need_no_xla_and_suit_the_batcher(meta_graph, signature):
    assert not any(map(needs_xla, functions_of(meta_graph, signature).values()))
    tensors = meta_graph.signature_def[signature]
    for tensor in (*tensors.inputs.values(), *tensors.outputs.values()):
        assert tensor.tensor_shape.dim[0].size == -1


def test_a_session_replays_the_warm_up_as_tensorflow_serving_does(export_folder):
    records = tf.data.TFRecordDataset(export_folder / "assets.extra/tf_serving_warmup_requests")
    requests = [PredictionLog.FromString(record.numpy()).predict_log.request for record in records]
    assert [r.model_spec.signature_name for r in requests] == ["serving_default", "tokens"]
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        loaded = tf.compat.v1.saved_model.load(session, ["serve"], str(export_folder))
        for request in requests:
            signature = loaded.signature_def[request.model_spec.signature_name]
            feeds = {
                signature.inputs[k].name: tf.make_ndarray(v) for k, v in request.inputs.items()
            }
            outputs = session.run({k: v.name for k, v in signature.outputs.items()}, feeds)
            assert b"protein" in outputs.get("label", outputs.get("tags"))[0, 0]


def test_a_signature_works_after_its_model_was_freed(export_folder):
    signature = tf.saved_model.load(export_folder).signatures["serving_default"]
    gc.collect()
    for _ in range(2):
        found = signature(tf.constant(["IL-2 is made by T cells."]))
        assert found["label"].numpy().tolist() == [[b"protein", b"cell_type"]]


def test_versions_count_up_and_a_failed_one_leaves_nothing(trained_folder, tmp_path, monkeypatch):
    model = load_model(trained_folder)
    (tmp_path / "9").mkdir()
    monkeypatch.setattr(writing, "_save_graph", lambda _, draft: (draft / "saved_model.pb").touch())
    assert [writing.export_model(model, tmp_path).name for _ in "12"] == ["10", "11"]
    assert find_export(tmp_path) == tmp_path / "11"
    assert find_export(tmp_path / "10") == tmp_path / "10"
    with pytest.raises(BionerError, match="the folder above"):
        writing.export_model(model, tmp_path / "10")

    def rival(path):
        (tmp_path / "12").mkdir()
        (tmp_path / "12/saved_model.pb").write_text("theirs")

    monkeypatch.setattr(writing, "_write_warm_up", rival)
    with pytest.raises(BionerError):
        writing.export_model(model, tmp_path)
    assert (tmp_path / "12/saved_model.pb").read_text() == "theirs"
    assert {path.name for path in tmp_path.iterdir()} == {"9", "10", "11", "12"}
