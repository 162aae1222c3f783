"""Running a model's ONNX graphs, after checking that they can do nothing but arithmetic."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from ..._util.errors import ModelFileError
from ..._util.extras import require_extra
from ..protocol import File

_LOADING = threading.Lock()
_LOOPS = ("Loop", "Scan", "SequenceMap")


@dataclass(frozen=True)
class Graphs:
    """One graph for each module of the network. training/network.py describes their inputs and outputs."""

    files: dict[str, File]

    @cached_property
    def _sessions(self) -> dict[str, Any]:
        require_extra("encoder", "An encoder model")
        return {name: _session(bytes(file.content)) for name, file in self.files.items()}

    def run(self, name: str, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        with _LOADING:  # threads that start together would each load the graphs
            sessions = self._sessions
        try:
            outputs: list[NDArray[Any]] = sessions[name].run(None, inputs)
        except Exception as error:  # ONNX Runtime's errors have no narrower common class
            raise ModelFileError(f"The model's graph '{name}' failed: {error}") from error
        return outputs


def checked_graph(content: bytes) -> Any:
    """Parse a graph, and refuse it if it refers to another file, has a loop or uses a custom operator."""
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load_model_from_string(content)
    except DecodeError as error:
        raise ModelFileError("The model's graph is not an ONNX graph.") from error
    for part in _parts(model):
        if isinstance(part, onnx.TensorProto) and (part.data_location or part.external_data):
            raise ModelFileError("The model's graph refers to data in another file, so it was not loaded.")
        if isinstance(part, onnx.NodeProto) and (part.domain or part.op_type in _LOOPS):
            operator = f"{part.domain}.{part.op_type}".lstrip(".")
            raise ModelFileError(f"The model's graph uses the operator {operator}, so it was not loaded.")
    return model


def _parts(message: Any) -> Iterator[Any]:
    """Yield a protobuf message and all the messages nested in it."""
    yield message
    for field in message.DESCRIPTOR.fields:
        if field.message_type and field.is_repeated:
            for each in getattr(message, field.name):
                yield from _parts(each)
        elif field.message_type and message.HasField(field.name):
            yield from _parts(getattr(message, field.name))


def _session(content: bytes) -> Any:
    import onnxruntime

    checked_graph(content)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each thread labels whole sentences
    options.enable_mem_pattern = False  # it would keep a plan for every sentence length
    options.enable_cpu_mem_arena = False  # it would keep the memory of the longest sentence
    options.log_severity_level = 4  # errors are raised, so they need not be printed too
    options.add_session_config_entry("session.load_model_format", "ONNX")  # the format that was checked
    try:
        return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=False)
    except Exception as error:
        raise ModelFileError(f"The model's graph cannot be loaded: {error}") from error
