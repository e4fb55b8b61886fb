"""Rewrites of an ONNX graph that change its speed, or its error in int8, but not its function."""

from collections.abc import Callable, Container

import numpy as np
from onnx import ModelProto, NodeProto, numpy_helper
from onnx.helper import make_node


def unfuse_layer_norms(model: ModelProto) -> None:
    """On a CPU, the fused residual and normalisation is several times as slow as its parts."""

    def parts(node: NodeProto) -> list[NodeProto]:
        if node.op_type != "SkipLayerNormalization" or any(node.output[1:]):
            return [node]
        hidden, skip, weight, shift, *bias = node.input
        nodes = []
        for number, term in enumerate([*bias, skip]):
            total = f"{node.name}/{number}"
            nodes.append(make_node("Add", [hidden, term], [total]))
            hidden = total
        norm = make_node("LayerNormalization", [hidden, weight, shift], node.output[:1])
        norm.attribute.extend(node.attribute)
        return [*nodes, norm]

    _replace_nodes(model, parts)


def outlier_products(model: ModelProto) -> list[str]:
    """The second product of each feed-forward block. Its input is what int8 holds worst."""
    return [
        node.name
        for node in model.graph.node
        if node.name.endswith(("/wo/MatMul", "/lin2/MatMul", "/output/dense/MatMul"))
        and "/attention/" not in node.name
    ]


def scale_by_token(model: ModelProto, products: Container[str]) -> None:
    """Divide each token by its largest entry before these products, and multiply it back after.

    Quantisation takes one scale for a whole text. In T5 a few tokens are so large that the
    others would round to zero.
    """
    model.graph.initializer.append(numpy_helper.from_array(np.array(1e-6, np.float32), "tiny"))

    def scaled(node: NodeProto) -> list[NodeProto]:
        if node.name not in products:
            return [node]
        (tokens, weight), (result,) = node.input, node.output
        size, peak, scale, unit, product = (f"{node.name}/{number}" for number in range(5))
        return [
            make_node("Abs", [tokens], [size]),
            make_node("ReduceMax", [size], [peak], axes=[-1]),
            make_node("Add", [peak, "tiny"], [scale]),
            make_node("Div", [tokens, scale], [unit]),
            make_node("MatMul", [unit, weight], [product], node.name),
            make_node("Mul", [product, scale], [result]),
        ]

    _replace_nodes(model, scaled)


def _replace_nodes(model: ModelProto, replacement: Callable[[NodeProto], list[NodeProto]]) -> None:
    nodes = [new for node in model.graph.node for new in replacement(node)]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
