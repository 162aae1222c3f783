"""Exporting the network as ONNX graphs with 8-bit weights, and reading the weights back from the graphs."""

import inspect
import io
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from ...._util.arrays import Floats
from ...._util.errors import SrldbError
from ...protocol import File
from ..graphs import Graphs, checked_graph
from ..trees import PAIR_FEATURES, SPAN_FEATURES
from .network import Network

_OPSET = 20
_LARGE_TABLE = 100_000  # numbers; a smaller embedding table is left as floats
_INTEGERS, _SCALES = ":integers", ":scales"
# Processors with AVX2 but no VNNI add pairs of products in 16 bits, which weights of more than 7 bits can overflow.
_MATRIX_RANGE, _TABLE_RANGE = 63, 127


class Exporter:
    """Traces the network once. After that, an export only has to insert the current weights."""

    def __init__(self, network: Network, window: int) -> None:
        self._network = network.eval()
        examples = _examples(network, window)
        try:
            self._traces = {name: _trace(module, examples[name]) for name, module in network.named_children()}
        except RuntimeError as error:
            kind, cause = network.words.encoder.config.model_type, str(error).partition("\n")[0]
            raise SrldbError(f"An encoder of the type {kind} cannot be exported to ONNX: {cause}") from error

    def graphs(self) -> Graphs:
        files = {}
        for name, module in self._network.named_children():
            weights = {key: value.detach().cpu().numpy() for key, value in module.state_dict().items()}
            # Only the encoder is worth running in integers: it takes most of the time.
            graph = _with_weights(self._traces[name], weights, integer_prefix="encoder.")
            files[name] = File(f"{name}.onnx", graph.SerializeToString())
        return Graphs(files)


class Unexported:
    """Runs the torch network in place of `Graphs`, to measure what exporting changes."""

    def __init__(self, network: Network) -> None:
        self._network = network.eval()

    @torch.no_grad()
    def run(self, name: str, **inputs: Any) -> list[Any]:
        outputs = self._network.get_submodule(name)(**{key: torch.tensor(value) for key, value in inputs.items()})
        return [each.numpy() for each in outputs]


def load_weights(network: Network, graphs: Graphs) -> None:
    """Set the network's weights from graphs.

    A label, tag or sense that the graphs lack starts as a copy of the last one, which is rare and so seldom predicted.
    """
    for name, module in network.named_children():
        graph = checked_graph(bytes(graphs.files[name].content)).graph
        arrays = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        for key, parameter in module.state_dict().items():
            if key + _INTEGERS in arrays:
                integers, scales = arrays[key + _INTEGERS], arrays[key + _SCALES]
                arrays[key] = integers * scales if scales.ndim == 2 else (integers * scales).T
            if key in arrays:
                parameter.copy_(torch.tensor(arrays[key][np.arange(len(parameter)).clip(max=len(arrays[key]) - 1)]))


def _examples(network: Network, window: int) -> dict[str, list[Tensor]]:
    """Return inputs to trace each module with. Their sizes differ, so that no two are taken for the same one."""
    width, pair_width = network.senses.context.in_features, network.spans.word.in_features

    def ids(*shape: int) -> Tensor:
        return torch.ones(shape, dtype=torch.int64)

    return {
        # Some encoders mask distant subwords only if there are any, so the example fills a window.
        "words": [ids(2, window + 2), ids(2, window + 2), ids(1, 5), ids(1, 5), ids(5, 5)],
        "relations": [torch.ones(5, width), ids(5), ids(5)],
        "senses": [torch.ones(3, width), ids(3, 4)],
        "roles": [
            *(torch.ones(2, 5, width), ids(3), ids(3), ids(3), ids(3, 5)),
            *(torch.ones(3, 5, PAIR_FEATURES), ids(3, 5, network.conjunctions)),
        ],
        "spans": [torch.ones(3, 5, pair_width), ids(4), ids(4), ids(4, 5), torch.ones(4, 5, SPAN_FEATURES)],
    }


