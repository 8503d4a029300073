"""A BERT-style encoder's layers as an ONNX graph, built from its safetensors file.

Most models on the hub have no ONNX export, and none exposes the middle layers, which say most about a word's type.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from spacy_factors.teacher.checkpoint import Weights

HEAD = "cls.predictions"
# Seven bits and a sign would overflow the 16-bit sums of processors that have AVX2 but not VNNI.
LARGEST_WEIGHT = 63


def build_graph(weights: Weights, config: Mapping[str, Any], *, with_head: bool, quantized: bool) -> bytes:
    """Build the graph from "embeddings" (texts, pieces, width) and "mask" (texts, pieces).

    Its first output is the mean state of the middle layers. `with_head` adds the layers above them and a second output:
    the state of the masked language model, whose product with a piece's embedding scores that piece.
    `quantized` gives it 8-bit weights, which are faster on a CPU. ONNX Runtime cannot multiply them on a GPU.
    """
    depth = config.get("num_hidden_layers") or config["n_layers"]
    first_layer, last_layer = depth // 2, max(depth * 5 // 6, 1)
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []
    heads = config.get("num_attention_heads") or config["n_heads"]
    epsilon = config.get("layer_norm_eps", 1e-12)

    def node(kind: str, *inputs: str | np.ndarray, domain: str = "com.microsoft", **attributes: Any) -> str:
        names = []
        for value in inputs:
            if isinstance(value, np.ndarray):
                constants.append(numpy_helper.from_array(value, f"constant{len(constants)}"))
                value = constants[-1].name
            names.append(value)
        nodes.append(helper.make_node(kind, names, [f"value{len(nodes)}"], domain=domain, **attributes))
        return nodes[-1].output[0]

    def dense(x: str, name: str) -> str:
        W = weights[f"{name}.weight"].T
        if not quantized:
            return node("Add", node("MatMul", x, W, domain=""), weights[f"{name}.bias"], domain="")
        scales = np.abs(W).max(axis=0) / LARGEST_WEIGHT + 1e-12
        return node(
            "DynamicQuantizeMatMul", x, np.rint(W / scales).astype(np.int8), scales, "", weights[f"{name}.bias"]
        )

    def norm(x: str, name: str) -> str:
        return node(
            "LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], domain="", epsilon=epsilon
        )

    def close(x: str, skip: str, name: str) -> str:
        return norm(node("Add", dense(x, f"{name}.dense"), skip, domain=""), f"{name}.LayerNorm")

    states = [norm("embeddings", "embeddings.LayerNorm")]
    for number in range(depth if with_head else last_layer):
        x, layer = states[-1], f"encoder.layer.{number}"
        projections = [dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        x = close(node("MultiHeadAttention", *projections, "", "mask", num_heads=heads), x, f"{layer}.attention.output")
        states.append(close(node("Gelu", dense(x, f"{layer}.intermediate.dense")), x, f"{layer}.output"))
    outputs = [node("Mean", *states[first_layer : last_layer + 1], domain="")]
    if with_head:
        outputs.append(norm(node("Gelu", dense(states[-1], f"{HEAD}.transform.dense")), f"{HEAD}.transform.LayerNorm"))

    shape: list[int | str] = ["texts", "pieces", len(weights["embeddings.LayerNorm.bias"])]
    inputs = [
        helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, shape),
        helper.make_tensor_value_info("mask", TensorProto.INT32, shape[:2]),
    ]
    results = [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape) for output in outputs]
    graph = helper.make_graph(nodes, "encoder", inputs, results, constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()
