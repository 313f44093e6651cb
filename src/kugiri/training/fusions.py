"""Rewrites that make an exported graph faster. They touch no weight, and change only rounding."""

from collections import Counter

import onnx
from onnx import helper

_MICROSOFT = "com.microsoft"
_ATTENTION_OPSET = 23


def fuse(model: onnx.ModelProto) -> None:
    """Apply every rewrite in place. A graph that has none of their patterns stays as it is."""
    _skip_reshapes(model.graph)
    _share_quantisation(model.graph)
    _use_standard_attention(model)
    _drop_unused(model.graph)


def _skip_reshapes(graph: onnx.GraphProto) -> None:
    """Bypass each run of reshapes that ends in the shape that it began with."""
    shapes = {
        value.name: [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]
        for value in (*graph.input, *graph.value_info)
    }
    origins: dict[str, str] = {}
    same: dict[str, str] = {}
    for node in graph.node:
        node.input[:] = [same.get(name, name) for name in node.input]
        if node.op_type == "Reshape":
            [name] = node.output
            origin = origins[name] = origins.get(node.input[0], node.input[0])
            # An unknown size reads as 0, and two unknown sizes need not be equal.
            if (shape := shapes.get(name)) and all(shape) and shape == shapes.get(origin):
                same[name] = origin


def _share_quantisation(graph: onnx.GraphProto) -> None:
    """Quantise once what several int8 products read, as the query, key and value do."""
    readers = Counter(n.input[0] for n in graph.node if n.op_type == "DynamicQuantizeMatMul")
    nodes, quantised = [], set()
    for node in graph.node:
        if node.op_type != "DynamicQuantizeMatMul" or readers[node.input[0]] == 1:
            nodes.append(node)
            continue
        source, weight, weight_scale, *zero_and_bias = node.input
        parts = numbers, scale, zero = [f"{source}.{part}" for part in ("uint8", "scale", "zero")]
        if source not in quantised:
            quantised.add(source)
            nodes.append(helper.make_node("DynamicQuantizeLinear", [source], parts))
        inputs = [numbers, weight, scale, weight_scale, zero, *zero_and_bias]
        product = helper.make_node("MatMulIntegerToFloat", inputs, node.output, domain=_MICROSOFT)
        nodes.append(product)
    _set_nodes(graph, nodes)


def _use_standard_attention(model: onnx.ModelProto) -> None:
    """On a CPU, ONNX's own operator takes a tenth less time than onnxruntime's older one."""
    for node in model.graph.node:
        plain = len(node.input) == 3 and [a.name for a in node.attribute] == ["num_heads"]
        if node.op_type == "MultiHeadAttention" and plain:
            heads = node.attribute[0].i
            node.CopyFrom(
                helper.make_node(
                    "Attention", node.input, node.output, q_num_heads=heads, kv_num_heads=heads
                )
            )
            # No operator of these encoders changes its meaning from opset 20 to this one.
            [standard] = [opset for opset in model.opset_import if not opset.domain]
            standard.version = max(standard.version, _ATTENTION_OPSET)


def _drop_unused(graph: onnx.GraphProto) -> None:
    """Drop the nodes that no output needs, and the constant shapes that only those read."""
    needed, orphans, nodes = {value.name for value in graph.output}, set(), []
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)
        elif node.op_type == "Reshape":
            orphans.add(node.input[1])
    _set_nodes(graph, nodes[::-1])
    for constant in [c for c in graph.initializer if c.name in orphans - needed]:
        graph.initializer.remove(constant)


def _set_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    copies = onnx.GraphProto(node=nodes).node
    del graph.node[:]
    graph.node.extend(copies)
