"""DINOv2's transformer as an ONNX graph with int8 weights, made from its published safetensors.

The graph takes one photo's tokens, so a photo's features never depend on what else is encoded.

Quantising suffers from a few very large channels in the residual stream. The stream is therefore centred
and turned by a fixed rotation, both folded into the weights: the result is mathematically the same, the
large channels are spread over all the others, and each layer norm becomes a plain RMS norm.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from floorfix.core.arrays import Floats

HEAD_WIDTH = 64
NORM_EPSILON = 1e-6
WEIGHT_RANGE = 63  # seven bits: with eight, x86 processors without VNNI saturate while they multiply
LAYERS = 12
FLOAT_LAYERS = (0, 2, 3)  # their second MLP layer reads a few huge values, and causes a third of int8's error
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])  # of ImageNet's colours


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def linear(self, x: str, weight: Floats, bias: Floats, *, exact: bool) -> str:
        if exact:
            return self.op("Add", self.op("MatMul", x, weight), bias)
        scale = abs(weight).max(0) / WEIGHT_RANGE
        rounded = np.round(weight / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, rounded, scale, "", bias, domain="com.microsoft")

    def norm(self, x: str, width: int) -> str:
        return self.op("SimplifiedLayerNormalization", x, np.ones(width), epsilon=NORM_EPSILON)

    def attention(self, query: str, key: str, value: str, width: int) -> str:
        def by_head(x: str, order: list[int]) -> str:
            split = self.op("Reshape", x, np.array([-1, width // HEAD_WIDTH, HEAD_WIDTH]))
            return self.op("Transpose", split, perm=order)

        shares = self.op("Softmax", self.op("MatMul", by_head(query, [1, 0, 2]), by_head(key, [1, 2, 0])))
        mixed = self.op("Transpose", self.op("MatMul", shares, by_head(value, [1, 0, 2])), perm=[1, 0, 2])
        return self.op("Reshape", mixed, np.array([-1, width]))

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(
            numpy_helper.from_array(array.astype("f4") if array.dtype == "f8" else array, name)
        )
        return name


def build_graph(weights: Mapping[str, Floats], *, exact: bool = False) -> bytes:
    """Return a model from a photo's `patches` of pixels and their `positions` to the last layer's tokens."""
    width = len(weights["layernorm.weight"])
    random = np.random.default_rng(0)
    turn = np.linalg.qr(random.normal(size=(width, width)))[0]
    into_stream = turn - turn.mean(0)
    turn_heads = np.kron(np.eye(width // HEAD_WIDTH), np.linalg.qr(random.normal(size=(HEAD_WIDTH,) * 2))[0])

    def reading(norm: str, layer: str) -> tuple[Floats, Floats]:
        weight = weights[f"{layer}.weight"].T
        folded = turn.T @ (weights[f"{norm}.weight"][:, None] * weight)
        return folded, weights[f"{norm}.bias"] @ weight + weights[f"{layer}.bias"]

    def writing(layer: str, scale: str) -> tuple[Floats, Floats]:
        folded = weights[f"{scale}.lambda1"][:, None] * into_stream
        return weights[f"{layer}.weight"].T @ folded, weights[f"{layer}.bias"] @ folded

    graph = _Graph()
    kernel = (
        weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0) / DEVIATION[:, None]
    )
    bias = weights["embeddings.patch_embeddings.projection.bias"] - MEAN @ kernel.sum((0, 1))
    patches = graph.op("Cast", "patches", to=TensorProto.FLOAT)
    tokens = graph.linear(
        patches, kernel.reshape(-1, width) / 255 @ into_stream, bias @ into_stream, exact=True
    )
    first = (weights["embeddings.cls_token"] + weights["embeddings.position_embeddings"][:, :1])[0]
    tokens = graph.op("Add", tokens, graph.op("MatMul", "positions", into_stream))
    stream = graph.op("Concat", first @ into_stream, tokens, axis=0)
    for index in range(LAYERS):
        block = f"encoder.layer.{index}"
        normed = graph.norm(stream, width)
        heads = []
        for part, after in (
            ("query", np.eye(width) / HEAD_WIDTH**0.5),
            ("key", np.eye(width)),
            ("value", turn_heads),
        ):
            weight, bias = reading(f"{block}.norm1", f"{block}.attention.attention.{part}")
            heads.append(graph.linear(normed, weight @ after, bias @ after, exact=exact))
        weight, bias = writing(f"{block}.attention.output.dense", f"{block}.layer_scale1")
        attended = graph.linear(
            graph.attention(heads[0], heads[1], heads[2], width), turn_heads.T @ weight, bias, exact=exact
        )
        stream = graph.op("Add", stream, attended)

        hidden = graph.linear(
            graph.norm(stream, width), *reading(f"{block}.norm2", f"{block}.mlp.fc1"), exact=exact
        )
        hidden = graph.op("Gelu", hidden, approximate="none" if exact else "tanh")
        weight, bias = writing(f"{block}.mlp.fc2", f"{block}.layer_scale2")
        stream = graph.op(
            "Add", stream, graph.linear(hidden, weight, bias, exact=exact or index in FLOAT_LAYERS)
        )
    final = turn.T * weights["layernorm.weight"], weights["layernorm.bias"]
    output = graph.linear(graph.norm(stream, width), *final, exact=True)

    sources = [
        helper.make_tensor_value_info("patches", TensorProto.UINT8, ["patches", kernel[..., 0].size]),
        helper.make_tensor_value_info("positions", TensorProto.FLOAT, ["patches", width]),
    ]
    results = [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["tokens", width])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", sources, results, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())