def _trace(module: nn.Module, example: list[Tensor]) -> onnx.ModelProto:
    """Return a module's graph, with its weights as further inputs that have their names in the module."""
    names, written = list(inspect.signature(module.forward).parameters)[: len(example)], io.BytesIO()
    axes = {name: {at: f"{name}_{at}" for at in range(each.ndim)} for name, each in zip(names, example, strict=True)}
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module,
            tuple(example),
            written,  # type: ignore[arg-type]
            input_names=names,
            dynamic_axes=axes,
            opset_version=_OPSET,
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
            dynamo=False,  # the newer exporter takes ten times as long, and fixes the length of an LSTM's output
        )
    model = onnx.load_model_from_string(written.getvalue())
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")  # the tracer records some of the example's sizes as fixed
    return model


def _with_weights(trace: onnx.ModelProto, weights: dict[str, Any], integer_prefix: str) -> onnx.ModelProto:
    nodes, arrays = list[onnx.NodeProto](), dict[str, Any]()
    transposed = {node.output[0]: node.input[0] for node in trace.graph.node if node.op_type == "Transpose"}
    for node in trace.graph.node:
        matrix = transposed.get(node.input[1], "") if node.op_type == "MatMul" else ""
        if matrix in weights and matrix.startswith(integer_prefix):
            integers, scales = _quantised(weights[matrix], _MATRIX_RANGE)
            arrays |= {matrix + _INTEGERS: integers.T, matrix + _SCALES: scales[:, 0]}
            nodes += _integer_product(node, matrix)
        elif node.op_type == "Gather" and (table := node.input[0]) in weights and weights[table].size > _LARGE_TABLE:
            arrays[table + _INTEGERS], arrays[table + _SCALES] = _quantised(weights[table], _TABLE_RANGE)
            nodes += _integer_lookup(node, table)
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input} | {each.name for each in trace.graph.output}
    nodes = [node for node in nodes if node.op_type != "Transpose" or node.output[0] in used]
    arrays |= {name: weights[name] for node in nodes for name in node.input if name in weights}
    inputs = [each for each in trace.graph.input if each.name not in weights]
    initializers = [numpy_helper.from_array(array, name) for name, array in arrays.items()]
    graph = helper.make_graph(nodes, trace.graph.name, inputs, trace.graph.output, initializers)
    return helper.make_model(graph, ir_version=trace.ir_version, opset_imports=trace.opset_import)


def _quantised(matrix: Floats, limit: int) -> tuple[Any, Floats]:
    """Return a matrix as integers from -limit to limit, and a column with the scale of each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / np.float32(limit)
    return (matrix / scales).round().astype(np.int8), scales


def _integer_product(node: onnx.NodeProto, matrix: str) -> Iterator[onnx.NodeProto]:
    """Yield the standard operators that ONNX Runtime fuses into one product of 8-bit integers."""
    (values, _), (result,) = node.input, node.output
    integers, scale, zero, product, floats, scales = (f"{result}:{number}" for number in range(6))
    yield helper.make_node("DynamicQuantizeLinear", [values], [integers, scale, zero])
    yield helper.make_node("MatMulInteger", [integers, matrix + _INTEGERS, zero], [product])
    yield helper.make_node("Cast", [product], [floats], to=onnx.TensorProto.FLOAT)
    yield helper.make_node("Mul", [scale, matrix + _SCALES], [scales])
    yield helper.make_node("Mul", [floats, scales], [result])


def _integer_lookup(node: onnx.NodeProto, table: str) -> Iterator[onnx.NodeProto]:
    (_, rows), (result,) = node.input, node.output
    integers, floats, scales = (f"{result}:{number}" for number in range(3))
    yield helper.make_node("Gather", [table + _INTEGERS, rows], [integers])
    yield helper.make_node("Cast", [integers], [floats], to=onnx.TensorProto.FLOAT)
    yield helper.make_node("Gather", [table + _SCALES, rows], [scales])
    yield helper.make_node("Mul", [floats, scales], [result])
