"""The ONNX graph of a DINOv2 vision transformer (Oquab et al. 2023), written from its weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from wsdg.arrays import Array

HEAD_WIDTH = 64
MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)
STD = np.array([0.229, 0.224, 0.225], dtype=np.float32)


class _Graph:
    """Collects nodes. An input is the name of an earlier output, or an array that becomes a constant."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape, dtype=np.int64))

    def norm(self, x: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, scale, shift, epsilon=1e-6)

    def linear(self, x: str, name: str, scale: Array | float = 1.0) -> str:
        """A dense layer, with a constant factor on its outputs folded into the weights."""
        return self.op(
            "Gemm", x, self.weights[f"{name}.weight"].T * scale, self.weights[f"{name}.bias"] * scale
        )


def build_graph(weights: Mapping[str, Array], side: int) -> bytes:
    """Serialise a graph from one uint8 RGB picture, ``side x side x 3``, to its normed CLS token.

    ``weights`` has the names of a ``Dinov2Model`` checkpoint.
    """
    graph = _Graph(weights)
    width = weights["layernorm.weight"].size
    depth = sum(name.endswith("norm1.weight") for name in weights)
    tokens = _tokens(graph, side, width)
    for layer in range(depth):
        tokens = _block(graph, tokens, f"encoder.layer.{layer}", width, only_cls=layer == depth - 1)
    output = graph.norm(tokens, "layernorm")
    body = helper.make_graph(
        graph.nodes,
        "dinov2",
        [helper.make_tensor_value_info("picture", TensorProto.UINT8, [side, side, 3])],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, width])],
        graph.constants,
    )
    return helper.make_model(
        body, opset_imports=[helper.make_opsetid("", 20)], ir_version=9
    ).SerializeToString()


def _tokens(graph: _Graph, side: int, width: int) -> str:
    """The CLS token and the patch tokens, each with its position added."""
    kernel = graph.weights["embeddings.patch_embeddings.projection.weight"]
    bias = graph.weights["embeddings.patch_embeddings.projection.bias"]
    positions = graph.weights["embeddings.position_embeddings"][0]
    patch, trained_cells = kernel.shape[-1], round((len(positions) - 1) ** 0.5)
    cells = side // patch

    pixels = graph.op("Cast", "picture", to=TensorProto.FLOAT)
    pixels = graph.op("Div", graph.op("Sub", pixels, 255 * MEAN), 255 * STD)
    pixels = graph.op("Transpose", graph.reshape(pixels, cells, patch, cells, patch, 3), perm=[0, 2, 4, 1, 3])
    patches = graph.op("Gemm", graph.reshape(pixels, cells**2, -1), kernel.reshape(width, -1).T, bias)

    grid = positions[1:].T.reshape(1, width, trained_cells, trained_cells)
    grid_now = graph.op("Resize", grid, "", "", np.array([1, width, cells, cells], np.int64), mode="cubic")
    patches = graph.op("Add", patches, graph.op("Transpose", graph.reshape(grid_now, width, -1)))
    return graph.op("Concat", graph.weights["embeddings.cls_token"][0] + positions[:1], patches, axis=0)


def _block(graph: _Graph, tokens: str, name: str, width: int, only_cls: bool) -> str:
    """One transformer block. The last needs to update the CLS token alone, which saves most of its work."""

    def heads(x: str, part: str, perm: list[int], scale: float = 1.0) -> str:
        projected = graph.linear(x, f"{name}.attention.attention.{part}", scale)
        return graph.op("Transpose", graph.reshape(projected, -1, width // HEAD_WIDTH, HEAD_WIDTH), perm=perm)

    normed = asking = graph.norm(tokens, f"{name}.norm1")
    if only_cls:
        tokens, asking = (graph.op("Gather", x, np.array([0], np.int64)) for x in (tokens, normed))
    scores = graph.op(
        "MatMul", heads(asking, "query", [1, 0, 2], HEAD_WIDTH**-0.5), heads(normed, "key", [1, 2, 0])
    )
    mixed = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), heads(normed, "value", [1, 0, 2]))
    mixed = graph.reshape(graph.op("Transpose", mixed, perm=[1, 0, 2]), -1, width)
    gain1, gain2 = (graph.weights[f"{name}.layer_scale{step}.lambda1"] for step in (1, 2))
    tokens = graph.op("Add", tokens, graph.linear(mixed, f"{name}.attention.output.dense", gain1))
    hidden = graph.op("Gelu", graph.linear(graph.norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
    return graph.op("Add", tokens, graph.linear(hidden, f"{name}.mlp.fc2", gain2))
