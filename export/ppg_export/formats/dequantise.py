"""An int8 network as the float network with the same weights, to measure what int8 saves."""

import numpy as np
import onnx

from ppg_export.formats.onnx_names import name_nodes


def to_float(network: bytes) -> bytes:
    model = onnx.load_from_string(network)
    graph = model.graph
    constants = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    outputs = {port.name for port in graph.output}
    same: dict[str, str] = {}
    nodes = []
    for node in graph.node:
        source, result = node.input[0], node.output[0]
        if node.op_type not in ("QuantizeLinear", "DequantizeLinear"):
            nodes.append(node)
        elif source in constants:
            weights, scales = constants[source], constants[node.input[1]]
            constants[result] = (weights.T * scales).T.astype(np.float32)
        elif result in outputs:
            same[source] = result
        else:
            same[result] = source

    def resolved(name: str) -> str:
        return resolved(same[name]) if name in same else name

    for node in nodes:
        for names in node.input, node.output:
            names[:] = list(map(resolved, names))
    for port in (*graph.input, *graph.output):
        port.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    used = sorted({name for node in nodes for name in node.input} & constants.keys())
    kept = [onnx.numpy_helper.from_array(constants[name], name) for name in used]
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    name_nodes(graph)
    return bytes(model.SerializeToString())
