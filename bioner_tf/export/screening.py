"""Refuse a SavedModel that could do more than compute. Its graph is a program."""

from pathlib import Path

from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef

from bioner_tf.core.errors import BionerError

# TensorFlow's own save and restore functions, which every SavedModel has and none need call.
_CHECKPOINTING = "__inference__traced_"

# Listing the harmless ops is safer than listing the many that reach files, Python or a network.
# These are the ones in today's exports, and in those of earlier releases.
_HARMLESS_OPS = """
Add AddV2 All Any ArgMax Assert BatchMatMulV2 BiasAdd Cast ConcatV2 Const Cumsum DestroyResourceOp
EnsureShape Equal Exp ExpandDims Fill FloorDiv FloorMod GatherV2 Greater GreaterEqual HashTableV2
Identity If InvertPermutation IsFinite Less LessEqual Log LogSoftmax LogicalAnd LogicalNot LogicalOr
LookupTableFindV2 LookupTableImportV2 LookupTableInsertV2 LookupTableSizeV2 MatMul Max Maximum
Minimum Mul MutableHashTableOfTensorsV2 Neg NoOp NotEqual OneHot OnesLike Pack Pad Pow Prod
RaggedRange Range ReadVariableOp RealDiv Reshape ResourceGather ReverseSequence ScatterNd SelectV2
Shape Sigmoid Size Slice Split StatefulPartitionedCall StatelessIf StatelessWhile
StaticRegexFullMatch StaticRegexReplace StopGradient StridedSlice StringLength StringLower Sub
Substr Sum Tanh TensorListConcatV2 TensorListFromTensor TensorListGetItem TensorListReserve
TensorListSetItem TensorListSplit TensorListStack TensorScatterUpdate TopKV2 Transpose UnicodeDecode
UnicodeEncode Unique Unpack UnsortedSegmentSum UpperBound Where While ZerosLike
"""


def screen(meta_graph: MetaGraphDef, path: Path) -> None:
    """Raise `BionerError` unless the graph only computes.

    Only the functions in the graph's library are checked, since `tf.saved_model.load` runs nothing
    else of a TensorFlow 2 model.

    Args:
        meta_graph: the parsed `saved_model.pb`.
        path: that file, for the error.
    """
    if not meta_graph.HasField("object_graph_def"):
        raise _refusal("is a TensorFlow 1 graph", path)
    functions = [
        function
        for function in meta_graph.graph_def.library.function
        if not function.signature.name.startswith(_CHECKPOINTING)
    ]
    ops = {node.op for function in functions for node in function.node_def}
    if others := sorted(ops.difference(_HARMLESS_OPS.split())):
        raise _refusal(f"has ops that a tagger does not need, {others!r:.200}", path)
    for caller in (meta_graph.object_graph_def, *functions):
        if _CHECKPOINTING.encode() in caller.SerializeToString():
            raise _refusal("calls the functions that read and write checkpoints", path)


def _refusal(fault: str, path: Path) -> BionerError:
    return BionerError(f"the graph {fault}; serve only what `bioner export` wrote", path)
