"""The names and notes in the ONNX files that are written."""

from typing import Any

import onnx


def name_nodes(graph: onnx.GraphProto) -> None:
    """onnxruntime 1.20 and 1.21 refuse an int8 graph whose nodes have no names."""
    for number, node in enumerate(graph.node):
        node.name = f"n{number}"


def strip_notes(model: onnx.ModelProto) -> None:
    """Removes the exporter's notes, and shortens every name but those of the inputs and outputs.

    The notes hold stack traces with local paths, and take more room than the weights.
    """
    graph = model.graph
    del graph.value_info[:]
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    name_nodes(graph)
    ports = {port.name for port in (*graph.input, *graph.output)} | {""}
    short: dict[str, str] = {}

    def shorten(name: str) -> str:
        return name if name in ports else short.setdefault(name, f"t{len(short)}")

    for tensor in graph.initializer:
        tensor.name = shorten(tensor.name)
    for node in graph.node:
        node.input[:] = [shorten(name) for name in node.input]
        node.output[:] = [shorten(name) for name in node.output]
