"""A network as an ONNX graph inside a model, run by ONNX Runtime."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.component import require

OPSET, IR_VERSION = 18, 8

# These numbers are the fields of onnx.proto. The `onnx` package could read them, but takes
# longer to import than `hoglab detect` takes to run.
_NESTED = {
    "model": {7: "graph"},
    "graph": {1: "node", 5: "tensor"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph"},
    "tensor": {},
}
_REFUSED = {
    "model": {20: "training graphs", 25: "functions"},
    "graph": {15: "sparse tensors"},
    "node": {7: "operators outside the ONNX standard"},
    "attribute": {22: "sparse tensors", 23: "sparse tensors"},
    "tensor": {13: "weights in another file", 14: "weights in another file"},
}
"""Whatever can name another file, or could hide something that does."""
_VARINT, _DELIMITED, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}


@dataclass(eq=False)
class Graph:
    """Has one input. Runs on the calling thread alone, and serves many threads at once."""

    serialised: Array
    """The bytes of an ONNX file, as uint8."""

    def run(self, values: Array) -> list[Array]:
        return self._session.run(None, {self._session.get_inputs()[0].name: values})

    def check(self, example: Array) -> list[Array]:
        """For `Component.check`: the outputs for an example, or ValueError if it is unsound."""
        try:
            outputs = self.run(example)
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise ValueError(f"its network does not run: {error}") from error
        require(all(np.isfinite(output).all() for output in outputs), "finite outputs")
        return outputs

    @cached_property
    def _session(self) -> Any:
        # Unless told before it is imported, ONNX Runtime reports its use to Microsoft.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        serialised = self.serialised.tobytes()
        require_self_contained(memoryview(serialised))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # Errors are raised, and need not be printed too.
        # Its other format, which it would recognise by itself, has not been checked.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        return onnxruntime.InferenceSession(serialised, options, ["CPUExecutionProvider"])

    def __getstate__(self) -> dict[str, Array]:
        """A session cannot be copied or sent to another process."""
        return {"serialised": self.serialised}


def require_self_contained(message: memoryview, kind: str = "model") -> None:
    """ValueError if the graph could make ONNX Runtime read a file: it may be a stranger's."""
    for number, value in _fields(message):
        if value and number in _REFUSED[kind]:
            raise ValueError(f"expected no {_REFUSED[kind][number]}")
        if number in _NESTED[kind] and isinstance(value, memoryview):
            require_self_contained(value, _NESTED[kind][number])


def _fields(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    """The number and the value of each field of a protocol buffer."""
    while message:
        tag, message = _varint(message)
        number, wire_type = divmod(tag, 8)
        require(tag < 2**32 and wire_type in (_VARINT, _DELIMITED, *_FIXED_BYTES), "an ONNX graph")
        if wire_type in _FIXED_BYTES:
            value = _FIXED_BYTES[wire_type]
        else:
            value, message = _varint(message)
        if wire_type == _VARINT:
            yield number, value
        else:
            require(value <= len(message), "a whole ONNX graph")
            yield number, message[:value]
            message = message[value:]


def _varint(message: memoryview) -> tuple[int, memoryview]:
    value = 0
    for place, byte in enumerate(message[:10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, message[place + 1 :]
    raise ValueError("expected a whole ONNX graph")
