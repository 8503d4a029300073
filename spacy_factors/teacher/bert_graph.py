"""A BERT-style encoder's layers as an ONNX graph with 8-bit weights, built from its safetensors file.

Most models on the hub have no ONNX export, and none exposes the middle layers, which say most about a word's type.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

# DistilBERT's names, and those of old checkpoints, as today's BERT has them.
RENAMED = {
    r"^(bert|distilbert)\.": "",
    r"^transformer": "encoder",
    r"q_lin": "self.query",
    r"k_lin": "self.key",
    r"v_lin": "self.value",
    r"out_lin": "output.dense",
    r"sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    r"output_layer_norm": "output.LayerNorm",
    r"gamma$": "weight",
    r"beta$": "bias",
}
# Seven bits and a sign would overflow the 16-bit sums of processors that have AVX2 but not VNNI.
LARGEST_WEIGHT = 63


class Weights:
    """A checkpoint's arrays by their BERT names, read when asked for."""

    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, framework="numpy")
        self._keys = {}
        for key in self._file.keys():  # noqa: SIM118
            name = key
            for pattern, replacement in RENAMED.items():
                name = re.sub(pattern, replacement, name)
            self._keys[name] = key

    def __getitem__(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._keys[name]).astype(np.float32, copy=False)

    def __contains__(self, name: str) -> bool:
        return name in self._keys


def build_graph(weights: Weights, config: Mapping[str, Any], *, first_layer: int, last_layer: int) -> bytes:
    """From "embeddings" (texts, pieces, width) and "mask" (texts, pieces) to the mean state of a range of layers."""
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
    for number in range(last_layer):
        x, layer = states[-1], f"encoder.layer.{number}"
        projections = [dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        x = close(node("MultiHeadAttention", *projections, "", "mask", num_heads=heads), x, f"{layer}.attention.output")
        states.append(close(node("Gelu", dense(x, f"{layer}.intermediate.dense")), x, f"{layer}.output"))
    output = node("Mean", *states[first_layer:], domain="")

    shape: list[int | str] = ["texts", "pieces", len(weights["embeddings.LayerNorm.bias"])]
    inputs = [
        helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, shape),
        helper.make_tensor_value_info("mask", TensorProto.INT32, shape[:2]),
    ]
    graph = helper.make_graph(
        nodes, "encoder", inputs, [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)], constants
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()
